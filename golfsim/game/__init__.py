"""The game as readable Python: cards, layouts, rules, positions and scores."""
