"""What `balance` found: as a table, in words, and as a page to send to a team."""

import re
from base64 import b64encode
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from html import escape
from importlib.resources import files
from itertools import starmap
from math import ceil, isnan
from string import Template
from typing import TYPE_CHECKING, Any, NamedTuple, TypeVar

import pandas as pd

from golfsim.common.display import Display, Pictured
from golfsim.common.errors import unknown_name
from golfsim.common.numbers import estimate_in
from golfsim.common.text import counted, listed, shortened
from golfsim.game.description import pack_words
from golfsim.game.drawing import arrangement
from golfsim.game.games import Game
from golfsim.studies.balancing.counting import CLOSE, NEAR_TARGET, Points

if TYPE_CHECKING:
    from matplotlib.figure import Figure

_LITTLE_SHARE = 0.25
_ENOUGH = 20  # Fewer wins, or losses, say nothing of how a level is won, or lost.
_LONGEST_NAME = 20
_ALL_LUCK = "The win rates are within 5 points, and skill changes under a quarter of the results."

Row = dict[str, Any]
T = TypeVar("T")


class Verdict(NamedTuple):
    """A level with its chosen stock."""

    game: Game  # With its own stock.
    rows: list[Row]  # One for each player.
    flags: dict[str, str]  # With what to do about each.

    @property
    def aimed(self) -> Row:
        return aimed_at(self.rows)

    @property
    def is_near(self) -> bool:
        return not self.flags.keys() - {"all luck"}


@dataclass(frozen=True, eq=False, repr=False)
class Balance(Pictured):
    """Levels, played with some stocks. Each figure has a 95% interval, in `_low` and `_high`."""

    table: pd.DataFrame
    """A row for each level, player and stock."""
    problems: dict[str, str]
    """The levels that were left out, and why."""
    games: dict[str, Game]
    """Each level, with its own stock."""
    seeds: dict[str, list[Row]]
    """Each level's seeds, if any were asked for."""
    search: dict[str, dict[int, float]]
    """For each level, the rough win rate of each size that the search tried."""
    points: Points | None

    @property
    def aimed_at(self) -> str:
        """The player whose win rate the targets are for: the middle one."""
        return str(aimed_at(self.table["player"].unique()))

    @cached_property
    def nearest(self) -> pd.DataFrame:
        """The rows of the stock that comes nearest each target, with any `flag` of the level."""
        return pd.DataFrame(
            row | {"flag": ", ".join(each.flags)} for each in self.verdicts for row in each.rows
        )

    @cached_property
    def verdicts(self) -> list[Verdict]:
        by_level: dict[str, list[Row]] = {name: [] for name in self.games}
        for row in self.table.to_dict("records"):
            by_level[row["level"]].append(row)
        return [_verdict(self.games[name], rows) for name, rows in by_level.items()]

    def plot_stocks(self, level: str | None = None) -> "Figure":
        """The win rates against the stock, of one level or of each."""
        if level is not None and level not in self.games:
            raise unknown_name("level", level, self.games)
        from golfsim.common.style import new_figure
        from golfsim.studies.balancing.plot import draw_stocks

        return draw_stocks(new_figure(is_shown=True), self, level)

    def display(self) -> Display:
        rows = [
            {"level": shortened(each.game.name, _LONGEST_NAME), "target": _target(each.aimed)}
            | {"stock": str(each.aimed["stock"]), "was": str(each.game.stock)}
            | {shortened(who, _LONGEST_NAME): rate for who, rate in _win_rates(each).items()}
            | ({"flag": next(iter(each.flags), "")} if self.nearest["flag"].any() else {})
            | _details(each.aimed)
            for each in self.verdicts
        ]
        flagged: dict[tuple[str, str], list[str]] = {}
        for each in self.verdicts:
            for flag in each.flags.items():
                flagged.setdefault(flag, []).append(each.game.name)
        advice = [f"{flag.capitalize()}: {listed(x)}. {why}" for (flag, why), x in flagged.items()]
        return Display(_headline(self), rows, [*advice, *_notes(self)], ["close wins"])

    def _draw(self, figure: "Figure") -> "Figure":
        from golfsim.studies.balancing.plot import draw_curve

        return draw_curve(figure, self)


