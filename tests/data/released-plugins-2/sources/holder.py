import golfsim

LAX = golfsim.load_player("careless(miss=0.1)+tallest")


@golfsim.heuristic
def holder(play):
    return play.height + 10 * LAX.parameters["miss"] * (play.rank == golfsim.KING)
