"""A player's getting better, in words: by a search for its parameters, or by training."""

from html import escape

from golfsim.reports.display import Display, Picture
from golfsim.reports.numbers import brief_text, estimate_in
from golfsim.statistics.intervals import Estimate
from golfsim.text import counted, listed
from golfsim.training.result import Training
from golfsim.tuning.result import Tuning

_LOSSES = {"loss_if_put_back": "loss if put back", "loss_at_zero": "loss if 0"}


def tuning_display(tuning: Tuning) -> Picture:
    table = tuning_table(tuning)
    markup = f"{table.html()}<p><code>{escape(tuning.spec)}</code></p>"
    return Picture(f"{table}\n\n{tuning.spec}", markup)


def tuning_table(tuning: Tuning) -> Display:
    return Display(_headline(tuning), _rows(tuning), _notes(tuning))


def _headline(tuning: Tuning) -> str:
    if tuning.objective == "win":
        tuned, start = (
            brief_text(r, percent=True) for r in (tuning.win_rate, tuning.starting_win_rate)
        )
        change, sign = tuning.win_difference, 1
        said = f"wins {tuned} of deals, against {start} at the start"
        amount = _points(change)
    else:
        tuned, start = map(brief_text, (tuning.mean_strokes, tuning.starting_mean_strokes))
        change, sign = tuning.strokes_difference, -1
        said = f"leaves {tuned} cards a game, against {start} at the start"
        amount = brief_text(change, signed=True)
    verdict = "better" if change.value * sign > 0 else "worse"
    verdict = "no sure change" if change.covers(0) else verdict
    which = "tuned player" if tuning.finished else "best player so far"
    return f"The {which} {said}: {verdict} ({amount})."


def _rows(tuning: Tuning) -> list[dict[str, str]]:
    """The parameters and their worth, as people read them."""
    rows = tuning.worth.to_dict("records")
    losses = {key: name for key, name in _LOSSES.items() if tuning.worth[key].notna().any()}
    return [
        {
            "parameter": row["parameter"],
            "start": _short(row["start"]),
            "tuned": _short(row["tuned"]),
        }
        | {name: _loss_text(tuning, estimate_in(row, key)) for key, name in losses.items()}
        for row in rows
    ]


def _notes(tuning: Tuning) -> list[str]:
    notes = [
        f"Played under {tuning.variant} on {counted(tuning.deals, 'deal')} of seed {tuning.seed} "
        "that the search never saw. ± marks a 95% interval."
    ]
    if tuning.worth[list(_LOSSES)].notna().any(axis=None):
        unit = "points of win rate" if tuning.objective == "win" else "cards left a game"
        notes.append(
            f"A loss is what it costs, in {unit}, to change that parameter alone; each is "
            f"from {counted(int(tuning.worth['deals'].max()), 'deal')}."
        )
    return notes


def _loss_text(tuning: Tuning, loss: Estimate) -> str:
    return brief_text(loss, percent=tuning.objective == "win").replace("%", "")


def _short(value: object) -> str:
    text = f"{value:.6g}" if isinstance(value, float) else str(value)
    return text if len(text) <= 16 else f"{text.count(',') + 1} numbers"


def training_display(training: Training) -> Display:
    which = "trained player" if training.finished else "best player so far"
    rate = brief_text(training.win_rate, percent=True)
    rows = [{"player": training.player.name, "win %": rate, "its lead": ""}] + [
        {"player": name, "win %": brief_text(theirs, percent=True), "its lead": _points(lead)}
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


def _points(lead: Estimate) -> str:
    return brief_text(lead, percent=True, signed=True).replace("%", "") + " points"
