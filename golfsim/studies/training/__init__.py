"""Learning a player for any game by self-play."""
