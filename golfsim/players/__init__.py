"""Yours and ours, and the odds that they estimate."""
