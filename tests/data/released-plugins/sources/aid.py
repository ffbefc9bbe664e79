from golfsim.simulator import run_search

WEIGHTS = [0, 3, 1, 1, 2, 2, 1, 1, 0, 0, 1, 1, 2, 4]


def worth(play):
    return WEIGHTS[play.rank] + run_search.longest_run(play.fair_view)
