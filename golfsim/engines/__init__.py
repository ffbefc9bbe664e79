"""The fair view of a game, and the engines that play many games with a choice function."""
