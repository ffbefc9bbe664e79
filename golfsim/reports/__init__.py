"""Numbers and tables in words, for people."""
