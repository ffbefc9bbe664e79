"""What was played, in Parquet, and tables, words and plots of it."""
