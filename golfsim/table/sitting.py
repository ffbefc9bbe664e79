"""A person at the table: what they ask for, and what becomes of their games."""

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

_MOST_RANDOM_DEAL = 10**9


class Wish(NamedTuple):
    """The game to start. With no `deal` it is a random one, unless it is `beside` a real table."""

    variant: Variant
    deck: str = "golfsim"
    deal: int | Position | None = None
    is_picked: bool = False  # For being winnable, or easy.
    beside: bool = False
    round: dict[str, Any] | None = None


def random_deal() -> int:
    return 1 + secrets.randbelow(_MOST_RANDOM_DEAL)


class Sitting:
    """Every change is on disk before it is shown."""

    def __init__(self, history: History) -> None:
        self.history, self.number = history, 0

    @property
    def played(self) -> Played:
        return self.history.read(self.number)

    def resume_or_start(self, wish: Wish) -> None:
        """Take up the game that is open under these rules, unless another deal is asked for."""
        fresh = self._fresh(wish, 0)
        for played in reversed(self.history.games()):
            is_same = all(
                vars(played)[key] == vars(fresh)[key] for key in ("deck", "deal", "board")
            )
            if _is_open_in(played, wish) and (wish.deal is None or is_same):
                self.number = played.number
                return
        self.start(wish)

    def start(self, wish: Wish) -> None:
        """Any game that is open under these rules is left, and so lost."""
        with self.history.locked():
            games = self.history.games()
            fresh = self._fresh(wish, max(self.history.numbers(), default=0) + 1)
            seen = {(each.variant.game.pack, each.deck, each.deal) for each in games}
            if fresh.kind == "dealt" and (fresh.variant.game.pack, fresh.deck, fresh.deal) in seen:
                fresh = replace(fresh, kind="picked")  # Its cards have been seen.
            for played in (each for each in games if _is_open_in(each, wish)):
                self.history.write(replace(played, is_abandoned=True, version=played.version + 1))
            self.history.write(fresh)
        self.number = fresh.number

    def change(self, version: object, **changes: Any) -> None:
        """Change the game, if the page that asks has seen it as it is."""
        with self.history.locked():
            played = self.played
            if version != version_of(played):
                raise InputError("The game had moved on in another tab. Here it is as it stands.")
            if played.is_abandoned:
                raise InputError("This game was left. Start a new one.")
            changed = replace(played, version=played.version + 1, **changes)
            if played.is_finished and played.kind != "beside":  # Its result stands.
                number = max(self.history.numbers()) + 1
                changed = replace(changed, number=number, kind="picked", measured=None, round=None)
            _ = changed.line  # An illegal move raises here.
            self.history.write(changed)
        self.number = changed.number

    def add(self, version: object, events: list[Event], is_tutored: bool = False) -> None:
        played = self.played
        self.change(version, events=played.events + events, tutored=played.tutored or is_tutored)

    def undo(self, version: object) -> None:
        """Putting down a lifted card shows nothing new, so it is not counted."""
        played = self.played
        if not played.events:
            raise InputError("There is no move to undo.")
        line, is_lifted = played.line, played.line.now.lifted is not None
        ends_a_pair = isinstance(played.events[-1], int) and line.before[-1].lifted is not None
        events = played.events[: -2 if ends_a_pair else -1]
        self.change(version, events=events, undos=played.undos + (not is_lifted), hinted_at=None)

    def _fresh(self, wish: Wish, number: int) -> Played:
        variant, deal, board = wish.variant, wish.deal, None
        if isinstance(deal, Position):
            deal.require_known("Playing a board")
            if not deal.stock_order_known:
                raise InputError("To play a board, list its stock in draw order.")
            board, deal = format_board(deal), None
        elif not wish.beside:
            deal = random_deal() if deal is None else deal
            Deck(wish.deck).check_numbers(range(deal, deal + 1))
        return Played(
            number=number,
            started=datetime.now(UTC).isoformat(timespec="seconds"),
            game=definition_of(variant.game),
            rules=variant.rules,
            draw=variant.draw,
            kind="beside" if wish.beside else "picked" if board or wish.is_picked else "dealt",
            deck=wish.deck,
            deal=deal,
            board=board,
            round=wish.round and {"first": number} | wish.round,
        )


def version_of(played: Played) -> str:
    return f"{played.number}.{played.version}"


def _is_open_in(played: Played, wish: Wish) -> bool:
    is_alike = played.variant == wish.variant and (played.kind == "beside") == wish.beside
    return is_alike and not played.is_over
