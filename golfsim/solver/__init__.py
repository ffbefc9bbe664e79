"""Exact answers: perfect play with every card known, and Golf's odds with the stock hidden.

`general/` and `pairs` serve every variant. `golf_sweeps` and `golf_odds/` are accelerators: each
has a function `serves`, which says from a variant's data whether it is right for it.
"""
