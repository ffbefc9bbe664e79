import golfsim
from golfsim import Variant, longest_run

BONUS = 3
WRAP = Variant("wrap")


def ahead(play):
    return longest_run(play.fair_view.after(play.column))


@golfsim.heuristic
def cell(play):
    return BONUS * ahead(play) + play.height


pickled = golfsim.heuristic(lambda play: longest_run(play.fair_view.after(play.column)) % BONUS)


@golfsim.heuristic
def with_variant(play):
    return WRAP.fits(play.beneath(), on=play.rank)
