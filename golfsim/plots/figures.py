"""Whole figures, with a panel for each player or rule, and their files."""

import logging
from collections.abc import Callable
from functools import partial
from io import BytesIO
from math import ceil, sqrt
from os import PathLike
from pathlib import Path
from typing import Any

from matplotlib import rc_context
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from golfsim.analysis.catalog import Names
from golfsim.analysis.comparison import compare
from golfsim.analysis.results import Results
from golfsim.errors import InputError, unknown_name
from golfsim.files import save
from golfsim.plots import style
from golfsim.plots.convergence import plot_convergence
from golfsim.plots.differences import differences_size, plot_differences
from golfsim.plots.scores import (
    plot_cumulative,
    plot_distribution,
    plot_round_totals,
    scores_size,
)
from golfsim.plots.win_rates import plot_win_rates, win_rates_size

MAX_PANELS = 24
MAX_ROWS = 100
DOTS_PER_INCH = 150
# Without dates, the same results give the same bytes.
_METADATA: dict[str, dict[str, Any]] = {
    "png": {},
    "svg": {"Date": None},
    "pdf": {"CreationDate": None},
}
_CHOOSE = "Choose fewer with --player, --rules or --draw."

log = logging.getLogger("golfsim")

Panels = tuple[list[Callable[..., Axes]], tuple[float, float]]


def save_plot(
    results: Results,
    path: str | PathLike[str],
    kind: str = "distribution",
    *,
    player: Names = None,
    rules: Names = None,
    draw: Names = None,
    **options: Any,
) -> Path:
    """Draw every series, or those chosen, in as many panels as it takes, as PNG, SVG or PDF.

    `kind` is distribution, cumulative, win-rates, differences, convergence or rounds. `options`
    go to its plot function; differences also takes the `baseline` of `compare`.

    >>> import golfsim
    >>> save_plot(golfsim.run(deals=1000, players="tallest"), "rates.svg", "win-rates").name
    'rates.svg'
    """
    file = Path(path).expanduser()
    picture_format = file.suffix.lower().removeprefix(".")
    if picture_format not in _METADATA:
        raise InputError(f"Cannot tell the format of {file}. End its name in .png, .svg or .pdf.")
    if kind == "differences":  # Its baseline need not be among those chosen.
        options |= {"player": player, "rules": rules, "draw": draw}
    else:
        results = results.select(player, rules, draw)
    data = BytesIO()
    with rc_context({"svg.hashsalt": "golfsim", "pdf.fonttype": 42}):
        figure(results, kind, **options).savefig(
            data, format=picture_format, dpi=DOTS_PER_INCH, metadata=_METADATA[picture_format]
        )
    save(file, data.getvalue())
    return file


def figure(results: Results, kind: str, **options: Any) -> Figure:
    if kind not in _KINDS:
        raise unknown_name("plot", kind, _KINDS)
    panels, (width, height) = _KINDS[kind](results, **options)
    if len(panels) > MAX_PANELS:
        log.warning("Drawing the first %d of %d panels. %s", MAX_PANELS, len(panels), _CHOOSE)
        panels = panels[:MAX_PANELS]
    columns = 1 if len(panels) < 4 and kind == "win-rates" else ceil(sqrt(len(panels) / 1.5))
    rows = ceil(len(panels) / columns)
    whole = Figure((width * columns, height * rows), layout="constrained")
    whole.get_layout_engine().set(w_pad=0.12, h_pad=0.1)  # type: ignore[union-attr, call-arg]
    for number, panel in enumerate(panels, start=1):
        panel(ax=whole.add_subplot(rows, columns, number))
    return whole


def _score_panels(plot: Callable[..., Axes], results: Results, **options: Any) -> Panels:
    """One panel for a few lines of different players; otherwise one for each player."""
    series = results.scored()
    players = list(dict.fromkeys(each.player for each in series))
    if len(players) == len(series) <= len(style.COLOURS):
        groups = [players]
    else:
        groups = [[each] for each in sorted(players, key=_clairvoyance(results))]
    lines = max(sum(each.player in group for each in series) for group in groups)
    panels = [partial(plot, results, group, **options) for group in groups]
    return [*panels], scores_size(lines)


def _clairvoyance(results: Results) -> Callable[[str], bool]:
    return {each.player: each.clairvoyant for each in results.series}.__getitem__


def _win_rate_panels(results: Results, **options: Any) -> Panels:
    _check_rows(len(results.players))
    draws = dict.fromkeys(each.draw for each in results.ordered() if results.deals(each))
    panels = [partial(plot_win_rates, results, draw=draw, **options) for draw in draws or [None]]
    return [*panels], win_rates_size(len(results.players))


def _difference_panels(results: Results, measure: str = "wins", **options: Any) -> Panels:
    comparison = compare(results, **options)
    paired = comparison.table[comparison.table["role"] == "paired"]
    if comparison.across != "player":
        _check_rows(len(paired))
        whole = partial(plot_differences, comparison, measure=measure)
        return [whole], differences_size(len(paired))
    rows = paired.groupby(["rules", "draw"], sort=False).size()
    _check_rows(rows.max())
    panels = [partial(plot_differences, comparison, *each, measure=measure) for each in rows.index]
    return [*panels], differences_size(rows.max())


def _convergence_panels(results: Results) -> Panels:
    return [partial(plot_convergence, results, each) for each in results.scored()], style.PANEL


def _check_rows(count: int) -> None:
    if count > MAX_ROWS:
        raise InputError(f"That plot has {count:,} rows; the limit is {MAX_ROWS}. {_CHOOSE}")


_KINDS: dict[str, Callable[..., Panels]] = {
    "distribution": partial(_score_panels, plot_distribution),
    "cumulative": partial(_score_panels, plot_cumulative),
    "win-rates": _win_rate_panels,
    "differences": _difference_panels,
    "convergence": _convergence_panels,
    "rounds": partial(_score_panels, plot_round_totals),
}
