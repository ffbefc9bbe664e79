"""A Monte Carlo research toolkit for Golf solitaire."""
