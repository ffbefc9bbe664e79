"""What `PairedCounts.win_difference` works out, from bare counts."""

from golfsim.common.statistics.intervals import mean_interval


def paired_difference(only_a, only_b, deals, confidence=0.95):
    return mean_interval([-1, 0, 1], [only_b, deals - only_a - only_b, only_a], confidence)
