"""Results as tables: what `run` returns and `load` opens."""

from collections.abc import Iterable, Sequence
from copy import copy
from functools import cached_property
from os import PathLike
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from golfsim.analysis.catalog import Catalog, Names, Selector, chosen, the_one
from golfsim.analysis.paired.counts import PairedCounts
from golfsim.analysis.paired.finder import Pairing
from golfsim.analysis.summary import missing_deals, series_columns, summary_row, win_rate
from golfsim.deals.ranges import intersection, total
from golfsim.errors import InputError
from golfsim.game.rules import END_RULES
from golfsim.game.scoring import Kind
from golfsim.reports.summary_text import summary_text
from golfsim.reports.wording import html_table
from golfsim.statistics.intervals import Estimate, median_interval
from golfsim.statistics.scores import possible_scores, rescored
from golfsim.store.folder_reader import folder_paths, open_run
from golfsim.store.run import Run
from golfsim.store.series import Series
from golfsim.text import counted

MAX_GAME_ROWS = 200_000_000
_NAMES = ("rules", "draw", "player")


class Results:
    """The results of one run, or of several side by side.

    A series is one player under one end rule and draw rule. Methods about one series take
    `player`, `rules` and `draw`; each may be left out if the results hold only one, and
    otherwise the rules are strict and the draw rule is any.

    >>> import golfsim
    >>> results = golfsim.run(deals=1000, rules="wrap", players="tallest")
    >>> results.summary()[["rules", "player", "deals"]].values.tolist()
    [['wrap', 'tallest', 1000]]
    """

    def __init__(self, stored: Run, *others: Run) -> None:
        self.stored = stored
        self._catalog = Catalog([stored, *others])
        self.pairing = Pairing(self._catalog)
        self.series = self._catalog.series

    @property
    def folder(self) -> Path | None:
        """The first run's folder, or None if it is in memory."""
        return self.stored.folder

    @property
    def players(self) -> list[str]:
        return list(dict.fromkeys(series.player for series in self.series))

    @property
    def kinds(self) -> dict[str, Kind]:
        """The kind of result that each player has."""
        return {series.player: series.kind for series in self.series}

    @property
    def finished(self) -> bool:
        """Whether every deal that was asked for has a result."""
        return not any(missing_deals(self.source(series), series) for series in self.series)

    def select(self, player: Names = None, rules: Names = None, draw: Names = None) -> "Results":
        """Only some players, end rules or draw rules. Each is a name or a list of names."""
        selection = copy(self)
        selection.series = chosen(self.series, player, rules, draw)
        vars(selection).pop("distribution", None)
        return selection

    def find(
        self, player: Selector = None, rules: str | None = None, draw: str | None = None
    ) -> Series:
        """One series. `player` is a name, a player, a series or `(player, rules, draw)`."""
        return the_one(self.series, player, rules, draw)

    def source(self, series: Series) -> Run:
        """The run that a series is taken from: of those that hold it, the one with most deals."""
        return self._catalog.holders[series][0]

    def deals(self, series: Series) -> int:
        """How many deals of a series have a result."""
        return total(self.source(series).completed(series))

    def next_deal(self) -> int:
        """The deal number after all those that these runs asked for: where fresh deals start."""
        runs = self._catalog.runs
        return max(deals.stop for run in runs for s in run.series for deals in run.requested(s))

    def summary(self, confidence: float = 0.95) -> pd.DataFrame:
        """One row for each series: win rate, mean and median strokes, intervals and tier shares.

        Under each end rule and draw rule, fair players come first and the ceilings last.
        """
        rows = [summary_row(self.source(each), each, confidence) for each in self.ordered()]
        return pd.DataFrame(rows).astype({"wins": "Int64"})

    def ordered(self) -> list[Series]:
        """The series in the order of tables: by draw rule and end rule, then ceilings last."""
        ends = list(END_RULES)
        return sorted(
            self.series, key=lambda s: (s.draw, ends.index(s.rules), s.clairvoyant, s.kind)
        )

    def scored(self) -> list[Series]:
        """Those of `ordered` that have games with scores. There must be one."""
        scored = [each for each in self.ordered() if each.kind.has_scores and self.deals(each)]
        if not scored:
            raise _why_unscored(self.series[0])
        return scored

    def win_rate(
        self,
        player: Selector = None,
        rules: str | None = None,
        draw: str | None = None,
        *,
        confidence: float = 0.95,
    ) -> Estimate:
        """The win rate of one series, with its interval."""
        series = self.find(player, rules, draw)
        return win_rate(self.source(series), series, confidence)

    def median(
        self,
        player: Selector = None,
        rules: str | None = None,
        draw: str | None = None,
        *,
        scoring: str = "strokes",
        confidence: float = 0.95,
    ) -> Estimate:
        """The median score of one series, with its interval."""
        counts = self.score_counts(self.find(player, rules, draw), scoring)
        return median_interval(possible_scores(scoring), counts, confidence)

    def score_counts(self, series: Series, scoring: str = "strokes") -> NDArray[np.int64]:
        """How many games had each score: 0 to 35 strokes, or traditional scores -16 to 35."""
        if not series.kind.has_scores or not self.deals(series):
            raise _why_unscored(series)
        return rescored(self.source(series).tally(series), scoring)

    @cached_property
    def distribution(self) -> pd.DataFrame:
        """One row for each outcome seen: rules, draw, player, strokes, stock_left and count."""
        rows = []
        for series in self._of_kind(Kind.GAMES):
            counts = self.source(series).counts(series)
            rows += [
                (*series_columns(series).values(), *cell, counts[*cell])
                for cell in np.argwhere(counts)
            ]
        return pd.DataFrame(rows, columns=[*_NAMES, "strokes", "stock_left", "count"])

    def games(
        self,
        player: Names = None,
        rules: Names = None,
        draw: Names = None,
        *,
        deals: range | None = None,
    ) -> pd.DataFrame:
        """One row for each game kept: deal, rules, draw, player, strokes and stock_left.

        The rows are read into memory, so choose a player or a range of `deals` in a large run.
        """
        wanted = {}
        for series in self.select(player, rules, draw)._of_kind(Kind.GAMES):
            stored = self.source_of_games(series)
            kept = stored.with_games(series)
            wanted[series] = kept if deals is None else intersection(kept, [_consecutive(deals)])
        count = sum(map(total, wanted.values()))
        if not count:
            raise InputError(
                "These results kept no games for that choice of players and deals. "
                "Choose deals that were played, without --no-games, or use `distribution`."
            )
        if count > MAX_GAME_ROWS:
            raise InputError(
                f"That is {count:,} games, and the limit for one table is {MAX_GAME_ROWS:,}. "
                "Choose a player or `deals=range(...)`, or read the games folder with DuckDB."
            )
        return _table(
            [
                (series, {"deal": np.arange(numbers.start, numbers.stop), **outcomes._asdict()})
                for series, ranges in wanted.items()
                for numbers, outcomes in self.source_of_games(series).games(series, ranges)
            ]
        )

    def source_of_games(self, series: Series) -> Run:
        """Of the runs that hold a series, the one with most per-game rows."""
        return max(self._catalog.holders[series], key=lambda run: total(run.with_games(series)))

    @property
    def odds(self) -> pd.DataFrame:
        """One row for each deal of the fair optimum, with its `win_probability`."""
        parts = [(s, self.source(s).odds(s)) for s in self._of_kind(Kind.ODDS) if self.deals(s)]
        return (
            _table(parts) if parts else pd.DataFrame(columns=["deal", *_NAMES, "win_probability"])
        )

    def paired(
        self, a: Selector, b: Selector, rules: str | None = None, draw: str | None = None
    ) -> PairedCounts:
        """Any two series on the deals that they share, as a minus b.

        Each is a player, under `rules` and `draw`, or a tuple `(player, rules, draw)`.

        >>> import golfsim
        >>> results = golfsim.run(deals=1000, rules=["strict", "wrap"], players="tallest")
        >>> results.paired(("tallest", "wrap"), ("tallest", "strict")).win_ratio().low > 5
        True
        """
        return self.pairing.counts(self.find(a, rules, draw), self.find(b, rules, draw))

    def save_pairs(self) -> list[Path]:
        """Run the paired counts used so far, so that they outlive the per-game rows.

        Each goes to `pairs.parquet` in the folder of its first series. Returns the files.
        """
        return self.pairing.save()

    def notices(self) -> list[str]:
        """What a reader of these results must be told, such as that a run is unfinished."""
        missing: dict[Path | None, int] = {}
        for series in self.series:
            stored = self.source(series)
            missing[stored.folder] = missing.get(stored.folder, 0) + missing_deals(stored, series)
        return [
            f"The run{f' in {folder}' if folder else ''} is unfinished: it lacks "
            f"{counted(count, 'game')}. The figures cover the deals played so far. "
            "Run the same command again to finish it."
            for folder, count in missing.items()
            if count
        ]

    def provenance(self) -> str:
        """The decks and seeds of the deals."""
        sources = (self.source(series) for series in self.series)
        return "; ".join(dict.fromkeys(f"deck {run.deck}, seed {run.seed}" for run in sources))

    def __repr__(self) -> str:
        table = summary_text(self.summary()).to_string(index=False)
        return "\n".join([f"Results ({self.provenance()})", table, *self.notices()])

    def _repr_html_(self) -> str:
        notes = [f"Deals from {self.provenance()}.", *self.notices()]
        return html_table(summary_text(self.summary()), "", notes)

    def _of_kind(self, kind: Kind) -> Iterable[Series]:
        return (series for series in self.series if series.kind is kind)


