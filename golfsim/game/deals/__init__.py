"""Decks, shuffles and deal lists: numbers in, cards out."""
