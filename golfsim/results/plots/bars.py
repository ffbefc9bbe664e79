"""Plots that rank players as bars: their win rates, mean scores and paired differences."""

from collections.abc import Mapping, Sequence
from math import isfinite
from statistics import fmean

from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.patches import Patch
from matplotlib.ticker import FuncFormatter, MaxNLocator

from golfsim.common import style
from golfsim.common.errors import InputError, unknown_name
from golfsim.common.numbers import confidence_text, estimate_in, estimate_parts, rough_text
from golfsim.common.statistics.intervals import Estimate
from golfsim.common.statistics.significance import UNRESOLVED
from golfsim.common.text import listed
from golfsim.game.games import GOLF
from golfsim.game.rules import Draws, Rules, end_rule_name
from golfsim.game.scoring import STROKES, WIN, Kind, Objective, as_objective
from golfsim.results.analysis.catalog import Games, Names, chosen, only_game
from golfsim.results.analysis.comparison import Comparison, clearest, compare
from golfsim.results.analysis.results import Results, ResultsOrFolders, as_results
from golfsim.results.naming import Naming, Row, amount_text, sighted
from golfsim.results.plots.series import RULE_WORDS, game_label, rule_look, shade
from golfsim.results.store.series import Series, names_games

Bands = Mapping[str, tuple[float, float]]

MEASURES = {"wins": WIN, "relative": WIN, "strokes": STROKES}
_MOST_COLUMNS = 4
_ROOM_FOR_LABELS, _ROOM_FOR_CHANGES = 0.25, 0.3
_SEES = "\n(sees hidden cards)"
_CAPTIONS = {Kind.ODDS: "\n(best fair play)", Kind.PLAYED_ODDS: "\n(best fair play for strokes)"}


def plot_win_rates(
    results: ResultsOrFolders,
    player: Names = None,
    rules: Rules = None,
    draw: Draws = None,
    *,
    game: Games = None,
    claimed: Bands | None = None,
    objective: str | None = None,
    ax: Axes | None = None,
) -> Axes:
    """Win rates with 95% intervals: a row for each player, with a bar for each end rule.

    The ceilings, such as `perfect`, are paler. `claimed` maps end rules to the band `(low, high)`
    that someone claims for standard Golf. It shows one draw rule: by default any. Players are
    ranked by their bars, or by another `objective`.

    >>> import golfsim
    >>> results = golfsim.run(deals=1000, players=["first", "tallest"])
    >>> ax = plot_win_rates(results, claimed={"wrap": (0.15, 0.20)})
    """
    results = as_results(results).select(player, rules, draw, game)
    return _one_panel(results, WIN, objective, claimed, ax)


def plot_mean_scores(
    results: ResultsOrFolders,
    player: Names = None,
    rules: Rules = None,
    draw: Draws = None,
    *,
    game: Games = None,
    scoring: str = "strokes",
    objective: str | None = None,
    ax: Axes | None = None,
) -> Axes:
    """Mean scores by player and end rule, the lowest on top; otherwise as `plot_win_rates`.

    >>> import golfsim
    >>> ax = plot_mean_scores(golfsim.run(deals=1000, players=["first", "tallest"]))
    """
    results = as_results(results).select(player, rules, draw, game)
    return _one_panel(results, STROKES.scored(scoring), objective, None, ax)


def _one_panel(
    results: Results, measure: Objective, order: str | None, claimed: Bands | None, ax: Axes | None
) -> Axes:
    only_game(results.series)
    draw = min(results.series, key=lambda each: (not results.deals(each), each.draw)).draw
    bars = _Bars(results.select(draw=draw), measure, order, claimed)
    ends = list(dict.fromkeys(each.rules for each in bars.means))
    ax = style.axes_or_new(ax, (8.0, 2.2 + len(bars.players) * (0.15 + 0.17 * len(ends))))
    bars.draw(ax, list(bars.means))
    entries = [(Patch(color=rule_look(name)["color"]), name) for name in ends]
    style.legend_below(ax, entries, columns=len(entries))
    facts = game_label(results.series[0]) + bars.facts()
    if len(ends) > 1 and bars.bands:
        said = listed(f"{_span(*band)} under {name}" for name, band in bars.bands.items())
        facts += f"; in yellow, claimed: {said}"
    headroom = 12 * (len(ends) == 1 and bool(bars.bands))
    return style.finish(ax, bars.finding(), facts, grid="x", headroom=headroom)


