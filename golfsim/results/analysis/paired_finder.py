"""Finding the paired counts of two series: from a saved table, or else from per-game rows."""

from collections.abc import Iterable
from functools import cached_property
from itertools import product
from pathlib import Path

from golfsim.common.errors import InputError
from golfsim.game.deals.ranges import difference, total
from golfsim.results.analysis.catalog import Catalog
from golfsim.results.analysis.paired import (
    PairedCounts,
    Source,
    paired_with_one,
    same_cards,
    shared_games,
    why_unpaired,
)
from golfsim.results.analysis.paired_file import read_pairs, write_pairs
from golfsim.results.store.series import Series
from golfsim.results.store.store import Store

_RIVALS_AT_ONCE = 8  # Each keeps a compressed chunk of rows in memory.


class Pairing:
    """The paired counts of a catalog's series. Each is worked out once, and can be saved."""

    def __init__(self, catalog: Catalog) -> None:
        self._catalog = catalog
        self._used: dict[tuple[Series, Series], tuple[PairedCounts, Store]] = {}

    def counts(self, a: Series, b: Series) -> PairedCounts:
        self.prepare([a], b)
        if (a, b) in self._used:
            return self._used[a, b][0]
        if (b, a) in self._used:
            return self._used[b, a][0].swapped()
        raise why_unpaired(self._catalog.holders[a][0], a, self._catalog.holders[b][0], b)

    def prepare(self, rivals: Iterable[Series], baseline: Series) -> None:
        """Find the widest table for each rival that has one, sharing passes over the baseline."""
        to_read: dict[tuple[Store, tuple[range, ...]], list[Source]] = {}
        for rival in rivals:
            if (rival, baseline) in self._used or (baseline, rival) in self._used:
                continue
            own_store, base_store, shared = self._most_rows(rival, baseline)
            saved = self._widest_saved(rival, baseline)
            if saved and saved[0].deals >= total(shared):
                self._used[rival, baseline] = saved
            elif shared:
                to_read.setdefault((base_store, tuple(shared)), []).append((own_store, rival))
        for (base_store, deals), sources in to_read.items():
            for start in range(0, len(sources), _RIVALS_AT_ONCE):
                batch = sources[start : start + _RIVALS_AT_ONCE]
                pairs = paired_with_one(batch, (base_store, baseline), list(deals))
                for (own_store, rival), pair in zip(batch, pairs, strict=True):
                    self._used[rival, baseline] = pair, own_store

    def save(self) -> list[Path]:
        homes: dict[Store, list[PairedCounts]] = {}
        for pair, store in self._used.values():
            if store.folder is None:
                raise InputError("These results are in memory. Run with `out=` to save pairs.")
            homes.setdefault(store, []).append(pair)
        return [write_pairs(store, pairs) for store, pairs in homes.items()]

    @cached_property
    def _saved(self) -> list[tuple[PairedCounts, Store]]:
        return [(pair, store) for store in self._catalog.stores for pair in read_pairs(store)]

    def _most_rows(self, a: Series, b: Series) -> tuple[Store, Store, list[range]]:
        stores = product(self._catalog.holders[a], self._catalog.holders[b])
        options = ((own, other, shared_games(own, a, other, b)) for own, other in stores)
        return max(options, key=lambda each: (total(each[2]), each[0] is each[1]))

    def _widest_saved(self, a: Series, b: Series) -> tuple[PairedCounts, Store] | None:
        saved = [
            (pair if pair.a == a else pair.swapped(), store)
            for pair, store in self._saved
            if (pair.a, pair.b) in ((a, b), (b, a)) and self._is_current(pair, store)
        ]
        return max(saved, key=lambda each: each[0].deals, default=None)

    def _is_current(self, pair: PairedCounts, home: Store) -> bool:
        """Whether both series, as loaded, played all of the deals of a saved table."""
        for series in (pair.a, pair.b):
            stores = [store for store in self._catalog.holders[series] if same_cards(store, home)]
            if difference(
                pair.ranges, (deals for store in stores for deals in store.completed(series))
            ):
                return False
        return True
