import golfsim


@golfsim.heuristic(limits={"bonus": (0, 9)})
def swept(play, bonus=2, scale=1.0):
    return scale * play.height + bonus * play.fits(play.beneath(), on=play.rank)
