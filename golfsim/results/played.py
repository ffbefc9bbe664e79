"""The games that a person played at the table: a folder with a JSON file for each."""

import gzip
import json
import os
import re
import zlib
from contextlib import AbstractContextManager, suppress
from dataclasses import asdict, dataclass, field, replace
from datetime import datetime
from functools import cached_property, lru_cache
from hashlib import blake2b
from pathlib import Path
from typing import Any, NamedTuple, Self

from filelock import FileLock, Timeout
from platformdirs import user_data_path

from golfsim.common.errors import InputError
from golfsim.common.files import PathName, read_text, save, user_path
from golfsim.common.notices import showing_progress
from golfsim.game.boards.formats import stored_board
from golfsim.game.cards import Card
from golfsim.game.deals.decks import Deck
from golfsim.game.definitions import game_of
from golfsim.game.entering import Event, after_event, blank_board, card_named_by
from golfsim.game.position import Position, move_name
from golfsim.game.rules import DRAW, Variant
from golfsim.game.scoring import OBJECTIVES, WIN

FORMAT = "golfsim played 2"
FORMATS = ("golfsim played 1", FORMAT)  # The second only adds keys, each with a default.
KINDS = ("dealt", "practice", "picked", "beside")
"""A random deal that counts; one that does not; a chosen deal; and a real table's cards."""

HOLES = (9, 18)
_FILE = re.compile(r"game-(\d{6}|[1-9]\d{6,8})\.json")
_MAX_BYTES = 200_000
_MANY = 1000  # Games, whose reading shows its progress.
_WORTH_KEEPING = 20  # Games that had to be replayed.
_DAMAGE = (ValueError, LookupError, TypeError, AttributeError, RecursionError)


class Line(NamedTuple):
    """The position before each move, with the moves; and where the game stands."""

    before: list[Position]
    moves: list[int]
    now: Position

    def turns(self) -> list[range]:
        """The moves as a person counts them: a pair is two of ours."""
        starts = [index for index, at in enumerate(self.before) if at.lifted is None]
        return list(map(range, starts, [*starts[1:], len(self.moves)]))


