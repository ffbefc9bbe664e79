"""A store: what was asked of each series, and the chunks that answer it."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

import numpy as np
from numpy.typing import NDArray

from golfsim.common.errors import InputError
from golfsim.common.machine import available_memory
from golfsim.game.deals.numbers import difference, intersection, union
from golfsim.game.games import GOLF, Game
from golfsim.players.spec import PlayerSpec
from golfsim.results.store.chunks import Checksum, Chunk, best_cover, covered
from golfsim.results.store.migrations import may_have_other_play
from golfsim.results.store.rows import Columns, RowsWriter, decode_rows, is_listed, row_count
from golfsim.results.store.series import Series, game_mark, short_hash
from golfsim.version import __version__

if TYPE_CHECKING:  # These bring numba with them, which reading results does not need.
    from golfsim.game.deals.decks import Deck
    from golfsim.players.player import Player


class PlayerChanged(InputError):
    """Stored games are not those that their player plays now."""


@dataclass(frozen=True)
class Entry:
    """What was asked of a series, and how to load its player again."""

    series: Series
    requested: list[range]
    rows_requested: list[range]
    path: str  # The engine's: vector, scalar, python or exact.
    spec: str
    sources: str = ""  # The folder, within the store's, with the plug-in's files.
    probe: tuple[str, ...] = ()  # How a plug-in played ever more of the same few deals.
    release: str = __version__  # The one that first stored it.

    @property
    def is_plugin(self) -> bool:
        return PlayerSpec.parse(self.spec).has_plugin

    @property
    def needs_proof(self) -> bool:
        """Whether only playing can show that a player of the same identity is this one."""
        return self.is_plugin or may_have_other_play(self.release, self.series.game)


class Goal(NamedTuple):
    """What a run to a precision was asked for. A store keeps it until the run gets there."""

    precision: float
    baseline: str | None
    objective: str
    scoring: str
    caps: list[tuple[str, int, int, bool]]  # A series' key, first and last deal, and `rows`.


@dataclass(eq=False, repr=False)
class Store:
    """Results in memory, with their rows compressed as they would be on disk.

    Sets of deals are sorted lists of disjoint ranges. Chunks with rows never overlap. Others may,
    so counts always come from `cover`.
    """

    deck: str  # The deck's identity.
    seed: int
    folder: Path | None = None
    entries: dict[Series, Entry] = field(default_factory=dict)
    chunks: dict[Series, list[Chunk]] = field(default_factory=lambda: defaultdict(list))
    game: Game = GOLF
    goal: Goal | None = None
    # What this process played with, which need not be loaded again.
    live_deck: "Deck | None" = None
    live_players: dict[str, "Player"] = field(default_factory=dict)
    _files: dict[tuple[Series, range], bytes] = field(default_factory=dict)

    def __str__(self) -> str:
        return str(self.folder or "memory")

    @property
    def cards(self) -> str:
        return f"deck {self.deck}, seed {self.seed}"

    def request(self, entries: Iterable[Entry], files: Mapping[str, bytes]) -> None:
        """Note what is asked for. `files`, by relative path, are needed to run it again."""
        for new in entries:
            old = self.entries.get(new.series, new)
            self.entries[new.series] = replace(
                old,
                requested=union([*old.requested, *new.requested]),
                rows_requested=union([*old.rows_requested, *new.rows_requested]),
                probe=old.probe or new.probe,
            )

    def add(self, series: Series, chunk: Chunk, rows: bytes | None = None) -> None:
        """Keep a chunk, with the Parquet file that `chunk.rows` describes."""
        if rows:
            self._files[series, chunk.deals] = rows
        self.chunks[series].append(chunk)

    def rows_bytes(self, series: Series, chunk: Chunk) -> bytes:
        return self._files[series, chunk.deals]

    def free_bytes(self) -> int:
        """The room that is left for rows."""
        return available_memory()

    @property
    def series(self) -> list[Series]:
        return list(self.entries)

    def key(self, series: Series) -> str:
        """The name of a series in file names and chunk records."""
        names = (series.rules, series.draw, series.player, series.identity)
        return short_hash(self.deck, self.seed, *names, *game_mark(self.game))

    def cover(self, series: Series) -> list[Chunk]:
        return best_cover(self.chunks[series])

    def rows_chunks(self, series: Series) -> list[Chunk]:
        with_rows = (chunk for chunk in self.chunks[series] if chunk.rows)
        return sorted(with_rows, key=lambda chunk: chunk.deals.start)

    def completed(self, series: Series) -> list[range]:
        return covered(self.cover(series))

    def with_rows(self, series: Series) -> list[range]:
        return covered(self.rows_chunks(series))

    def with_games(self, series: Series) -> list[range]:
        with_rows = self.with_rows(series) if series.kind.is_played else []
        return intersection(with_rows, self.completed(series))

    def tally(self, series: Series) -> NDArray[np.int64]:
        """The games at each traditional score, lowest first; or if unscored, those won and lost."""
        return series.summed(chunk.counts for chunk in self.cover(series))

    def outcomes(self, series: Series) -> list[tuple[int, int, int]]:
        """The strokes, stock left and count of each outcome that a series with scores has had."""
        counts = enumerate(self.tally(series).tolist(), start=-series.game.stock)
        return sorted((max(score, 0), max(-score, 0), count) for score, count in counts if count)

    def rows(self, series: Series, deals: Sequence[range]) -> Iterator[tuple[range, Columns]]:
        """The stored columns of some deals, in deal order, a row group or less at a time."""
        chunks = self.rows_chunks(series)
        if difference(deals, covered(chunks)):
            raise InputError(
                f"There are no per-game rows for some of those deals of {series.player!r}. "
                "Run it again without --no-rows."
            )
        for chunk in chunks:
            if wanted := intersection([chunk.deals], deals):
                group = chunk.deals[:0]
                for columns in decode_rows(self.rows_bytes(series, chunk), is_listed(self.deck)):
                    group = range(group.stop, group.stop + row_count(columns))
                    for part in intersection([group], wanted):
                        within = slice(part.start - group.start, part.stop - group.start)
                        yield part, {name: values[within] for name, values in columns.items()}

    def encoded(self, series: Series, deals: range) -> tuple[Chunk, bytes]:
        """The rows of some deals, cut from or gathered out of other chunks, as one chunk."""
        parts = [columns for _, columns in self.rows(series, [deals])]
        writer = RowsWriter(self.deck, self.seed, series, deals.start)
        for columns in parts:
            writer.add(columns)
        data = writer.finish()
        return Chunk(deals, series.count_rows(parts), Checksum.of(data)), data

    def wins(self, series: Series) -> Iterator[tuple[range, NDArray[np.bool_]]]:
        """Whether each game that has a row was won, in parts as `rows` gives them."""
        for part, games in self.rows(series, self.with_games(series)):
            yield part, games["strokes"] == 0 if series.kind.has_scores else games["won"]

    def table(self, series: Series, deals: Sequence[range]) -> Columns:
        """The `rows` of some deals, whole, with each `deal` as the user numbers it."""
        parts = [
            {"deal": np.arange(part.start, part.stop, dtype=np.int64)} | columns
            for part, columns in self.rows(series, deals)
        ]
        return {name: np.concatenate([part[name] for part in parts]) for name in parts[0]}


def check_poolable(store: Store, other: Store, others: Iterable[Series]) -> None:
    """Refuse series, on the deals of another store, that must not be mixed with a store's own."""
    if store.game != other.game:
        rival = "another game named " * (store.game.name == other.game.name) + str(other.game)
        raise InputError(
            f"{store.folder} holds results for {store.game}, not for {rival}. A folder holds one "
            "game: use another folder, or give the same --game."
        )
    if (store.deck, store.seed) != (other.deck, other.seed):
        raise InputError(
            f"{store} holds other deals ({store.cards}) than these ({other.cards}). "
            "Keep them in separate folders."
        )
    identities = {series.player: series.identity for series in store.series}
    for series in others:
        if identities.get(series.player, series.identity) != series.identity:
            raise InputError(
                f"{store.folder} holds results of a different player named {series.player!r}: its "
                "code or version has changed, so the two cannot be pooled. Use another folder, "
                'or give the new player another name, as in --player "new = mine.py:name".'
            )


def check_alike(store: Store, other: Store, series: Series) -> None:
    """Refuse a plug-in that two stores know by one identity, and saw play differently."""
    probes = zip(store.entries[series].probe, other.entries[series].probe, strict=False)
    if any(own != theirs for own, theirs in probes):
        raise PlayerChanged(
            f"{series} played the same trial deals differently for {store.folder or 'one run'} and "
            f"for {other.folder or 'another'}, so they are two players, and cannot be pooled. Its "
            "source is the same, so look at what it reads: a file, an environment variable or a "
            "global. Keep the folders apart, or run one again under another name."
        )


def same_cards(first: Store, second: Store) -> bool:
    """Whether a deal number means the same deal in two runs."""
    return (first.game, first.deck, first.seed) == (second.game, second.deck, second.seed)
