import golfsim
from golfsim import longest_run


@golfsim.heuristic
def single(play, weight=2):
    return weight * longest_run(play.fair_view.after(play.column)) + play.height