def load(*folders: str | PathLike[str] | Iterable[str | PathLike[str]]) -> Results:
    """Open one result folder, or several as one. It runs no code from them.

    A series that is in two folders is taken once, from the one with more deals.

    >>> import golfsim
    >>> _ = golfsim.run(deals=1000, players="tallest", out="my-run")
    >>> load("my-run").players
    ['tallest']
    """
    return Results(*map(open_run, folder_paths(folders)))


def _why_unscored(series: Series) -> InputError:
    if not series.kind.has_scores:
        return InputError(
            f"{series} has a chance of winning for each deal, but no scores. Choose another player."
        )
    return InputError(
        f"The run is unfinished, and {series} has no games yet. "
        "Run the same command again to finish it."
    )


def _consecutive(deals: range) -> range:
    if not isinstance(deals, range) or deals.step != 1:
        raise InputError(f"Give the deals as a range, like range(1, 1001), not {deals!r}.")
    return deals


def _table(parts: Sequence[tuple[Series, dict[str, Any]]]) -> pd.DataFrame:
    """The parts' columns end to end, with each row's series named after its deal."""
    frame = pd.concat([pd.DataFrame(columns) for _, columns in parts], ignore_index=True)
    lengths = [len(columns["deal"]) for _, columns in parts]
    frame.insert(0, "deal", frame.pop("deal"))
    for place, name in enumerate(_NAMES, start=1):
        labels = pd.Categorical([getattr(series, name) for series, _ in parts])
        frame.insert(place, name, labels.repeat(lengths))
    return frame
