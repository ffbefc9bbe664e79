"""Flags in, text out. It holds nothing that a notebook would want."""
