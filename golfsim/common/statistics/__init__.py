"""Intervals and tests on counts. Reads no results."""
