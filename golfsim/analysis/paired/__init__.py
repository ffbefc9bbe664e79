"""Two players' outcomes on the same deals."""
