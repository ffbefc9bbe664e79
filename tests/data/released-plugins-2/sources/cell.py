import golfsim
from golfsim import Variant, longest_run

WRAP = Variant("wrap")


@golfsim.heuristic
def cell(play):
    return 3 * longest_run(play.fair_view.after(play.column)) + play.height


pickled = golfsim.heuristic(lambda play: longest_run(play.fair_view.after(play.column)) % 3)


@golfsim.heuristic
def with_variant(play):
    return WRAP.fits(play.beneath(), on=play.rank)
