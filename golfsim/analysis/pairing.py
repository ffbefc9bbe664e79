"""Finding the paired counts of two series: from a saved table, or else from per-game rows."""

from functools import cached_property
from itertools import product
from pathlib import Path

from golfsim.analysis.catalog import Catalog
from golfsim.analysis.pairs import (
    PairedCounts,
    paired_counts,
    same_cards,
    shared_games,
    why_unpaired,
)
from golfsim.analysis.saved_pairs import read_pairs, write_pairs
from golfsim.errors import InputError
from golfsim.runs.ranges import difference, total
from golfsim.runs.stored import Series, StoredRun


class Pairing:
    """The paired counts of a catalog's series. Each is worked out once, and can be saved."""

    def __init__(self, catalog: Catalog) -> None:
        self._catalog = catalog
        self._used: dict[tuple[Series, Series], tuple[PairedCounts, StoredRun]] = {}

    def counts(self, a: Series, b: Series) -> PairedCounts:
        if (b, a) in self._used:
            return self._used[b, a][0].swapped()
        if (a, b) not in self._used:
            self._used[a, b] = self._widest(a, b)
        return self._used[a, b][0]

    def save(self) -> list[Path]:
        homes: dict[StoredRun, list[PairedCounts]] = {}
        for pair, run in self._used.values():
            if run.folder is None:
                raise InputError("These results are in memory. Run with `out=` to save pairs.")
            homes.setdefault(run, []).append(pair)
        return [write_pairs(run, pairs) for run, pairs in homes.items()]

    @cached_property
    def _saved(self) -> list[tuple[PairedCounts, StoredRun]]:
        return [(pair, run) for run in self._catalog.runs for pair in read_pairs(run)]

    def _widest(self, a: Series, b: Series) -> tuple[PairedCounts, StoredRun]:
        """The table that covers most deals, and the run that it belongs with."""
        holders = self._catalog.holders
        run_a, run_b = max(
            product(holders[a], holders[b]),
            key=lambda runs: (total(shared_games(runs[0], a, runs[1], b)), runs[0] is runs[1]),
        )
        saved = [
            (pair, run)
            for table, run in self._saved
            for pair in (table, table.swapped())
            if (pair.a, pair.b) == (a, b) and self._is_current(pair, run)
        ]
        best = max(saved, key=lambda each: each[0].deals, default=None)
        in_rows = total(shared_games(run_a, a, run_b, b))
        if best and best[0].deals >= in_rows:
            return best
        if not in_rows:
            raise why_unpaired(holders[a][0], a, holders[b][0], b)
        return paired_counts(run_a, a, run_b, b), run_a

    def _is_current(self, pair: PairedCounts, home: StoredRun) -> bool:
        """Whether both series, as loaded, played all of the deals of a saved table."""
        for series in (pair.a, pair.b):
            runs = [run for run in self._catalog.holders[series] if same_cards(run, home)]
            if difference(pair.ranges, (deals for run in runs for deals in run.completed(series))):
                return False
        return True
