"""Experiments, their chunks, the executors that play them and the Parquet store."""
