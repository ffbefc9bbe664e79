"""Tables of results: summaries, comparisons and rounds. Plays nothing."""
