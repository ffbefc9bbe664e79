"""What `explain` found: its tables, and the ways to show them."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property, partial
from typing import TYPE_CHECKING, Any

import pandas as pd

from golfsim.common.display import Display, Picture, Pictured
from golfsim.common.numbers import brief_text, estimate_in, gap_text
from golfsim.common.statistics.intervals import Estimate, median_interval, rate_interval
from golfsim.common.tables import json_records
from golfsim.common.text import SCREEN_WIDTH, counted, listed, paragraph, shortened
from golfsim.game.cards import RANK_LETTERS
from golfsim.game.deals.decks import Deck
from golfsim.game.rules import Variant
from golfsim.game.scoring import Objective
from golfsim.results.naming import sighted

if TYPE_CHECKING:
    from matplotlib.figure import Figure


@dataclass(frozen=True, eq=False, repr=False)
class Explanation(Pictured):
    """How a player wins and loses. Print it, `plot` it, or read its tables.

    Every estimate has a 95% interval, in `_low` and `_high` columns, and its sample in `deals`.
    Without a baseline, `gap` is None and the three tables that follow it are empty.
    """

    variant: Variant
    deck: Deck
    objective: Objective  # What `gap`, and a choice's `worth`, are measured in.
    summary: pd.DataFrame  # The win rate and mean strokes of the player, then of the baseline.
    habits: pd.DataFrame  # Means over won and lost games: runs, cards left, cards stranded.
    thrown_away: pd.DataFrame  # Each winnable deal followed, and its fatal move if it has one.
    gap: Estimate | None  # The baseline's lead: its extra win rate, or the strokes that it saves.
    choices: pd.DataFrame  # Each kind of difference: how common it is, and what it is worth.
    first_differences: pd.DataFrame  # The deals on which they first differ at each move.
    examples: pd.DataFrame  # Deals where the first difference alone changes the result.

    @cached_property
    def still_winnable(self) -> pd.DataFrame:
        """The share of the winnable deals followed that can still be won after each run.

        `at` counts the draws made before that run; or in a game with no stock, the moves made.
        """
        game, rows = self.variant.game, []
        for player, games in self.thrown_away.groupby("player", sort=False):
            lost_at = games["draws" if game.most_draws else "number"]
            for at in range((game.most_draws or game.most_moves) + 1):
                share = rate_interval(len(games) - int((lost_at <= at).sum()), len(games))
                rows.append(
                    {"player": player, "at": at, "deals": len(games)} | share.columns("share")
                )
        return pd.DataFrame(rows)

    def tables(self) -> dict[str, pd.DataFrame]:
        """Every table, by its name here and in the command's JSON."""
        fields = {name: each for name, each in vars(self).items() if isinstance(each, pd.DataFrame)}
        return fields | {"still_winnable": self.still_winnable}

    def to_dict(self) -> dict[str, Any]:
        """All of it, as `golfsim explain --format json` prints it."""
        players = [*self.summary["player"], None]
        return {
            "player": players[0],
            "baseline": players[1],
            "game": self.variant.game.name,
            "rules": self.variant.rules,
            "draw": self.variant.draw,
            "objective": self.objective.name,
            "deck": self.deck.identity,
            "seed": self.deck.seed,
            **json_records(self.summary.drop(columns="player"))[0],
            **(self.gap.columns("gap") if self.gap else {}),
            **{name: json_records(table) for name, table in self.tables().items()},
        }

    def display(self) -> Picture:
        parts = explanation_parts(self)
        return Picture("\n\n".join(map(str, parts)), "".join(part.html() for part in parts))

    def _draw(self, figure: "Figure") -> "Figure":
        from golfsim.studies.explaining.plot import draw_explanation

        return draw_explanation(figure, self)


_LONGEST_NAME, _LONGEST_HEADING = 25, 9
_RANKS_NAMED = 3


def explanation_parts(found: Explanation) -> list[Display]:
    title, sample = f"{headline(found)}.", f"{setting(found)}."
    rows, notes = list(_habit_rows(found)), [*_stranded(found), *_hindsight(found)]
    if found.gap is None:
        hint = "Add a baseline to see what another player does better."
        return [Display(f"{title} {sample}", rows, [*notes, hint])]
    return [_choices(title, sample, found.gap, found), Display("", rows, notes)]


def short_name(player: str) -> str:
    return shortened(player, _LONGEST_NAME)


def headline(found: Explanation) -> str:
    aim, parts = found.objective, []
    for row in found.summary.to_dict("records"):
        name = sighted(short_name(row["player"]), row["clairvoyant"])
        mean = brief_text(estimate_in(row, aim.mean_column), percent=aim.is_chance)
        parts.append(f"{name} {aim.verb} {aim.amount.format(mean)}")
    return ", and ".join(parts)


def setting(found: Explanation) -> str:
    deals, deck = counted(int(found.summary["deals"][0]), "deal"), found.deck
    return f"{deals} (deck {deck.name}, seed {deck.seed}), {found.variant}; 95% margins"


def _median(values: Any, counts: Any) -> str:
    value, low, high = median_interval(list(values), list(counts))
    return f"{value:g}" + (f" ({low:g} to {high:g})" if low < high else "")


