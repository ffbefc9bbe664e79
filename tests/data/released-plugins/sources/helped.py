import aid

import golfsim


@golfsim.heuristic
def helped(play):
    return aid.worth(play) + play.height
