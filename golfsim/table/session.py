"""A person at the table, and what becomes of their games. Only `give_up` ends one early."""

import secrets
from dataclasses import replace
from datetime import UTC, datetime
from typing import Any, NamedTuple

from golfsim.common.errors import InputError
from golfsim.game.boards.formats import format_board
from golfsim.game.deals.decks import Deck
from golfsim.game.definitions import definition_of
from golfsim.game.entering import Event
from golfsim.game.position import Position
from golfsim.game.rules import Variant
from golfsim.results.played import History, Played
from golfsim.runner.request import Request

_MOST_RANDOM_DEAL = 10**9


class NewGame(NamedTuple):
    """With no `deal`, it has a random one, unless it is beside a real table."""

    variant: Variant
    deck: str = "golfsim"
    deal: int | Position | None = None
    kind: str = "dealt"  # A deal that is given is "picked", whatever this says.
    round: dict[str, Any] | None = None

    @staticmethod
    def asked_for(deal: int | str | Position | None, history: History, asked: Any) -> "NewGame":
        """With nothing asked for, it is like the game last played."""
        games, last = history.games(progress=True), history.seat().game
        if deal is None and not any(asked.values()) and games:
            latest = next((each for each in games if each.number == last), games[-1])
            new = like(latest)
            return new._replace(kind="dealt") if latest.is_over and new.kind == "beside" else new
        if isinstance(deal, Position):
            asked["game"] = asked["game"] or deal.game
            if (variant := Request.of(**asked).variant).game != deal.game:
                raise InputError(f"These cards are of {deal.game}. Leave the game out.")
            return NewGame(variant, deal=deal)
        request = Request.of(**asked) if deal is None else Request.of_one(deal, **asked)
        return NewGame(request.variant, request.deck.name, None if deal is None else request.number)


def random_deal() -> int:
    return 1 + secrets.randbelow(_MOST_RANDOM_DEAL)


def version_of(played: Played) -> str:
    return f"{played.number}.{played.version}"


def unfinished(games: list[Played]) -> list[Played]:
    """The games that are open, and the last hole of each round that goes on. Latest first."""
    holes = {each.round["first"]: each for each in games if each.round}
    between = {each.number for each in holes.values() if each.next_hole}
    return [each for each in reversed(games) if not each.is_over or each.number in between]


