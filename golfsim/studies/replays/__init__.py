"""One game, move by move."""
