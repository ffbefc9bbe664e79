"""The results of an experiment, in memory or in a folder."""