class Session:
    """Every change is on disk before it is shown. Make each while the history is `locked`."""

    def __init__(self, history: History) -> None:
        self.history, self.number = history, 0

    @property
    def played(self) -> Played:
        played = self.history.read(self.number)
        if played.line.now.lifted is not None and not played.is_over:
            return replace(played, events=played.events[:-1])  # Format 1 kept half a pair.
        return played

    @property
    def tutor(self) -> int:
        return self.history.seat().tutor

    def version(self) -> str | None:
        """It names the state of the table. None if the game's file has been lost."""
        try:
            return version_of(self.played)
        except InputError:
            return None

    def take_up(self, number: int) -> None:
        self.history.read(number)
        self.history.keep_seat(self.history.seat()._replace(game=number))
        self.number = number

    def choose(self, **settings: Any) -> None:
        self.history.keep_seat(self.history.seat()._replace(game=self.number, **settings))

    def resume_or_start(self, new: NewGame) -> None:
        """Take up a game that waits under these rules: if possible, the one last played."""
        last, waiting = self.history.seat().game, unfinished(self.history.games())
        for played in sorted(waiting, key=lambda each: each.number != last):
            is_alike = played.variant == new.variant
            is_alike &= (played.kind == "beside") == (new.kind == "beside")
            if is_alike and new.deal is None:
                return self.take_up(played.number)
        return self.start(new)

    def start(self, new: NewGame) -> None:
        """The game that was on the table waits."""
        self.take_up(self.deal(new))

    def deal(self, new: NewGame) -> int:
        """Gives the number of the new game, or of one that waits with the same cards."""
        fresh = self._fresh(new)
        for played in self.history.games() if fresh.kind == "picked" else ():
            if played.is_over or played.summary.cards != fresh.summary.cards:
                continue
            if played.variant == fresh.variant:
                return played.number
            if played.kind == "dealt":
                raise InputError(
                    f"These are the cards of game {played.number}, which counts for your record. "
                    "First finish it, or give it up: it is under Unfinished."
                )
        self.history.write(fresh)
        return fresh.number

    def start_next(self) -> None:
        """The next hole of a round, or else another game like this one."""
        played = self.played
        if not played.is_over:
            raise InputError("This game is not over. Finish it, or give it up.")
        if hole := played.next_hole:
            for later in self.history.games(since=played.number + 1)[::-1]:
                if later.round and later.round["first"] == hole["first"]:  # From another table.
                    return self.take_up(later.number)
        return self.start(like(played)._replace(round=hole))

    def give_up(self, whole_round: bool = False) -> None:
        played = self.played
        ended = played.round | {"given_up": True} if played.round and whole_round else played.round
        self._save(played, is_abandoned=not played.is_finished, round=ended)

    def change(self, **changes: Any) -> None:
        played = self.played
        if played.is_abandoned or (played.is_finished and played.kind != "beside"):
            raise InputError("This game is over.")
        self._save(played, **changes)

    def add(self, events: list[Event], **changes: Any) -> None:
        self.change(events=self.played.events + events, **changes)

    def undo(self, back_to: int | None = None) -> None:
        """The last thing done, or all from some move on. A result stands: a copy goes back."""
        played = self.played
        if not can_undo(played):
            raise InputError("There is no move to undo.")
        moves = [at for at, event in enumerate(played.events) if isinstance(event, int)]
        if back_to is None and isinstance(played.events[-1], int):
            back_to = played.line.turns()[-1].start
        events = played.events[: -1 if back_to is None else moves[back_to]]
        kept = sum(isinstance(event, int) for event in events)
        is_first = not played.undos and played.kind != "beside"
        changed = replace(
            played,
            events=events,
            undos=played.undos + 1,
            before_undo=played.line.moves if is_first else played.before_undo,
            unchecked=[index for index in played.unchecked if index < kept],
            hinted_at=None,
        )
        if played.is_finished and played.kind != "beside":
            changed = replace(changed, number=self._free_number(), kind="picked")
        self._save(changed)

    def _save(self, played: Played, **changes: Any) -> None:
        changed = replace(played, version=played.version + 1, measured=None, **changes)
        _ = changed.line  # An illegal move raises here.
        if changed.is_helped and not (kept := self.played).is_helped:
            left, made = kept.summary.strokes, len(kept.line.moves)
            changed = replace(changed, left_at_help=left, moves_at_help=made)
        self.history.write(changed)
        self.number = changed.number
        self.choose()

    def _free_number(self) -> int:
        return max(self.history.numbers(), default=0) + 1

    def _fresh(self, new: NewGame) -> Played:
        variant, deal, board, number = new.variant, new.deal, None, self._free_number()
        kind = new.kind if deal is None else "picked"
        is_tutored = kind == "dealt" and bool(self.tutor)  # Help that is chosen before the deal.
        if isinstance(deal, Position):
            deal.require_known("Playing a board")
            if not deal.stock_order_known:
                raise InputError("To play a board, list its stock in draw order.")
            board, deal = format_board(deal), None
        elif kind != "beside":
            deal = random_deal() if deal is None else deal
            Deck(new.deck).check_numbers(range(deal, deal + 1))
        return Played(
            number=number,
            started=datetime.now(UTC).isoformat(timespec="seconds"),
            game=definition_of(variant.game),
            rules=variant.rules,
            draw=variant.draw,
            kind="practice" if is_tutored else kind,
            deck=new.deck,
            deal=deal,
            board=board,
            tutored=is_tutored,
            round=new.round and {"first": number} | new.round,
        )


def can_undo(played: Played) -> bool:
    return bool(played.events) and not (played.is_abandoned or (played.round and played.is_over))


def like(played: Played) -> NewGame:
    """Another game of the same sort. Practice goes on, unless only the tutor made it so."""
    goes_on = played.kind == "beside" or (played.kind == "practice" and not played.tutored)
    return NewGame(played.variant, played.deck, kind=played.kind if goes_on else "dealt")
