"""The odds of a position, from only what a person sees."""
