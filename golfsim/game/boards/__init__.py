"""Boards as people type them and as other programs write them."""
