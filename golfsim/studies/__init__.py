"""A folder for each command that plays and then reports, with its words and plots."""
