"""Perfect play in any game of the family, with every card known."""
