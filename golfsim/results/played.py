"""The games that a person played at the table: a folder with a JSON file for each."""

import json
import re
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import asdict, dataclass, field, replace
from functools import cached_property, lru_cache
from pathlib import Path
from typing import Any, NamedTuple, Self

from filelock import FileLock, Timeout
from platformdirs import user_data_path

from golfsim.common.errors import InputError
from golfsim.common.files import PathName, read_text, save, user_path
from golfsim.game.boards.formats import stored_board
from golfsim.game.cards import Card, named_card
from golfsim.game.deals.decks import Deck
from golfsim.game.definitions import game_of
from golfsim.game.entering import Event, after_event, blank_board
from golfsim.game.position import Position
from golfsim.game.rules import Variant

FORMAT = "golfsim played 1"
KINDS = ("dealt", "picked", "beside")
"""A deal that the person knew nothing of; any other; and a real table's, entered card by card."""

_FILE = re.compile(r"game-(\d{6,9})\.json")
_MAX_BYTES = 200_000


class Line(NamedTuple):
    """The position before each move, with the moves; and where the game stands."""

    before: list[Position]
    moves: list[int]
    now: Position


@dataclass(frozen=True, kw_only=True)
class Played:
    """One game, as its file has it. docs/formats.md describes the keys."""

    number: int
    started: str
    game: dict[str, Any]
    rules: str
    draw: str
    kind: str
    deck: str = "golfsim"
    deal: int | None = None
    board: str | None = None
    events: list[Event] = field(default_factory=list)
    hints: int = 0
    hinted_at: int | None = None  # How many events there were at the latest hint.
    undos: int = 0
    tutored: bool = False
    is_abandoned: bool = False
    round: dict[str, Any] | None = None
    measured: dict[str, Any] | None = None  # Its luck and its rivals' strokes, once it is over.
    version: int = 0  # It rises with each change, so that a stale page can be told.

    @cached_property
    def variant(self) -> Variant:
        return _variant(json.dumps(self.game), self.rules, self.draw)

    @cached_property
    def start(self) -> Position:
        return _start(self.variant, self.deck, self.deal, self.board)

    @cached_property
    def line(self) -> Line:
        before, moves, now = [], [], self.start
        for event in self.events:
            if isinstance(event, int):
                before.append(now)
                moves.append(event)
            now = after_event(now, event, self.variant)
        return Line(before, moves, now)

    @cached_property
    def is_finished(self) -> bool:
        now = self.line.now
        return bool(self.line.moves or self.kind != "beside") and not (
            now.waits or now.legal_moves(self.variant)
        )

    def as_typed(self) -> tuple[Position, list[int | Card]]:
        """The position before the first move, and then each move and each card that was named."""
        first = next((at for at, x in enumerate(self.events) if isinstance(x, int)), None)
        if first is None:
            raise InputError(f"Game {self.number} has no moves to replay.")
        rest = self.events[first:]
        return self.line.before[0], [x if isinstance(x, int) else named_card(x) for x in rest]

    @property
    def is_over(self) -> bool:
        return self.is_abandoned or self.is_finished

    @property
    def is_helped(self) -> bool:
        return bool(self.hints or self.undos or self.tutored)

    @classmethod
    def read(cls, path: Path) -> Self:
        text = read_text(path, "played game", _MAX_BYTES)
        try:
            keys = json.loads(text)
            if keys.pop("format") != FORMAT or keys["kind"] not in KINDS:
                raise ValueError
            played = cls(**keys)
            # These read all the other keys, and make every move.
            _ = played.is_finished, played.hints + played.undos + played.version + played.number
        except (ValueError, LookupError, TypeError, AttributeError, RecursionError):
            raise InputError(
                f"{path} is damaged, or from a newer golfsim. It is left as it is, and not counted."
            ) from None
        return played


@lru_cache(maxsize=64)
def _variant(definition: str, rules: str, draw: str) -> Variant:
    return Variant(rules, draw, game_of(json.loads(definition)))


@lru_cache(maxsize=64)
def _start(variant: Variant, deck: str, deal: int | None, board: str | None) -> Position:
    if board is not None:
        return stored_board(board, variant.game)
    return (
        blank_board(variant.game) if deal is None else Deck(deck, game=variant.game).position(deal)
    )


def is_played_file(name: object) -> bool:
    return isinstance(name, str | Path) and bool(_FILE.fullmatch(Path(name).name))


class History:
    """Any number of tables may share one. No file is ever half written, or deleted."""

    def __init__(self, folder: PathName | None = None) -> None:
        self.folder = user_data_path("golfsim") / "played" if folder is None else user_path(folder)
        self.problems: list[str] = []  # Of the files that `games` last left out.
        self._known: dict[Path, tuple[tuple[int, int, int], Played]] = {}

    def path(self, number: int) -> Path:
        return self.folder / f"game-{number:06}.json"

    def numbers(self) -> list[int]:
        names = (path.name for path in self.folder.glob("game-*.json"))
        return sorted(int(found[1]) for found in map(_FILE.fullmatch, names) if found)

    def read(self, number: int) -> Played:
        path = self.path(number)
        try:
            status = path.stat()
        except OSError as error:
            raise InputError(f"Cannot read {path}: {error.strerror}. Put it back.") from None
        stamp = status.st_mtime_ns, status.st_size, status.st_ino
        if path not in self._known or self._known[path][0] != stamp:
            self._known[path] = stamp, replace(Played.read(path), number=number)
        return self._known[path][1]

    def games(self) -> list[Played]:
        games, problems = [], []
        for number in self.numbers():
            try:
                games.append(self.read(number))
            except InputError as error:
                problems.append(str(error))
        self.problems = problems
        return games

    def write(self, played: Played) -> None:
        """Call it while `locked`."""
        keys = {"format": FORMAT, **asdict(played)}
        save(self.path(played.number), json.dumps(keys).encode())
        self._known.pop(self.path(played.number), None)

    @contextmanager
    def locked(self) -> Iterator[None]:
        lock = FileLock(self.folder / ".lock", timeout=10)
        try:
            lock.acquire()
        except Timeout:
            raise InputError(f"Another table is holding {self.folder}. Try again.") from None
        except OSError as error:
            raise InputError(
                f"Cannot keep games in {self.folder}: {error.strerror}. Check it, or give --out."
            ) from None
        try:
            yield
        finally:
            lock.release()
