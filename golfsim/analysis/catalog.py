"""Which runs hold which series, and how a user's names pick among them."""

from collections.abc import Callable, Iterable, Sequence
from typing import TypeAlias

from golfsim.analysis.paired.counts import same_cards
from golfsim.deals.ranges import total
from golfsim.errors import InputError, unknown_name
from golfsim.game.rules import Variant, draw_rule_name, end_rule_name
from golfsim.players.player import Player
from golfsim.players.spec import stored_name
from golfsim.store.run import Run
from golfsim.store.series import Series
from golfsim.text import split_list

Names: TypeAlias = "str | Player | Iterable[str | Player] | None"
Selector: TypeAlias = "str | Player | Series | tuple[str | Player, ...] | None"


class Catalog:
    """The series of several runs. `holders` lists the runs that hold each, the largest first."""

    def __init__(self, runs: Sequence[Run]) -> None:
        self.runs = runs
        self.holders: dict[Series, list[Run]] = {}
        named: dict[str, tuple[Series, Run]] = {}
        for run in runs:
            for series in run.series:
                namesake, other = named.setdefault(series.player, (series, run))
                if namesake.identity != series.identity:
                    raise InputError(
                        f"Two different players are both named {series.player!r}, in "
                        f"{_place(other)} and {_place(run)}. Rename one and run it again, or "
                        "open one folder at a time."
                    )
                self._add(series, run)
        if not self.holders:
            raise InputError(f"There are no results in {_place(runs[0])}. Use `golfsim run` first.")

    @property
    def series(self) -> list[Series]:
        return list(self.holders)

    def _add(self, series: Series, run: Run) -> None:
        holders = self.holders.setdefault(series, [])
        if holders and not same_cards(other := holders[0], run):
            raise InputError(
                f"{series} is in {_place(other)} (deck {other.deck}, seed {other.seed}) "
                f"and in {_place(run)} (deck {run.deck}, seed {run.seed}). These share no deals "
                "and are never pooled: open one at a time, or use one --deck and --seed for both."
            )
        holders.append(run)
        holders.sort(key=lambda each: -total(each.completed(series)))


def chosen(series: Sequence[Series], player: Names, rules: Names, draw: Names) -> list[Series]:
    """The series with any of the given names. Players come in the order in which they are named."""
    kept = list(series)
    players = list(dict.fromkeys(each.player for each in series))
    typed = (item for n in _listed(player) for item in ([n] if n in players else split_list(n)))
    names = [_player_name(name, series) for name in typed]
    if names:
        kept = [each for name in dict.fromkeys(names) for each in series if each.player == name]
    kept = _narrowed(kept, "rules", _listed(rules), end_rule_name)
    kept = _narrowed(kept, "draw", _listed(draw), draw_rule_name)
    for name in names:
        if all(each.player != name for each in kept):
            played = "; ".join(str(s.variant) for s in series if s.player == name)
            raise InputError(f"{name!r} did not play under those rules. It played: {played}.")
    return kept


def the_one(
    series: Sequence[Series], player: Selector, rules: str | None, draw: str | None
) -> Series:
    """The series that is meant: the only one that fits, or else the one with default rules."""
    if isinstance(player, Series):
        player = (player.player, player.rules, player.draw)
    if isinstance(player, tuple):
        if len(player) not in (2, 3):
            raise InputError(f"Write (player, rules) or (player, rules, draw), not {player!r}.")
        return the_one(series, player[0], str(player[1]), str(player[2]) if player[2:] else draw)
    kept = chosen(series, player, rules, draw)
    for field, default in (("rules", Variant().rules), ("draw", Variant().draw)):
        kept = [each for each in kept if getattr(each, field) == default] or kept
    for field in ("player", "rules", "draw"):
        options = dict.fromkeys(getattr(each, field) for each in kept)
        if len(options) > 1:
            raise InputError(f"Say which {field} you mean, with --{field}: {', '.join(options)}.")
    return kept[0]


def _listed(names: Names) -> list[str]:
    if names is None:
        return []
    return [str(getattr(each, "name", each)) for each in _each(names)]


def _each(names: object) -> Iterable[object]:
    return names if isinstance(names, Iterable) and not isinstance(names, str) else [names]


def _player_name(name: str, series: Sequence[Series]) -> str:
    if found := stored_name(name, {each.player: each.identity for each in series}):
        return found
    error = unknown_name("player", name, dict.fromkeys(each.player for each in series))
    raise InputError(f"These results do not hold that player. {error}")


def _narrowed(
    series: list[Series], field: str, names: list[str], standard: Callable[[str], str]
) -> list[Series]:
    wanted = [standard(item) for name in names for item in split_list(name)]
    held = dict.fromkeys(getattr(each, field) for each in series)
    for name in wanted:
        if name not in held:
            raise InputError(
                f"There are no results for --{field} {name} here. Choose from: {', '.join(held)}."
            )
    return [each for each in series if not wanted or getattr(each, field) in wanted]


def _place(run: Run) -> str:
    return str(run.folder or "a run in memory")
