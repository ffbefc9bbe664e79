"""A folder for each job that plays and then reports, with its words and plots."""
