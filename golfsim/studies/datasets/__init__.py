"""Deals, moves and positions as tables, for an analysis or a model of one's own."""
