"""The exact solver for a stock that lies face down. docs/odds.md has the method and proofs."""
