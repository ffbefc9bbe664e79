BONUS = 3

from golfsim.simulator.run_search import longest_run as longest_run

def ahead(play):
    return longest_run(play.fair_view.after(play.column))

def cell(play):
    return BONUS * ahead(play) + play.height


_player = __import__('golfsim').heuristic(cell)