def aimed_at(by_player: Sequence[T]) -> T:
    """Targets are for the middle player."""
    return by_player[(len(by_player) - 1) // 2]


def longest_stock(game: Game) -> int:
    return len(game.pack) - game.stock_start


def _are_alike(*rates: float) -> bool:
    """Whether win rates are within 5 points, and under a quarter of the wins and of the losses.

    >>> _are_alike(0.48, 0.52), _are_alike(0.90, 0.94), _are_alike(0, 0.03)
    (True, False, False)
    """
    worst, best = min(rates), max(rates)
    return best - worst <= min(NEAR_TARGET, _LITTLE_SHARE * min(1 - worst, best))


def _verdict(game: Game, rows: list[Row]) -> Verdict:
    chosen = [row for row in rows if row["chosen"]]
    aimed = aimed_at(chosen)
    flags = _misses(game, aimed, [row for row in rows if row["player"] == aimed["player"]])
    is_telling = len(chosen) > 1 and _ENOUGH <= aimed["wins"] <= aimed["deals"] - _ENOUGH
    if is_telling and _are_alike(*(row["win_rate"] for row in chosen)):
        flags["all luck"] = _ALL_LUCK
    return Verdict(game, chosen, flags)


def _misses(game: Game, aimed: Row, tried: list[Row]) -> dict[str, str]:
    """How the chosen stock misses its target, if it does, and what to do."""
    target, others = aimed["target"], "Try other sizes: with no --stock, all are searched."
    if _are_alike(target, aimed["win_rate"]) or estimate_in(aimed, "win_rate").covers(target):
        return {}
    if len(tried) == 1 and aimed["own"] and isnan(aimed["rescued_low"]):
        others = "This player keeps to one size of stock. Search them all with --player person."
    if all(row["win_rate"] < target for row in tried):
        remedy = "Add `decks = 2` for a longer stock." if game.decks == 1 else "Ease the layout."
        if game.rules is None and aimed["rules"] == "strict":
            remedy = f'It names no end rule: try `rules = "wrap"`. Or {remedy.lower()}'
        is_used_up = tried[-1]["stock"] == longest_stock(game)
        return {"too hard": f"The pack is used up. {remedy}" if is_used_up else others}
    if all(row["win_rate"] > target for row in tried):
        return {"too easy": others if tried[0]["stock"] else "Even with no stock. Add cards."}
    return {"off target": "The win rate jumps past the target from one size to the next."}


def _headline(found: Balance) -> str:
    verdicts, near = found.verdicts, sum(each.is_near for each in found.verdicts)
    targets = {_target(each.aimed) for each in verdicts}
    goal = "their target win rates" if len(targets) > 1 else f"a win rate of {targets.pop()}"
    levels = counted(len(verdicts), "level")
    return f"{near:,} of {levels} can come near {goal}, for {skill_label(found.aimed_at)}."


def _win_rates(verdict: Verdict) -> dict[str, str]:
    return {skill_label(row["player"]): _percent(row, "win_rate") for row in verdict.rows}


def _details(row: Row) -> dict[str, str]:
    wins, losses = row["wins"], row["deals"] - row["wins"]
    details = [
        ("close wins", _percent(row, "close_wins"), wins),
        ("near misses", _percent(row, "near_misses"), losses),
        (f"rescued by {row['extra']}", _percent(row, "rescued"), losses),
    ]
    if "mean_points" in row:
        details.append(("2 stars", f"{row['two_stars']:,.0f}", wins))
        details.append(("3 stars", f"{row['three_stars']:,.0f}", wins))
    return {name: text if games >= _ENOUGH else "too few" for name, text, games in details}


def _notes(found: Balance) -> Iterator[str]:
    nearest, who = found.nearest, skill_label(found.aimed_at)
    if who != found.aimed_at:
        yield "Each skill has the win rate of `person`: a yardstick, not fitted to people."
    yield (
        f"For {who}: close wins are the wins with {CLOSE} stock cards left or fewer, near misses "
        f"the losses with {CLOSE} cards left or fewer, and rescued the losses that "
        f"{counted(int(nearest['extra'][0]), 'more card')} would win."
    )
    if any(isnan(each.aimed["rescued_low"]) for each in found.verdicts):
        yield "Rescues are blank where the player cannot play the level with a longer stock."
    if points := found.points:
        yield (
            f"A streak scores {points.first:,}, then {points.step:,} more with each card, and a "
            f"win {points.stock:,} for each stock card left. Two thirds of wins reach the points "
            "for 2 stars, and one third those for 3."
        )
    yield f"{basis(nearest)} ± marks a 95% interval, in percentage points."


def left_out(name: str, problem: str) -> str:
    return f"Left out: {problem if name in problem else f'{name}: {problem}'}"


def basis(rows: pd.DataFrame) -> str:
    first = rows.iloc[0]
    return (
        f"Each rate is from {counted(int(first['deals']), 'deal')} (deck {first['deck']}, seed "
        f"{first['seed']}), under {listed(rows['rules'].unique())} rules, draw {first['draw']}."
    )


def skill_label(name: str) -> str:
    found = re.fullmatch(r"person(?:\(skill=(.*)\))?", name)
    return f"skill {found[1] or 0.5}" if found else name


def _target(row: Row) -> str:
    return f"{100 * row['target']:.3g}%"


def _percent(row: Row, name: str) -> str:
    share = estimate_in(row, name)
    if isnan(share.value):
        return ""
    reach = 100 * share.reach
    digits = int(reach < 0.5)
    return f"{100 * share.value:.{digits}f}% ±{ceil(reach * 10**digits) / 10**digits:.{digits}f}"


def report_page(found: Balance, curve: bytes) -> str:
    """One page that needs no other file. `curve` is a PNG."""
    notes = [*_notes(found), *starmap(left_out, found.problems.items())]
    return Template(files(__package__).joinpath("report.html").read_text("utf-8")).substitute(
        headline=escape(_headline(found)),
        curve=b64encode(curve).decode(),
        notes="".join(f"<p>{_markup(note)}</p>" for note in notes),
        levels="\n".join(
            _section(each, found.seeds.get(each.game.name)) for each in found.verdicts
        ),
    )


def _section(verdict: Verdict, seeds: list[Row] | None) -> str:
    game, aimed = verdict.game, verdict.aimed
    was = "as it was" if aimed["own"] else f"was {game.stock}"
    facts = {"stock": f"{counted(aimed['stock'], 'card')} ({was})", "target": _target(aimed)}
    facts |= {f"wins, {who}": rate for who, rate in _win_rates(verdict).items()} | _details(aimed)
    if "mean_points" in aimed:
        mean = estimate_in(aimed, "mean_points")
        facts["mean points"] = f"{mean.value:,.0f} ±{ceil(mean.half_width):,}"
    if seeds is not None:
        facts["seeds"] = f"{len(seeds):,}"
    rows = "".join(f"<tr><th>{escape(x)}<td>{escape(facts[x] or '–')}" for x in facts)
    flags = (
        f"<p class=flag><b>{flag.capitalize()}.</b> {_markup(why)}</p>"
        for flag, why in verdict.flags.items()
    )
    return (
        f"<section><h2>{escape(game.name)}</h2><p>{counted(game.layout.cards, 'card')} to clear, "
        f"{pack_words(game)}, {aimed['rules']} rules</p>{_layout(game)}<table>{rows}</table>"
        f"{''.join(flags)}</section>"
    )


def _markup(text: str) -> str:
    return re.sub(r"`([^`]*)`", r"<code>\1</code>", escape(text))


def _layout(game: Game) -> str:
    layout, laid, fixed, cards = game.layout, arrangement(game.layout), dict(game.fixed), {}
    for place, spots in enumerate(laid.spots):
        for depth, spot in enumerate(spots):
            is_covered = layout.covered_by[place] or depth < len(spots) - 1
            look = "free" if not is_covered else "down" if layout.hides(place) else "covered"
            card, top = fixed.get(layout.starts[place] + depth), -laid.card_height / 2
            cards[spot.layer, place] = (
                f'<g class="{look}" transform="translate({spot.x:.3f} {spot.y:.3f}) '
                f'rotate({spot.angle:g})"><rect x="-0.5" y="{top:.3f}" width="1" '
                f'height="{laid.card_height:.3f}" rx="0.08"/>'
                + (f'<text x="-0.42" y="{top + 0.4:.3f}">{card}</text></g>' if card else "</g>")
            )
    box = f"-0.1 -0.1 {laid.width + 0.2:.3f} {laid.height + 0.2:.3f}"
    drawn = "".join(cards[each] for each in sorted(cards))
    return f'<svg viewBox="{box}" role="img" aria-label="The layout">{drawn}</svg>'
