import golfsim


@golfsim.heuristic
def mine(play, weight=2):
    return weight * play.height - play.column