def means_figure(
    measure: Objective,
    results: Results,
    claimed: Bands | None = None,
    objective: str | None = None,
    scoring: str = "strokes",
) -> Figure:
    """A panel for each variant, with the same players and scale in all."""
    bars = _Bars(results, measure.scored(scoring), objective, claimed)
    style.check_rows(len(bars.players))
    variants = style.first_panels(list(dict.fromkeys(each.variant for each in bars.means)))
    columns = min(len(variants), _MOST_COLUMNS)
    rows = -(-len(variants) // columns)
    height = 1.1 + rows * (0.9 + 0.36 * len(bars.players))
    whole = style.new_figure(max(2.2 + 2.2 * columns, 7.5), height)
    for place, variant in enumerate(variants):
        ax = whole.add_subplot(rows, columns, place + 1)
        bars.draw(ax, [each for each in bars.means if each.variant == variant])
        ax.tick_params(labelleft=place % columns == 0)
        game = f"{style.plain(variant.game.name)}\n" * names_games(bars.means)
        draw = f", draw {variant.draw}" * any(each.variant.must_play for each in bars.means)
        heading, words = game + variant.rules + draw, RULE_WORDS.get(variant.rules, "")
        style.finish(ax, heading, words, grid="x", headroom=12 * bool(claimed))
    return style.headed(whole, bars.finding(), bars.facts())


class _Bars:
    """The mean of each series by one measure, and the players from the weakest up."""

    def __init__(
        self, results: Results, measure: Objective, order: str | None, claimed: Bands | None
    ) -> None:
        self._results, self._measure, self._naming = results, measure, Naming(results.series)
        self._order = as_objective(order).scored(measure.scoring) if order else measure
        self.means = self._means(measure)
        if not self.means:
            raise results.series[0].why_unscored()
        ranked = self._means(self._order)

        def rank(player: Series) -> tuple[bool, bool, float]:
            """A player's lead is over the others under the same rules."""
            own = {s.variant: ranked[s].value for s in ranked if s.player == player.player}
            leads = [own[s.variant] - ranked[s].value for s in ranked if s.variant in own]
            return player.clairvoyant, player.is_ceiling, self._order.sign * fmean(leads or [0])

        self.players = sorted({each.player: each for each in self.means}.values(), key=rank)
        ends = {each.rules for each in self.means if each.game == GOLF}
        bands = {end_rule_name(name): band for name, band in (claimed or {}).items()}
        self.bands = {name: (low, high) for name, (low, high) in bands.items() if name in ends}

    def _means(self, measure: Objective) -> dict[Series, Estimate]:
        played = filter(self._results.deals, self._results.ordered())
        return {s: self._results.mean(s, measure) for s in played if s.is_measured(measure)}

    def draw(self, ax: Axes, series: Sequence[Series]) -> None:
        names, is_chance = [each.player for each in self.players], self._measure.is_chance
        ends = list(dict.fromkeys(each.rules for each in series))
        left, right = _limits([*self.means.values(), *self.bands.values()], _ROOM_FOR_LABELS)
        height = 0.72 / len(ends)
        for each in series:
            y = names.index(each.player) + height * ((len(ends) - 1) / 2 - ends.index(each.rules))
            mean, colour = self.means[each], shade(each.rules, -0.6 * each.is_ceiling)
            ax.barh(y, mean.value, height, color=colour)
            _mark_bar(ax, mean, rough_text(mean, percent=is_chance), y, right - left)
        golf = {each.rules for each in series if each.game == GOLF}
        for low, high in dict.fromkeys(self.bands[name] for name in self.bands if name in golf):
            ax.axvspan(low, high, color=style.CLAIMED, linewidth=0, zorder=0.6)
            if len(ends) == 1:
                style.label_above(ax, f"claimed: {_span(low, high)}", low, "left")
        captions = {s: _SEES if s.clairvoyant else _CAPTIONS.get(s.kind, "") for s in self.players}
        ax.set_yticks(range(len(names)), [self._name(s) + captions[s] for s in self.players])
        ax.set(xlim=(left, right), ylim=(-0.6, len(names) - 0.4), xlabel=self._measure.label)
        ax.tick_params(axis="y", length=0)
        ticks = MaxNLocator(3 if is_chance else 5, steps=[1, 2, 5, 10]).tick_values(left, right)
        ax.set_xticks([x for x in ticks if left <= x <= (min(right, 1) if is_chance else right)])
        if is_chance:
            ax.xaxis.set_major_formatter(style.PERCENT)

    def finding(self) -> str:
        means, measure = self.means, self._measure
        fair = [each for each in means if not each.clairvoyant] or list(means)
        low, high = (pick(fair, key=lambda each: means[each].value) for pick in (min, max))
        least = rough_text(means[low], percent=measure.is_chance)
        most = amount_text(means[high], measure) + " of games" * measure.is_chance
        if len(fair) == 1:
            return f"{self._name(high)} {measure.verb} {most}"
        causes: dict[str, set[object]] = {
            "the game": {each.game for each in fair},
            "the rules": {(each.rules, each.draw) for each in fair},
            "the player": {each.player for each in fair},
        }
        varying = [cause for cause, seen in causes.items() if len(seen) > 1]
        who = f"{self._name(high)} {measure.verb}"
        if "the player" in varying:
            who = f"These {'fair ' * (len(fair) < len(means))}players {measure.verb.rstrip('s')}"
        if means[low].value == means[high].value:
            return f"{who} {most}"
        is_clear = not means[low].overlaps(means[high])
        why = f"depending on {listed(varying)}" if is_clear else "and the intervals overlap"
        return f"{who} {least} to {most}, {why}"

    def facts(self) -> str:
        draws, drawn = {each.draw for each in self.means}, {each.player for each in self.means}
        left_out = {self._name(s): s for s in self._results.series if s.player not in drawn}
        facts = {
            f"draw {min(draws)}": len(draws) == 1,
            f"{style.deals_label(map(self._results.deals, self.means))} a bar": True,
            "95% intervals are drawn where they are wide enough to see": True,
            f"in order of {self._order.noun}": self._order is not self._measure,
            f"not drawn: {listed(left_out)}": left_out,
        }
        return "; ".join(fact for fact, is_needed in facts.items() if is_needed)

    def _name(self, series: Series) -> str:
        return style.plain(self._naming.label(series.player))


def _span(low: float, high: float) -> str:
    return f"{100 * low:g}–{100 * high:g}%"


def _limits(spans: Sequence[Sequence[float]], room: float) -> tuple[float, float]:
    """Those of an axis through 0, with a share more for labels on each side that has bars."""
    low, high = min(0, *map(min, spans)), max(0, *map(max, spans))
    return low - room * (high - low) * (low < 0), high + room * (high - low) * (high > 0)


def _mark_bar(ax: Axes, found: Estimate, text: str, y: float, span: float) -> None:
    """A bar's interval, and its label beyond that, on the side to which it points."""
    if found.high - found.low > span / 40:  # Any less would be a speck, like a minus sign.
        ax.plot(found[1:], [y, y], color=style.INK, linewidth=1, marker="|", markersize=4)
    is_left = found.value < 0
    style.label_bar(ax, text.replace("-", "−"), found.low if is_left else found.high, y, is_left)


def plot_differences(
    comparison: "Comparison | ResultsOrFolders",
    rules: Rules = None,
    draw: Draws = None,
    *,
    game: Games = None,
    measure: str | None = None,
    objective: str | None = None,
    ax: Axes | None = None,
) -> Axes:
    """Each paired difference, with its interval: in `wins`, `relative` wins or `strokes`.

    By default they go by the `objective`, or the comparison's own. Between players, those that see
    hidden cards are named rather than drawn, since they would dwarf the rest. Results are first
    compared with their default baseline.

    >>> import golfsim
    >>> results = golfsim.run(deals=1000, rules="wrap", players=["first", "tallest"])
    >>> ax = plot_differences(golfsim.compare(results, "first", objective="strokes"))
    """
    if measure is not None and measure not in MEASURES:
        raise unknown_name("measure", measure, MEASURES)
    if not isinstance(comparison, Comparison):
        results = as_results(comparison).select(game=game)
        has_rivals = len(results.players) > 1  # Or else it is compared with its other rules.
        comparison = compare(results.select(None, rules, draw) if has_rivals else results)
    by = MEASURES[measure] if measure else as_objective(objective or comparison.objective)
    by = by.scored(comparison.scoring)
    unit = "%" if measure == "relative" else ""
    name, none = (f"{by}_ratio", 1) if unit else (f"{by}_difference", 0)
    picked = chosen(comparison.series, None, rules, draw, game)
    wanted = {(each.game.name, each.rules, each.draw) for each in picked}
    every = [
        row | {"drawn": Estimate(*(by.scale * (each - none) for each in estimate_in(row, name)))}
        for row in comparison.table.to_dict("records")
        if (row["game"], row["rules"], row["draw"]) in wanted
    ]
    rows, naming = _ranked(every, comparison, by), Naming(comparison.series)
    settings = list(dict.fromkeys(map(_setting, rows)))
    one_setting = len(settings) == 1 and comparison.across == "player"
    labels = [
        sighted(style.plain(naming.label(row["player"])), row["clairvoyant"])
        + ("" if one_setting else f": {_setting(row)}")
        for row in rows
    ]

    ax = style.axes_or_new(ax, differences_size(len(rows)))
    left, right = _limits([row["drawn"] for row in rows], _ROOM_FOR_CHANGES)
    for y, row in enumerate(rows):
        found, colour = row["drawn"], rule_look(row["rules"])["color"]
        unresolved = row[f"{by}_verdict"] == UNRESOLVED
        ax.barh(y, found.value, 0.65, color="white" if unresolved else colour, ec=colour)
        text = "no clear change" if unresolved else "+-"[found.value < 0] + _size(found) + unit
        _mark_bar(ax, found, text, y, right - left)
    ax.axvline(0, color=style.INK, linewidth=0.9)
    ax.set_yticks(range(len(rows)), labels)
    against, margin = style.plain(comparison.against), (right - left) / 30
    how = " (as a share of the baseline's)" if unit else " (percentage points)" * by.is_chance
    side = "right" if by.sign > 0 else "left"
    ax.set_xlabel(f"Difference in {by.noun}{how}; {side} is better")
    ax.set(xlim=(left - margin, right + margin), ylim=(len(rows) - 0.4, -0.6))
    ax.tick_params(axis="y", length=0)
    ax.xaxis.set_major_locator(MaxNLocator(6, steps=[1, 2, 5, 10]))
    ax.xaxis.set_major_formatter(FuncFormatter(lambda value, _: _signed(value, unit)))
    title = f"No clear difference from {against} in {by.noun}"
    if best := clearest(rows, by):
        change = by.changes[best[f"{by}_verdict"] == "worse"].format(_size(best["drawn"]) + unit)
        title = f"{labels[rows.index(best)]} {change.replace('% points', '%')} than {against}"
    facts = _facts(every, rows, against, by, settings[0] if one_setting else "")
    return style.finish(ax, title, facts, grid="x")


def differences_size(rows: int) -> tuple[float, float]:
    return 8.0, 1.9 + 0.28 * rows


def _ranked(every: Sequence[Row], comparison: Comparison, by: Objective) -> list[Row]:
    """The rows that get bars: in each setting, the best first."""
    rows = [row for row in every if row["role"] == "paired"]
    if comparison.across == "player":
        rows = [row for row in rows if not row["clairvoyant"]] or rows
    if not rows:
        raise InputError("The comparison has no differences under those rules. Choose others.")
    if not (rows := [row for row in rows if all(map(isfinite, row["drawn"]))]):
        lack = "a baseline that never won" if by.is_chance else "a side with no scores"
        raise InputError(f"That measure cannot compare {lack}. Use --measure wins.")
    settings = [*map(_setting, rows)]
    return sorted(rows, key=lambda r: (settings.index(_setting(r)), -by.sign * r["drawn"].value))


def _size(found: Estimate) -> str:
    """Without its sign, and to three figures at most."""
    margin = max(found.half_width, abs(found.value) / 50)
    return estimate_parts(Estimate(abs(found.value), -margin, margin))[0]


def _setting(row: Row) -> str:
    game = f"{style.plain(row['game'])}, " if row["game"] != GOLF.name else ""
    return f"{game}{row['rules']} rules" + (", draw stuck" if row["draw"] == "stuck" else "")


def _facts(
    every: Sequence[Row], rows: Sequence[Row], against: str, by: Objective, setting: str
) -> str:
    """All that a figure with no headline must say."""
    deals, level = style.deals_label(row["deals"] for row in rows), rows[0]["confidence"]
    basis = f"each player against {against}"
    if setting:
        base = next(row for row in every if row["role"] == "baseline")
        basis += f", which {by.verb} {amount_text(estimate_in(base, by.mean_column), by)}"
    shared = [setting, "draw any" * all(row["draw"] == "any" for row in rows)]
    facts = [", ".join(filter(None, shared)), basis, f"paired on {deals}"]
    facts.append(f"{confidence_text(level)} intervals, where wide enough to see")
    unseen = (row for row in every if row["role"] != "baseline" and row not in rows)
    if left_out := dict.fromkeys(style.plain(row["player"]) for row in unseen):
        facts.append(f"not drawn: {listed(left_out)}")
    return "; ".join(filter(None, facts))


def _signed(value: float, unit: str) -> str:
    return f"{value:+g}{unit}".replace("-", "−") if round(value, 12) else "0"
