"""A training, in words."""

from golfsim.common.display import Display
from golfsim.common.numbers import brief_text, points_text
from golfsim.common.text import counted, listed
from golfsim.studies.training.result import Training


def training_display(training: Training) -> Display:
    which = "trained player" if training.finished else "best player so far"
    rate = brief_text(training.win_rate, percent=True)
    rows = [{"player": training.player.name, "win %": rate, "its lead": ""}] + [
        {"player": name, "win %": brief_text(theirs, percent=True), "its lead": points_text(lead)}
        for name, (theirs, lead) in training.rivals.items()
    ]
    curve = training.history.iloc[:: -max(len(training.history) // 5, 1)][::-1]
    steps = (f"{row.win_rate:.0%} at {row.games:,}" for row in curve.itertuples())
    notes = [
        f"Played under {training.variant} on {counted(training.deals, 'deal')} of seed "
        f"{training.seed} that training never saw. ± marks a 95% interval.",
        f"As it learned, on {counted(int(curve['deals'].max()), 'other deal')}, it won "
        f"{', '.join(steps)} games.",
    ]
    title = f"The {which} wins {rate} of deals."
    if stronger := [name for name, (_, lead) in training.rivals.items() if lead.high < 0]:
        title += f" It is still weaker than {listed(stronger)}: give it a larger --budget."
    return Display(title, rows, notes)