class Summary(NamedTuple):
    """All that a record needs from dealing and replaying a game, which is slow."""

    is_finished: bool
    strokes: int
    stock_left: int
    cards: str  # The same for any two deals of the same ranks in the same order.
    moves: str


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
    before_undo: list[int] | None = None  # The moves at the first undo.
    tutored: bool = False
    unchecked: list[int] = field(default_factory=list)  # Moves made before the tutor was sure.
    left_at_help: int | None = None  # The cards left at the first hint, undo or tutored move.
    moves_at_help: int | None = None  # And how many moves had been made. No later card was luck.
    is_abandoned: bool = False
    round: dict[str, Any] | None = None
    measured: dict[str, Any] | None = None  # Its luck, and its rivals' strokes.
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
    def summary(self) -> Summary:
        skimmed = None if self.kind == "beside" else skim(self.start, self.events, self.variant)
        before, moves, now = skimmed or self.line
        is_stuck = not (now.waits or now.legal_moves(self.variant))
        return Summary(
            is_stuck and bool(moves or self.kind != "beside"),
            now.outcome.strokes,
            now.outcome.stock_left,
            _digest(bytes(card.rank for card in (*self.start.cards, *self.start.set_aside))),
            " ".join(map(str, map(move_name, moves, before))),
        )

    @property
    def is_finished(self) -> bool:
        return self.summary.is_finished

    @property
    def is_won(self) -> bool:
        return self.is_finished and not self.summary.strokes

    @property
    def is_over(self) -> bool:
        return self.is_abandoned or self.is_finished

    @property
    def is_helped(self) -> bool:
        return bool(self.hints or self.undos or self.tutored)

    @property
    def own_strokes(self) -> int:
        """The cards that were not cleared unaided: all, if the file does not say when help came."""
        if self.is_helped:
            return self.left_at_help or self.variant.game.most_strokes
        return self.summary.strokes

    @property
    def next_hole(self) -> dict[str, Any] | None:
        """Of its round, if that goes on."""
        if not self.round or self.round["hole"] == self.round["holes"] or "given_up" in self.round:
            return None
        return self.round | {"hole": self.round["hole"] + 1}

    def as_typed(self) -> tuple[Position, list[int | Card]]:
        """The position before the first move, and then each move and each card that was named."""
        if not self.is_over and self.kind == "dealt":
            raise InputError(
                f"Game {self.number} is unfinished, and a replay would show its hidden cards. "
                "First finish it, or give it up, in `golfsim play`."
            )
        first = next((at for at, x in enumerate(self.events) if isinstance(x, int)), None)
        if first is None:
            raise InputError(f"Game {self.number} has no moves to replay.")
        rest = self.events[first:]
        return self.line.before[0], [x if isinstance(x, int) else card_named_by(x) for x in rest]

    @classmethod
    def read(cls, path: Path) -> Self:
        return cls.parse(read_text(path, "played game", _MAX_BYTES), path)

    @classmethod
    def parse(cls, text: str | bytes, path: PathName, summary: Summary | None = None) -> Self:
        """With the `summary` that this very text gave before, it need not be checked again."""
        with suppress(*_DAMAGE):
            keys = json.loads(text)
            if keys.pop("format") in FORMATS:
                played = cls(**keys)
                if summary or played._is_sound():
                    vars(played)["summary"] = summary or played.summary
                    return played
        raise InputError(
            f"{path} is damaged, or from a newer golfsim. It is left as it is, and not counted."
        )

    def _is_sound(self) -> bool:
        """Whether each key has a value that it can have. It may raise instead."""
        hole = self.round or {"first": 1, "hole": 1, "holes": HOLES[0], "opponent": ""}
        measured = self.measured or {"luck": 0, "rivals": {}}
        counts = [self.number, self.hints, self.undos, self.version, self.hinted_at or 0]
        counts += [hole["first"], hole["hole"], hole["holes"], *measured["rivals"].values()]
        counts += [self.left_at_help or 0, self.moves_at_help or 0]
        figures = [measured["luck"], measured.get("strokes_luck", 0), measured.get("par", 0)]
        is_entered, has_deal = self.kind == "beside", self.deal is not None
        return all([
            self.kind in KINDS,
            datetime.fromisoformat(self.started),
            all(type(each) is int and each >= 0 for each in [*counts, *self.unchecked]),
            all(type(each) is bool for each in (self.tutored, self.is_abandoned)),
            all(type(each) is str for each in (self.rules, self.draw, self.deck, hole["opponent"])),
            all(each is None or type(each) is dict for each in (self.round, self.measured)),
            self.round != {} and hole["holes"] in HOLES and 1 <= hole["hole"] <= hole["holes"],
            self.measured != {} and all(type(x) in (int, float) and abs(x) < 999 for x in figures),
            (self.left_at_help or 0) <= self.variant.game.most_strokes,
            has_deal + (self.board is not None) + is_entered == 1,
            type(self.deal) is int or not has_deal,
            type(self.events) is list and type(self.unchecked) is list,
            all(type(x) is int or (is_entered and type(x) is str) for x in self.events),
            all(index < len(self.line.moves) for index in self.unchecked),
            self.before_undo is None or replace(self, events=[*self.before_undo]).line,
        ])  # fmt: skip


def skim(start: Position, moves: list[Any], variant: Variant) -> Line | None:
    """A whole deal's line, many times as fast, but with the `start` for each position but the last.

    None if it cannot tell: in a game of pairs, or at a move that may be illegal.
    """
    if variant.game.pairs or variant.must_play:
        return None
    piles, top, stock = list(map(list, start.columns)), start.foundation, list(start.stock)
    covers, accepts = variant.game.layout.covered_by, variant.accepts
    for move in moves:
        if move == DRAW and stock and any(piles):
            top = stock.pop(0)
            continue
        is_free = 0 <= move < len(piles) and piles[move] and not any(piles[x] for x in covers[move])
        if not (is_free and accepts[top.rank] >> piles[move][-1].rank & 1):
            return None
        top = piles[move].pop()
    now = replace(start, columns=tuple(map(tuple, piles)), foundation=top, stock=tuple(stock))
    return Line([start] * len(moves), moves, now)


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


def _digest(data: bytes) -> str:
    return blake2b(data, digest_size=10).hexdigest()


def is_played_file(name: object) -> bool:
    """By its name; or, since a copy may have any name, by what it says of itself."""
    if not isinstance(name, str | Path):
        return False
    with suppress(InputError, OSError):
        path = user_path(name)
        if path.is_file() and '"golfsim played ' in read_text(path, "played game", _MAX_BYTES):
            return True
    return bool(_FILE.fullmatch(Path(name).name))


class Seat(NamedTuple):
    """What a person last chose: the game on the table, the tutor's limit in points, and the aim."""

    game: int = 0
    tutor: int = 0
    objective: str = WIN.name


