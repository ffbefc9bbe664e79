"""Exact answers, with the stock known and with the stock hidden."""
