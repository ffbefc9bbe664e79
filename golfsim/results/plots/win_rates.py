"""The plot of every player's win rate, as bars, up to the ceilings."""

from collections.abc import Mapping, Sequence

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.patches import Patch
from matplotlib.ticker import MaxNLocator

from golfsim.common import style
from golfsim.common.errors import InputError
from golfsim.common.numbers import rough_text
from golfsim.common.statistics.intervals import Estimate
from golfsim.common.text import listed
from golfsim.game.games import GOLF
from golfsim.game.rules import Draws, Rules, Variant, end_rule_name
from golfsim.game.scoring import Kind
from golfsim.results.analysis.catalog import Games, Names, only_game
from golfsim.results.analysis.results import Results, ResultsOrFolders, as_results
from golfsim.results.naming import Naming
from golfsim.results.plots.series import RULE_WORDS, game_label, rule_look, shade
from golfsim.results.store.series import Series, is_ceiling, names_games

Bands = Mapping[str, tuple[float, float]]
Rates = Mapping[Series, Estimate]

_MOST_COLUMNS = 4
_ROOM_FOR_LABELS = 1.25


def plot_win_rates(
    results: ResultsOrFolders,
    player: Names = None,
    rules: Rules = None,
    draw: Draws = None,
    *,
    game: Games = None,
    claimed: Bands | None = None,
    ax: Axes | None = None,
) -> Axes:
    """Win rates with 95% intervals: a row for each player, with a bar for each end rule.

    The ceilings, such as `perfect`, are paler. `claimed` maps end rules to the band `(low, high)`
    that someone claims for standard Golf. It shows one draw rule: by default any.

    >>> import golfsim
    >>> results = golfsim.run(deals=1000, players=["first", "tallest"])
    >>> ax = plot_win_rates(results, claimed={"wrap": (0.15, 0.20)})
    """
    results = as_results(results).select(player, rules, draw, game)
    only_game(results.series)
    rates = _rates(results)
    shown_draw = min(each.draw for each in rates)
    rates = {each: rate for each, rate in rates.items() if each.draw == shown_draw}
    ends = list(dict.fromkeys(each.rules for each in rates))
    players = _ladder(rates)
    ax = style.axes_or_new(ax, (8.0, 2.2 + len(players) * (0.15 + 0.17 * len(ends))))
    _draw(ax, results, rates, players, claimed, _reach(rates, claimed))
    entries = [(Patch(color=rule_look(name)["color"]), name) for name in ends]
    style.legend_below(ax, entries, columns=len(entries))
    bands = _bands(rates, claimed)
    said = listed(f"{_span(*band)} under {name}" for name, band in bands.items())
    facts = game_label(results.series[0]) + _facts(results, rates)
    facts += f"; in yellow, claimed: {said}" if len(ends) > 1 and bands else ""
    headroom = 12 * (len(ends) == 1 and bool(bands))
    return style.finish(ax, _finding(results, rates), facts, grid="x", headroom=headroom)


