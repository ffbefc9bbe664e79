"""An answer that has a figure of its own."""

from abc import ABC, abstractmethod
from pathlib import Path
from typing import TYPE_CHECKING

from golfsim.files import PathName

if TYPE_CHECKING:
    from matplotlib.figure import Figure


class Pictured(ABC):
    @abstractmethod
    def _draw(self, figure: "Figure") -> "Figure": ...

    def plot(self) -> "Figure":
        """The figure, which a notebook or `matplotlib.pyplot.show` displays."""
        from golfsim.plots.style import new_figure

        return self._draw(new_figure(is_shown=True))

    def save_plot(self, path: PathName) -> Path:
        """Write the figure as PNG, SVG or PDF."""
        from golfsim.plots.figures import save_figure
        from golfsim.plots.style import new_figure

        return save_figure(lambda: self._draw(new_figure()), path)
