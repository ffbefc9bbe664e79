"""How a result shows itself in `print`, a notebook, a terminal and a figure.

A result names the function of `reports/` or `plots/` that shows it, and does not import it. So what
computes does not depend on its words, and a change of wording recompiles no kernel.
"""

from pathlib import Path
from pkgutil import resolve_name
from typing import TYPE_CHECKING, Any, ClassVar

from golfsim.common.files import PathName

if TYPE_CHECKING:
    from matplotlib.figure import Figure


def worded(by: str, *arguments: Any, **options: Any) -> Any:
    """What a function of `reports/` gives. It is named like "players.odds.words:odds_display"."""
    return resolve_name(f"golfsim.{by}")(*arguments, **options)


def plotted(by: str, *arguments: Any, **options: Any) -> Any:
    """The same for a function of `plots/`."""
    return resolve_name(f"golfsim.{by}")(*arguments, **options)


class Shown:
    """A result that can be read: `class Odds(Shown, by="players.odds.words:odds_display")`."""

    _shown_by: ClassVar[str]
    _drawn_by: ClassVar[str]

    def __init_subclass__(cls, by: str = "", drawn_by: str = "") -> None:
        if by:
            cls._shown_by, cls._drawn_by = by, drawn_by
        # IPython prefers a dataclass's own `__repr__` to a method that it only inherits.
        cls._repr_pretty_ = Shown._repr_pretty_  # type: ignore[method-assign]

    def display(self, *arguments: Any, **options: Any) -> Any:
        """This result as people read it: a `Display`, or a `Picture`."""
        return worded(self._shown_by, self, *arguments, **options)

    def __str__(self) -> str:
        return str(self.display())

    def __repr__(self) -> str:
        return str(self)

    def _repr_html_(self) -> str:
        return str(self.display().html())

    def _repr_pretty_(self, printer: Any, cycle: bool) -> None:
        printer.text(str(self.display()))


class Pictured(Shown):
    """One that is also `drawn_by` a function, which takes a blank figure and the result."""

    def plot(self) -> "Figure":
        """The figure, which a notebook or `matplotlib.pyplot.show` displays."""
        figure: Figure = plotted(
            self._drawn_by, plotted("results.plots.style:new_figure", is_shown=True), self
        )
        return figure

    def save_plot(self, path: PathName, headline: bool = True) -> Path:
        """Write the figure as PNG, SVG or PDF."""

        def draw() -> Any:
            return plotted(self._drawn_by, plotted("results.plots.style:new_figure"), self)

        return Path(plotted("results.plots.figures:save_figure", draw, path, headline))