def win_rates_figure(results: Results, claimed: Bands | None = None) -> Figure:
    """A panel for each variant, with the same players and scale in all."""
    rates = _rates(results)
    players, variants = _ladder(rates), list(dict.fromkeys(each.variant for each in rates))
    style.check_rows(len(players))
    variants = style.first_panels(variants)
    columns = min(len(variants), _MOST_COLUMNS)
    rows = -(-len(variants) // columns)
    whole = style.new_figure(
        max(2.2 + 2.2 * columns, 7.5), 1.1 + rows * (0.9 + 0.36 * len(players))
    )
    for place, variant in enumerate(variants):
        ax = whole.add_subplot(rows, columns, place + 1)
        own = {each: rate for each, rate in rates.items() if each.variant == variant}
        _draw(ax, results, own, players, claimed, _reach(rates, claimed))
        ax.tick_params(labelleft=place % columns == 0)
        heading = _heading(variant, list(rates))
        style.finish(
            ax,
            heading,
            RULE_WORDS.get(variant.rules, ""),
            grid="x",
            headroom=12 * bool(claimed),
        )
    return style.headed(whole, _finding(results, rates), _facts(results, rates))


def _rates(results: Results) -> Rates:
    rates = {each: results.win_rate(each) for each in results.ordered() if results.deals(each)}
    if not rates:
        raise InputError("The run is unfinished, and has no games yet. Run it again to finish it.")
    return rates


def _ladder(rates: Rates) -> list[Series]:
    """A series of each player, from the weakest up, by its lead under the same rules."""

    def rank(player: Series) -> tuple[bool, bool, float]:
        own = {each.variant: rates[each].value for each in rates if each.player == player.player}
        leads = [own[each.variant] - rates[each].value for each in rates if each.variant in own]
        return player.clairvoyant, is_ceiling(player), float(np.mean(leads))

    return sorted({each.player: each for each in rates}.values(), key=rank)


def _bands(rates: Rates, claimed: Bands | None) -> Bands:
    ends = {each.rules for each in rates if each.game == GOLF}
    bands = {end_rule_name(name): band for name, band in (claimed or {}).items()}
    return {name: (low, high) for name, (low, high) in bands.items() if name in ends}


def _reach(rates: Rates, claimed: Bands | None) -> float:
    highs = [each[-1] for each in (*rates.values(), *_bands(rates, claimed).values())]
    return max(highs) * _ROOM_FOR_LABELS


def _draw(
    ax: Axes,
    results: Results,
    rates: Rates,
    players: Sequence[Series],
    claimed: Bands | None,
    reach: float,
) -> None:
    names, ends = [each.player for each in players], list(dict.fromkeys(s.rules for s in rates))
    height = 0.72 / len(ends)
    for series, rate in rates.items():
        y = names.index(series.player) + height * ((len(ends) - 1) / 2 - ends.index(series.rules))
        ax.barh(y, rate.value, height, color=shade(series.rules, -0.6 * is_ceiling(series)))
        style.interval_line(ax, rate.low, rate.high, y, reach)
        style.label_bar(ax, rough_text(rate), rate.high, y)
    for low, high in dict.fromkeys(_bands(rates, claimed).values()):
        ax.axvspan(low, high, color=style.CLAIMED, linewidth=0, zorder=0.6)
        if len(ends) == 1:
            style.label_above(
                ax, f"claimed: {_span(low, high)}", low, ha="left", fontstyle="italic"
            )
    naming = Naming(results.series)
    labels = [style.plain(naming.label(each.player)) + _caption(each) for each in players]
    ax.set_yticks(range(len(players)), labels)
    ax.set(xlim=(0, reach), ylim=(-0.6, len(players) - 0.4), xlabel="Games won")
    ax.tick_params(axis="y", length=0)
    ticks = MaxNLocator(3, steps=[1, 2, 5, 10]).tick_values(0, reach)
    ax.set_xticks([tick for tick in ticks if 0 <= tick <= min(reach, 1)])
    ax.xaxis.set_major_formatter(style.PERCENT)


def _span(low: float, high: float) -> str:
    return f"{100 * low:g}–{100 * high:g}%"


def _caption(series: Series) -> str:
    if series.clairvoyant:
        return "\n(sees hidden cards)"
    return "\n(best fair play)" if series.kind is Kind.ODDS else ""


def _heading(variant: Variant, series: Sequence[Series]) -> str:
    game = f"{style.plain(variant.game.name)}\n" if names_games(series) else ""
    draw = f", draw {variant.draw}" if any(each.variant.must_play for each in series) else ""
    return game + variant.rules + draw


def _finding(results: Results, rates: Rates) -> str:
    fair = [each for each in rates if not each.clairvoyant] or list(rates)
    low, high = (pick(fair, key=lambda each: rates[each].value) for pick in (min, max))
    least, most = rough_text(rates[low]), rough_text(rates[high])
    name = style.plain(Naming(results.series).label(high.player))
    if len(fair) == 1:
        return f"{name} wins {most} of games"
    if rates[low].high >= rates[high].low:
        return f"Win rates run from {least} to {most}, and their intervals overlap"
    causes: dict[str, set[object]] = {
        "the game": {each.game for each in fair},
        "the rules": {(each.rules, each.draw) for each in fair},
        "the player": {each.player for each in fair},
    }
    varying = [cause for cause, seen in causes.items() if len(seen) > 1]
    kind = "players" if len(fair) == len(rates) else "fair players"
    who = f"These {kind} win" if "the player" in varying else f"{name} wins"
    return f"{who} {least} to {most} of games, depending on {listed(varying)}"


def _facts(results: Results, rates: Rates) -> str:
    draws, deals = {each.draw for each in rates}, style.deals_label(map(results.deals, rates))
    draw = f"draw {min(draws)}; " if len(draws) == 1 else ""
    return f"{draw}{deals} a bar; 95% intervals are drawn where they are wide enough to see"