def _choices(title: str, sample: str, gap: Estimate, found: Explanation) -> Display:
    player, baseline = map(short_name, found.summary["player"])
    choices, firsts = found.choices.to_dict("records"), found.first_differences
    if not choices:
        return Display(f"{title} They made the very same moves. {sample}", [])
    best, aim = estimate_in(choices[0], "worth"), found.objective
    unit, to_gain = ("points", "gain wins") if aim.is_chance else (aim.unit, f"save {aim.unit}")
    gain = partial(gap_text, percent=aim.is_chance)
    title += (
        f" {player} loses most, {gain(best, signed=False)} {unit}, where {baseline} "
        f"{choices[0]['kind']}."
        if best.low > 0
        else f" No kind of choice by {baseline} is shown to {to_gain}."
    )
    rows = [
        {
            "the baseline…": row["kind"],
            "comes first": brief_text(estimate_in(row, "first"), percent=True),
            "in a game": brief_text(estimate_in(row, "times")),
            "worth": gain(estimate_in(row, "worth")),
        }
        for row in choices
    ]
    used = sum(max(len(head), *(len(row[head]) for row in rows)) + 2 for head in rows[0])
    for row, choice in zip(rows, choices, strict=True):
        row["replay"] = _to_replay(found.examples, choice, SCREEN_WIDTH - used - 2)
    note = (
        f"They differ in {counted(int(firsts['deals'].sum()), 'deal')}, half of them by move "
        f"{_median(firsts['number'], firsts['deals'])}. The worths add up to the gap, "
        f"{gain(gap)} {unit}{f' of {aim.noun}' * aim.is_chance}. In the deals to replay, the "
        "first difference alone changes the result. A twin is a card of the same rank."
    )
    return Display(f"{title} {sample}", rows, [note])


def _to_replay(examples: pd.DataFrame, choice: Any, room: int) -> str:
    """Deals on which a kind of choice does what it does on the whole, as many as fit."""
    alike = (examples["kind"] == choice["kind"]) & ((examples["gain"] > 0) == (choice["worth"] > 0))
    deals = [str(deal) for deal in examples["deal"][alike]]
    return paragraph(" ".join(deals), max(room, 1)).partition("\n")[0]


def _habit_rows(found: Explanation) -> Iterator[dict[str, str]]:
    """Won and lost games side by side."""
    stock, habits, players = found.variant.game.most_draws, found.habits, found.summary["player"]
    is_short = max(map(len, players)) <= _LONGEST_HEADING
    heads = dict(zip(players, players if is_short else ("player", "baseline"), strict=False))
    lines = {
        "longest run": ("longest_run", 0),
        "runs of 1 card": ("runs_of_length", 1),
        **{
            f"left after draw {draws}": ("cards_left_after_draws", draws)
            for draws in (stock // 4, stock // 2, 3 * stock // 4)
        },
        "left at the end": ("cards_left_after_draws", stock),
    }
    games = habits.drop_duplicates(["player", "games"])
    columns = {
        f"{heads[player]} {kind}": (player, kind, count)
        for player, kind, count in games[["player", "games", "deals"]].values
    }
    means = habits.set_index(["player", "games", "measure", "at"]).to_dict("index")
    yield {"mean": "games"} | {head: f"{count:,}" for head, (_, _, count) in columns.items()}
    for label, habit in lines.items():
        cells = {head: means.get((*key, *habit)) for head, (*key, _) in columns.items()}
        if any(cells.values()):
            yield {"mean": label} | {
                head: brief_text(estimate_in(row, "mean")) if row and row["most"] else ""
                for head, row in cells.items()
            }


def _stranded(found: Explanation) -> Iterator[str]:
    habits, player = found.habits, found.summary["player"][0]
    lost = habits[(habits["player"] == player) & (habits["deals"] > 0)]
    depths = lost[lost["measure"] == "stranded_at_depth"].to_dict("records")
    if not depths:
        return
    top, bottom = (
        brief_text(Estimate(*(end / row["most"] for end in estimate_in(row, "mean"))), percent=True)
        for row in (depths[0], depths[-1])
    )
    ranks = lost[lost["measure"] == "stranded_of_rank"]
    worst = ranks[ranks["mean_low"] > ranks["mean_high"].median()].nlargest(_RANKS_NAMED, "mean")
    named = listed(
        f"{RANK_LETTERS[row['at']]} ({brief_text(estimate_in(row, 'mean'))})"
        for row in worst.to_dict("records")
    )
    yield (
        f"In {counted(depths[0]['deals'], 'lost game')}, {short_name(player)} strands {bottom} of "
        f"the deepest cards and {top} of the top ones. "
        + (f"The ranks most left, in cards a game: {named}." if named else "No rank stands out.")
    )


def _hindsight(found: Explanation) -> Iterator[str]:
    thrown_away, parts = found.thrown_away, []
    if thrown_away.empty:
        return
    column, unit = ("draws", "draw") if found.variant.game.stock else ("number", "move")
    for player, games in thrown_away.groupby("player", sort=False):
        when = games[column].value_counts().sort_index()
        lost = brief_text(rate_interval(when.sum(), len(games)), percent=True)
        half = f", half of those by {unit} {_median(when.index, when)}" if len(when) else ""
        parts.append(f"{short_name(player)} throws away {lost}{half}")
    yield (
        f"Of the first {counted(thrown_away['deal'].nunique(), 'winnable deal')}, "
        f"{'; '.join(parts)}. That is hindsight: the judge sees every card, and the move may "
        "have been a good bet."
    )
