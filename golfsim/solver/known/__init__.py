"""The exact solvers for a stock whose order is known. docs/solver.md has methods and proofs."""
