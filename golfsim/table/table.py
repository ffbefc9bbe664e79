"""The table's side of its talk with the page: a request comes in, and all to be shown goes out."""

import threading
from collections.abc import Callable, Mapping
from functools import partial
from typing import Any

from golfsim.common.errors import InputError, quoted, standard_name
from golfsim.game.deals.decks import DECKS, Deck
from golfsim.game.deals.numbers import parse_deal
from golfsim.game.description import describe_game, describe_rules
from golfsim.game.entering import asked_for, typed_events
from golfsim.game.games import GAMES
from golfsim.game.rules import DRAW_RULES, END_RULES, Variant
from golfsim.players.built_in.perfect import verdicts_of
from golfsim.results.played import History, Played
from golfsim.studies.grading.grading import GRADES, grade
from golfsim.table.coach import Coach, Worker
from golfsim.table.narration import narration_of, title_of
from golfsim.table.review import hint_of, points, regret_of, review_of, second_try
from golfsim.table.rounds import HOLES, next_hole, round_card
from golfsim.table.scene import scene_of
from golfsim.table.sitting import Sitting, Wish, random_deal, version_of
from golfsim.table.standing import RIVALS, is_unmeasured, measure, rivals_in, standing_of

Message = Mapping[str, Any]
WANTS = ("any", "winnable", *GRADES[:-1])
_SEARCHED = 2000  # Deals, for a winnable one.


