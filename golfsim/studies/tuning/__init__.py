"""Finding a player's best parameters, and confirming them on fresh deals."""
