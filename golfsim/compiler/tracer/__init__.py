"""Turns a Python function into code for SIMD lanes. Knows nothing of Golf."""
