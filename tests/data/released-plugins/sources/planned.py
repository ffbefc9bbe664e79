from golfsim import DRAW, planner, run_ends


@planner
def planned(view):
    best, most = DRAW, 0
    for column in view.plays():
        count = len(run_ends(view.after(column)))
        if count > most:
            best, most = column, count
    return best
