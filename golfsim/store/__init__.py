"""The results of a run, in memory or in a folder."""