class Table:
    """Any number of pages may share one. A request says what to `do`, and what it looks at."""

    def __init__(self, history: History, wish: Wish) -> None:
        self._sitting, self._coach, self._dealer = Sitting(history), Coach(), Worker()
        self._games = GAMES | {wish.variant.game.name: wish.variant.game}
        self._lock = threading.RLock()
        self._sitting.resume_or_start(wish)
        self._told = list(history.problems)
        self._actions: dict[str, Callable[[Message], Any]] = {
            "look": lambda message: None,
            "move": self._move,
            "enter": self._enter,
            "undo": lambda message: self._sitting.undo(message.get("version")),
            "hint": self._hint,
            "new": self._new,
            "next": self._next,
        }

    def close(self) -> None:
        self._coach.close()

    def answer(self, message: object) -> dict[str, Any]:
        with self._lock:
            answer: dict[str, Any] = {}
            asked = message if isinstance(message, Mapping) else {}
            try:
                action = standard_name("request", str(asked.get("do")), self._actions)
                answer["warning"] = self._actions[action](asked)
            except InputError as error:
                self._told.append(str(error))
            try:
                answer |= self._state(self._sitting.played, asked)
            except InputError as error:
                self._told.append(f"{error} Start a new game.")
                answer["menu"] = self._menu(None)
            for worker in (*self._coach.workers, self._dealer):
                self._told += worker.take_troubles()
            told, self._told = dict.fromkeys(self._told), []
            return answer | {"messages": list(told)}

    def _move(self, message: Message) -> str | None:
        """Gives the tutor's warning instead, if it has one."""
        played, move, limit = self._sitting.played, _number(message, "move"), message.get("tutor")
        advice = self._coach.advice(played.line.now.as_seen(), played.variant)
        is_watched = isinstance(limit, int | float) and not message.get("anyway")
        if is_watched and advice and move in advice.moves:
            regret = regret_of(advice, move)
            if regret > message["tutor"] / 100:
                self._sitting.change(message.get("version"), tutored=True)
                return f"That move gives up {points(regret, advice.exact)} of your chance to win."
        self._sitting.add(message.get("version"), [move], is_tutored=limit is not None)
        return None

    def _enter(self, message: Message) -> None:
        played = self._sitting.played
        if played.kind != "beside":
            raise InputError("Cards are entered only beside a real table.")
        if "stock" not in message:
            events = typed_events(str(message.get("cards"))[:1000])
        elif played.line.moves or played.variant.game.pairs:
            raise InputError("The stock's size can be set only before the first move.")
        else:
            events = [f"stock {_number(message, 'stock')}"]
        self._sitting.add(message.get("version"), events)

    def _hint(self, message: Message) -> None:
        played = self._sitting.played
        if not played.is_over:
            hints, now = played.hints + 1, len(played.events)
            self._sitting.change(message.get("version"), hints=hints, hinted_at=now)

    def _new(self, message: Message) -> None:
        game = self._games.get(str(message.get("game")))
        if game is None:
            raise InputError(f"There is no game {quoted(message.get('game'))} at this table.")
        variant = Variant(None if game.pairs else message.get("rules"), message.get("draw"), game)
        deck = standard_name("deck", message.get("deck", "golfsim"), DECKS)
        want = standard_name("deal", message.get("want", "any"), WANTS)
        wish = Wish(variant, deck, beside=message.get("mode") == "beside")
        if wish.beside:
            self._sitting.start(wish)
        elif message.get("mode") == "round":
            named = message.get("opponent", "")
            opponent = standard_name(f"opponent in {game}", named, rivals_in(variant))
            if (holes := _number(message, "holes")) not in HOLES:
                raise InputError("A round has 9 holes, or 18.")
            first_hole = {"holes": holes, "hole": 1, "opponent": opponent}
            self._sitting.start(wish._replace(round=first_hole))
        elif typed := str(message.get("deal") or "").strip():
            names_its_deck = typed.lower().startswith(("#", "ms"))
            named, number = parse_deal(typed, None if names_its_deck else deck)
            self._sitting.start(wish._replace(deck=named or deck, deal=number))
        elif want == "any":
            self._sitting.start(wish)
        else:
            self._dealer.want([(object(), partial(self._find, wish, want))])

    def _find(self, wish: Wish, want: str) -> None:
        first, variant = random_deal(), wish.variant
        if want == "winnable":
            deck, numbers = Deck(wish.deck, game=variant.game), range(first, first + _SEARCHED)
            found = [next((n for n in numbers if verdicts_of(variant, deck.block(n, 1)).won[0]), 0)]
        else:
            asked: dict[str, Any] = {"rules": variant, "deck": wish.deck, "start": first}
            found = grade(want=want, count=1, workers=1, notify=len, **asked)["deal"].tolist()
        if not any(found):
            raise InputError(f"No {want} deal was found among thousands. Try other rules.")
        with self._lock:
            self._sitting.start(wish._replace(deal=found[0], is_picked=True))

    def _next(self, message: Message) -> None:
        """The next hole of a round, or else another game like this one."""
        played = self._sitting.played
        if message.get("version") == version_of(played):
            wish = Wish(played.variant, played.deck, beside=played.kind == "beside")
            self._sitting.start(wish._replace(round=next_hole(played)))

    def _state(self, played: Played, message: Message) -> dict[str, Any]:
        variant, line, history = played.variant, played.line, self._sitting.history
        last = (line.before[-1], line.moves[-1]) if line.moves else None
        self._games.setdefault(variant.game.name, variant.game)
        state = {
            "version": version_of(played),
            "title": title_of(played),
            "rules": f"{describe_game(variant.game)} {describe_rules(variant)}",
            "scene": scene_of(line.now, variant, last),
            "said": narration_of(played),
            "over": played.is_over,
            "canUndo": bool(played.events) and not played.is_abandoned,
            "beside": _entering(played) if played.kind == "beside" else None,
            "next": "Next hole" if next_hole(played) else "New deal",
            "menu": self._menu(played),
            "finding": self._dealer.is_busy,
        }
        state |= (self._after_the_game if played.is_over else self._advice)(played, message)
        if played.is_over or played.round or message.get("record"):
            games = history.games()
            unmeasured = [each for each in reversed(games) if is_unmeasured(each)]
            self._coach.clerk.want([(x.number, partial(measure, history, x)) for x in unmeasured])
            state["round"] = played.round and round_card(played, games)
            if message.get("record"):
                state["record"] = vars(standing_of(games).display().noting(history.problems))
        return state | {"busy": self._coach.is_busy or self._dealer.is_busy}

    def _advice(self, played: Played, message: Message) -> dict[str, Any]:
        if asked_for(played.line.now):
            return {}
        seen, variant = played.line.now.as_seen(), played.variant
        is_hinted = played.hinted_at == len(played.events) or played.kind == "beside"
        self._coach.consider([seen], variant, is_hinted or message.get("tutor") is not None)
        advice = self._coach.advice(seen, variant)
        return {
            "ready": bool(advice),
            "hinted": is_hinted,
            "hint": is_hinted and advice and hint_of(advice),
        }

    def _after_the_game(self, played: Played, message: Message) -> dict[str, Any]:
        line, variant = played.line, played.variant
        if not line.moves or asked_for(line.now):
            return {}
        seen = [each.as_seen() for each in (*line.before, line.now)]
        self._coach.consider(seen, variant, is_wanted=True)
        odds = [known for each in seen if (known := self._coach.advice(each, variant))]
        if len(odds) < len(seen):
            return {"reviewing": f"The coach has weighed {len(odds)} of {len(seen)} positions."}
        found = {"review": review_of(line, odds, played.is_finished)}
        if message.get("step") not in range(1, len(seen)):
            return found
        step, tried = _number(message, "step") - 1, message.get("tried")
        again = {
            "scene": scene_of(line.before[step], variant, None),
            "said": f"Move {step + 1} again. What is best here?",
        }
        if isinstance(tried, int) and tried in odds[step].moves:
            again |= {
                "said": second_try(odds[step], line.moves[step], tried),
                "hint": hint_of(odds[step]),
            }
        return found | again

    def _menu(self, played: Played | None) -> dict[str, Any]:
        games = [
            {"name": name, "rules": Variant(game=game).rules} for name, game in self._games.items()
        ]
        chosen = played and {
            "game": played.variant.game.name,
            "rules": played.rules,
            "draw": played.draw,
            "deck": played.deck,
        }
        return {
            "games": games,
            "rules": list(END_RULES),
            "draw": DRAW_RULES,
            "want": WANTS,
            "deck": DECKS[:2],
            "opponents": RIVALS,
            "chosen": chosen,
        }


def _number(message: Message, key: str) -> int:
    if type(message.get(key)) is not int:
        raise InputError(f"The {key} must be a whole number, not {quoted(message.get(key))}.")
    return int(message[key])


def _entering(played: Played) -> dict[str, bool]:
    return {
        "asks": bool(asked_for(played.line.now)),
        "settingUp": not played.line.moves and not played.variant.game.pairs,
        "jokers": bool(played.variant.game.jokers),
    }
