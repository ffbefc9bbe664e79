"""Rules, layouts, deals and boards, and what a score is."""
