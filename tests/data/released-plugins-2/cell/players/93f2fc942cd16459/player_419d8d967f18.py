from golfsim import longest_run as longest_run

def cell(play):
    return 3 * longest_run(play.fair_view.after(play.column)) + play.height


_player = __import__('golfsim').heuristic(cell)
