"""Compiling a user's function with numba so that it still computes what Python would."""
