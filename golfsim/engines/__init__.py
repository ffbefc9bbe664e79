"""What a player sees, and the simulators that play many games with its choices."""
