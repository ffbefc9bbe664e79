"""What analysis may ask of a run, whether it is in memory or in a folder."""

from abc import ABC, abstractmethod
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from golfsim.deals.block import Outcomes


@dataclass(frozen=True)
class Series:
    """One player under one end rule and draw rule."""

    rules: str
    draw: str
    player: str
    identity: str
    clairvoyant: bool = False
    table: str = "games"


class StoredRun(ABC):
    """The results of a run. Sets of deals are sorted lists of disjoint ranges of deal numbers."""

    deck: str  # The deck's identity.
    seed: int
    folder: Path | None

    @property
    @abstractmethod
    def series(self) -> list[Series]:
        """Every series, in the order first asked for."""

    @abstractmethod
    def requested(self, series: Series) -> list[range]:
        """The deals asked for."""

    @abstractmethod
    def completed(self, series: Series) -> list[range]:
        """The deals that `counts` or `odds` covers: fewer than requested in an unfinished run."""

    @abstractmethod
    def with_games(self, series: Series) -> list[range]:
        """The deals whose per-game rows are at hand."""

    @abstractmethod
    def counts(self, series: Series) -> NDArray[np.int64]:
        """How many games ended each way, indexed `[strokes, stock_left]`."""

    @abstractmethod
    def games(self, series: Series, deals: Sequence[range]) -> Iterator[tuple[range, Outcomes]]:
        """The games of some of `with_games`, in deal order, a chunk or less at a time."""

    @abstractmethod
    def odds(self, series: Series) -> dict[str, NDArray[np.generic]]:
        """The columns of a series of the `odds` table, `deal` among them, in deal order."""