class History:
    """Any number of tables may share one. No game's file is ever half written, or deleted."""

    def __init__(self, folder: PathName | None = None) -> None:
        self.folder = user_data_path("golfsim") / "played" if folder is None else user_path(folder)
        self.problems: list[str] = []  # Of the files that `games` last left out.
        self._known: dict[int, tuple[tuple[int, int, int], Played]] = {}
        self._summaries: dict[str, Any] = {}  # By the digest of a file.
        self._replayed = 0  # How many of those are not on disk.
        with suppress(OSError, EOFError, zlib.error, *_DAMAGE):  # They can all be made again.
            kept = json.loads(gzip.decompress((self.folder / ".summaries").read_bytes()))
            self._summaries = kept[FORMAT]

    def path(self, number: int) -> Path:
        return self.folder / f"game-{number:06}.json"

    def numbers(self) -> list[int]:
        return sorted(int(found[1]) for found in map(_FILE.fullmatch, self._names()) if found)

    def _names(self) -> list[str]:
        try:
            return os.listdir(self.folder)  # noqa: PTH208  Paths are slow to make by the thousand.
        except FileNotFoundError:
            return []
        except OSError as error:
            raise InputError(f"Cannot read {self.folder}: {error.strerror}. Check it.") from None

    def read(self, number: int) -> Played:
        path = self.path(number)
        try:
            status = path.stat()
            stamp = status.st_mtime_ns, status.st_size, status.st_ino
            if number in self._known and self._known[number][0] == stamp:
                return self._known[number][1]
            data = path.read_bytes() if 0 < status.st_size <= _MAX_BYTES else b""
        except OSError as error:
            raise InputError(f"Cannot read {path}: {error.strerror}. Put it back.") from None
        known = self._summaries.get(digest := _digest(data))
        played = Played.parse(data, path, known and Summary(*known))
        if not known and played.is_over:
            self._summaries[digest] = played.summary
            self._replayed += 1
        vars(played)["number"] = number  # A copy goes by its name.
        vars(played).pop("line", None)  # Thousands of them would fill the memory.
        self._known[number] = stamp, played
        return played

    def games(self, since: int = 0, progress: bool = False) -> list[Played]:
        """In the order that they were dealt, from some number on."""
        games, numbers = [], [each for each in self.numbers() if each >= since]
        problems = [
            f"{self.folder / name} is not named as golfsim names a game, so it is not counted."
            for name in sorted(self._names())
            if re.fullmatch(r"game-\d.*\.json", name) and not _FILE.fullmatch(name)
        ]
        with showing_progress(progress and len(numbers) > _MANY) as report:
            for done, number in enumerate(numbers, start=1):
                try:
                    games.append(self.read(number))
                except InputError as error:
                    problems.append(str(error))
                if not done % _MANY:
                    report(done / len(numbers), f"Read {done:,} of {len(numbers):,} games")
        self.problems = problems
        self.keep_summaries()
        return games

    def keep_summaries(self) -> None:
        if self._replayed >= _WORTH_KEEPING:
            self._replayed, text = 0, json.dumps({FORMAT: self._summaries.copy()})
            with suppress(InputError):  # On a full disk, the next start is only slower.
                save(self.folder / ".summaries", gzip.compress(text.encode(), 1))

    def write(self, played: Played) -> None:
        """Call it while `locked`."""
        keys = {"format": FORMAT, **asdict(played)}
        save(self.path(played.number), json.dumps(keys).encode())
        self._known.pop(played.number, None)

    def seat(self) -> Seat:
        """In a folder that does not say, the game with the highest number is on the table."""
        with suppress(OSError, *_DAMAGE):
            seat = Seat(**json.loads((self.folder / ".seat").read_bytes()))
            is_sound = type(seat.game) is type(seat.tutor) is int and seat.objective in OBJECTIVES
            if is_sound and self.path(seat.game).exists():
                return seat
        return Seat(max(self.numbers(), default=0))

    def keep_seat(self, seat: Seat) -> None:
        if seat != self.seat() or not (self.folder / ".seat").exists():
            save(self.folder / ".seat", json.dumps(seat._asdict()).encode())

    def locked(self) -> AbstractContextManager[object]:
        try:
            return FileLock(self.folder / ".lock", timeout=10).acquire()
        except Timeout:
            raise InputError(f"Another table is holding {self.folder}. Try again.") from None
        except OSError as error:
            raise InputError(
                f"Cannot keep games in {self.folder}: {error.strerror}. Check it, or give --out."
            ) from None
