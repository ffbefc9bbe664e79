"""Golf as readable Python: rules, cards, positions, decks, board files and scoring."""
