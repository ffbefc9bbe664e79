"""How a player wins and loses, and what another does better."""
