"""Statistics, comparisons, round totals and plots. Reads results; plays nothing."""
