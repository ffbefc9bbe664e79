"""The table's side of its talk with the page: a request comes in, and all to be shown goes out.

A request names the `version` of the table that was on screen when it was made. If that has passed,
it is dropped: nobody's click acts on cards that they never saw.
"""

import threading
from collections.abc import Callable, Mapping
from functools import partial
from typing import Any

from golfsim.common.errors import InputError, quoted, standard_name
from golfsim.common.files import PathName, user_path
from golfsim.common.threads import check_interrupt
from golfsim.game.deals.decks import DECKS, Deck
from golfsim.game.deals.numbers import parse_deal
from golfsim.game.definitions import GameSpec
from golfsim.game.description import describe_game, describe_rules
from golfsim.game.entering import GONE, blanks, corrected, naming_events, typed_cards
from golfsim.game.games import GAMES
from golfsim.game.position import Position
from golfsim.game.rules import DRAW_RULES, END_RULES, Draws, Rules, Variant
from golfsim.game.scoring import STROKES, Objective, as_objective
from golfsim.players.built_in.expert import expert
from golfsim.players.built_in.perfect import verdicts_of
from golfsim.players.learned.network import Trained
from golfsim.results.played import HOLES, History, Played
from golfsim.solver.narration import describe_action
from golfsim.studies.grading.grading import GRADES, grade
from golfsim.table.coach import Coach, Question, Worker, choices
from golfsim.table.scene import narration_of, scene_of, stakes_of, title_of, whole_moves
from golfsim.table.session import NewGame, Session, can_undo, random_deal, unfinished, version_of
from golfsim.table.standing import measuring, on_record, rivals_in, scorecard, standing_of

Message = Mapping[str, Any]
WANTS = ("any", "practice", "winnable", *GRADES[:-1], "number")
_SEARCHED = 2000  # Deals, for a winnable one.
_MOST_LISTED = 200  # Unfinished games.


def play(
    deal: int | str | Position | None = None,
    *,
    game: GameSpec = None,
    rules: Rules = None,
    draw: Draws = None,
    deck: str | None = None,
    out: PathName | None = None,
    weights: PathName | None = None,
    objective: str | Objective | None = None,
) -> Any:
    """A table to play at in Jupyter, with a coach: that of `golfsim play`, as a widget.

    It takes up the game that you last played, or deals a new one. Games are kept in the folder
    `out`, or else in your data folder, where `history` and `standing` read them. `weights` is a
    file from `train`, for the coach to use in a game that `expert` has not learned. It coaches
    for the `objective`, "win" or "strokes", which is kept for next time.

    >>> table = play(18, game="tripeaks", out="my-games")
    """
    from golfsim.table.widget import TableWidget

    asked = {"game": game, "rules": rules, "draw": draw, "deck": deck}
    return TableWidget(open_table(deal, out, weights, objective, **asked).answer)


def open_table(
    deal: int | str | Position | None,
    out: PathName | None,
    weights: PathName | None = None,
    objective: str | Objective | None = None,
    **asked: Any,
) -> "Table":
    history, aim = History(out), None if objective is None else as_objective(objective)
    new = NewGame.asked_for(deal, history, asked)
    trained = None if weights is None else expert.using(Trained.read(user_path(weights)))
    if trained:
        trained.check(new.variant)
    return Table(history, new, Coach(trained), aim)


class Table:
    """Any number of pages may share one. A request says what to `do`, and what it looks at."""

    def __init__(self, history: History, new: NewGame, coach: Coach, aim: Objective | None) -> None:
        self._history, self._coach = history, coach
        self._session = session = Session(history)
        self._measurer, self._dealer = Worker(), Worker()
        self._games = GAMES | {new.variant.game.name: new.variant.game}
        self._lock = threading.RLock()
        self._told = list(history.problems)
        with history.locked():
            last = history.seat().game
            session.resume_or_start(new)
            if aim:
                session.choose(objective=aim.name)
        if last != session.number and last in (x.number for x in unfinished(history.games(last))):
            self._told.append("The game that you last played waits under Unfinished.")
            if _is_at_stake(history.read(last)):
                self._told[-1] += " Until you finish it, your record counts it as lost."
        self._actions: dict[str, Callable[[Message], Any]] = {
            "move": self._move,
            "enter": self._enter,
            "undo": lambda message: session.undo(),
            "hint": self._hint,
            "tutor": lambda message: session.choose(tutor=_number(message, "limit", range(101))),
            "aim": lambda message: session.choose(
                objective=as_objective(str(message.get("aim"))).name
            ),
            "heard": self._heard,
            "give up": lambda message: session.give_up(bool(message.get("round"))),
            "new": self._new,
            "next": lambda message: session.start_next(),
            "take up": lambda message: session.take_up(_number(message, "number", range(10**9))),
            "stop looking": lambda message: None,
        }

    @property
    def _workers(self) -> list[Worker]:
        return [*self._coach.workers, self._measurer, self._dealer]

    def close(self) -> None:
        for worker in self._workers:
            worker.close()

    def answer(self, message: object) -> dict[str, Any]:
        with self._lock:
            answer: dict[str, Any] = {}
            asked = message if isinstance(message, Mapping) else {}
            try:
                answer |= self._act(asked)
            except InputError as error:
                answer["refusal"] = str(error)
            try:
                answer |= self._panels(asked)
                answer |= self._state(self._session.played, asked)
            except InputError as error:
                can_deal = "menu" in answer  # Only the game was unreadable, not its folder.
                advice = " To play on without it, start a new game." if can_deal else ""
                self._told.append(f"{error}{advice}")
            for worker in self._workers:
                self._told += worker.take_troubles()
            told, self._told = dict.fromkeys(self._told), []
            is_busy = any(worker.is_busy for worker in self._workers)
            return answer | {"messages": list(told), "busy": is_busy}

    def _act(self, message: Message) -> dict[str, Any]:
        action = standard_name("request", str(message.get("do")), ["look", *self._actions])
        if action == "look":
            return {}
        if action not in ("new", "take up") and self._session.version() is None:
            return {"dropped": True}  # To lock a folder that has been moved would make it anew.
        with self._history.locked():
            if message.get("version") != self._session.version():
                return {"dropped": True}
            if action in ("new", "next", "take up", "stop looking"):  # A later choice.
                self._dealer.close()
                self._dealer = Worker()
            return {"warning": self._actions[action](message)}

    def _question(self, played: Played) -> Question:
        aim = STROKES if played.round else as_objective(self._history.seat().objective)
        return Question(played.variant, aim)

    def _move(self, message: Message) -> str | None:
        """Gives the tutor's warning instead, if it has one. If it is unsure, it may speak later."""
        played, limit = self._session.played, self._session.tutor
        now, variant = played.line.now, played.variant
        if blanks(now):
            raise InputError("First say which card is marked with a question mark.")
        moves = _whole_move(message.get("moves"), now, variant)
        if not moves:
            raise InputError("That move cannot be made here.")
        unchecked = played.unchecked
        if limit and not message.get("anyway"):
            regret = self._coach.regret(now, moves, self._question(played))
            if regret.points > limit:
                self._session.change(tutored=True)
                look = "That move" if regret.is_final else "At first look, that move"
                of = " of your chance to win" if regret.aim.is_chance else ", on average"
                return f"{look} gives up {regret}{of}. {regret.caveat}".strip()
            if not regret.is_final:
                unchecked = [*unchecked, len(played.line.moves)]
        self._session.add([*moves], tutored=played.tutored or bool(limit), unchecked=unchecked)
        return None

    def _heard(self, message: Message) -> None:
        """The answer to a late warning."""
        played = self._session.played
        index = _number(message, "index", range(len(played.line.moves)))
        if message.get("undo"):
            self._session.undo(back_to=index)
        else:
            self._session.change(unchecked=[each for each in played.unchecked if each != index])

    def _hint(self, message: Message) -> None:
        played = self._session.played
        if played.hinted_at != len(played.events):
            self._session.change(hints=played.hints + 1, hinted_at=len(played.events))

    def _enter(self, message: Message) -> None:
        played, cards = self._session.played, typed_cards(str(message.get("cards", ""))[:1000])
        now, variant = played.line.now, played.variant
        if played.kind != "beside":
            raise InputError("Cards are entered only beside a real table.")
        is_about_the_past = "stock" in message or message.get("played") or GONE in cards
        if is_about_the_past and not _is_setting_up(played):
            raise InputError("What had gone already can be entered only before the first move.")
        if "stock" in message:
            self._session.add([f"stock {_number(message, 'stock', range(variant.game.stock + 1))}"])
        elif message.get("played"):
            self._session.add([f"played {card}" for card in cards])
        elif "place" not in message:
            self._session.add(naming_events(cards, now, variant))
        elif len(cards) != 1:
            raise InputError("Give one card, to take the place of the one that is lit.")
        else:
            slot = _number(message, "place", range(999)), _number(message, "level", range(999))
            try:
                self._session.change(events=corrected(played.events, variant, slot, cards[0]))
            except InputError as error:
                raise InputError(f"{cards[0]} does not fit what was entered. {error}") from None

    def _variant(self, message: Message) -> Variant:
        game = self._games.get(str(message.get("game")))
        if game is None:
            raise InputError(f"There is no game {quoted(message.get('game'))} at this table.")
        rules = None if game.pairs else message.get("rules") or None
        return Variant(rules, message.get("draw"), game)

    def _new(self, message: Message) -> None:
        variant, typed = self._variant(message), str(message.get("deal") or "").strip()
        deck = standard_name("deck", message.get("deck", "golfsim"), DECKS)
        want = standard_name("deal", message.get("want", "number" if typed else "any"), WANTS)
        new = NewGame(variant, deck, kind="practice" if want == "practice" else "dealt")
        if typed and want != "number":
            raise InputError("Ask for a deal by its number, or for a kind of deal, not both.")
        if message.get("mode") == "beside":
            new = new._replace(kind="beside")
        elif message.get("mode") == "round":
            named = message.get("opponent", "")
            opponent = standard_name(f"opponent in {variant.game}", named, rivals_in(variant))
            holes = _number(message, "holes", HOLES)
            new = new._replace(round={"holes": holes, "hole": 1, "opponent": opponent})
        elif want == "number":
            names_its_deck = typed.lower().startswith(("#", "ms"))
            named, number = parse_deal(typed, None if names_its_deck else deck)
            new = new._replace(deck=named or deck, deal=number)
        elif want not in ("any", "practice"):
            self._dealer.want([(want, partial(self._find, new, want, self._session.version()))])
            return
        self._session.start(new)

    def _find(self, new: NewGame, want: str, version: str | None) -> None:
        number = _search(new, want)
        with self._lock, self._history.locked():
            check_interrupt()
            found = self._session.deal(new._replace(deal=number))
            if version == self._session.version():
                self._session.take_up(found)
            else:
                self._told.append(f"You played on, so your {want} deal waits under Unfinished.")

    def _panels(self, message: Message) -> dict[str, Any]:
        """What the dialog that is open needs. It needs no game on the table."""
        panel, history = message.get("panel"), self._history
        found: dict[str, Any] = {"tutor": self._session.tutor, "finding": self._dealer.is_busy}
        if isinstance(message.get("choosing"), Mapping):
            found["opponents"] = rivals_in(self._variant(message["choosing"]))
        if panel == "unfinished":
            waiting = unfinished(history.games())[:_MOST_LISTED]
            found["unfinished"] = [self._listed(each) for each in waiting]
        if panel == "record":
            games = history.games()
            self._measurer.want(measuring(history, on_record(games, self._session.number)))
            record = standing_of(games, self._session.number).display()
            found["record"] = vars(record.noting(history.problems))
        games_ = [{"name": x, "rules": Variant(game=game).rules} for x, game in self._games.items()]
        menu = {"rules": list(END_RULES), "draw": DRAW_RULES, "want": WANTS, "deck": DECKS[:2]}
        return found | {"menu": menu | {"games": games_}}

    def _listed(self, played: Played) -> dict[str, Any]:
        stage = "hole finished" if played.is_over else f"{played.summary.strokes} to clear"
        return {
            "number": played.number,
            "title": title_of(played),
            "note": " · ".join(filter(None, [played.started[:10], stage, stakes_of(played)])),
            "isHere": played.number == self._session.number,
        }

    def _state(self, played: Played, message: Message) -> dict[str, Any]:
        (variant, aim), line = self._question(played), played.line
        self._games.setdefault(variant.game.name, variant.game)
        last = (line.before[-1], line.moves[-1]) if line.moves else None
        state = {
            "version": version_of(played),
            "title": title_of(played),
            "stakes": stakes_of(played),
            "rules": f"{describe_game(variant.game)} {describe_rules(variant)}",
            "chosen": {"game": variant.game.name, "rules": played.rules}
            | {"draw": played.draw, "deck": played.deck},
            "scene": scene_of(line.now, variant, last),
            "said": narration_of(played, aim),
            "aim": aim.name,
            "isAtStake": _is_at_stake(played),
            "over": played.is_over,
            "canUndo": can_undo(played),
            "beside": _entering(played) if played.kind == "beside" else None,
            "roundGoesOn": bool(played.next_hole),
        }
        holes = [played]
        if played.round:
            first = played.round["first"]
            holes = [x for x in self._history.games(first) if x.round and x.round["first"] == first]
            state["round"] = scorecard(holes or [played])
        if message.get("panel") != "record":
            self._measurer.want(measuring(self._history, [x for x in holes if x.is_over]))
        return state | (self._review if played.is_over else self._advice)(played, message)

    def _advice(self, played: Played, message: Message) -> dict[str, Any]:
        line, asked, limit = played.line, self._question(played), self._session.tutor
        is_hinted = played.hinted_at == len(played.events) or played.kind == "beside"
        found: dict[str, Any] = {"checking": 0}
        wanted: list[Position] = []
        for number, turn in enumerate(line.turns(), start=1):
            if not limit or turn[0] not in played.unchecked:
                continue
            at, moves = line.before[turn[0]], [line.moves[x] for x in turn]
            regret = self._coach.regret(at, moves, asked)
            if not regret.is_final:
                found["checking"] += 1
                wanted += [position for position, _ in choices(at, moves, played.variant)]
            elif regret.points > limit and "late" not in found:
                text = f"Move {number} ({describe_action(at, *moves)}) gave up {regret}."
                found["late"] = {"index": turn[0], "text": f"{text} {regret.caveat}".strip()}
        if not blanks(line.now):
            wanted.append(line.now)
            found["ready"] = bool(self._coach.advice(line.now, asked))
            found["hinted"] = is_hinted
            found["hint"] = self._coach.hint(line.now, asked) if is_hinted else None
        is_requested = played.hinted_at == len(played.events) or bool(limit)
        self._coach.consider(wanted, asked, is_hinted or is_requested, is_requested)
        return found

    def _review(self, played: Played, message: Message) -> dict[str, Any]:
        """With a `step`, that move is on the table again; and with what was `tried`, judged."""
        line, variant, asked = played.line, played.variant, self._question(played)
        if not line.moves or blanks(line.now) or line.now.lifted is not None:
            return {}
        found: dict[str, Any] = {"review": self._coach.review(played, asked)}
        wanted, turns, step = [*line.before, line.now], line.turns(), message.get("step")
        if isinstance(step, int) and 1 <= step <= len(turns):
            at, made = line.before[turns[step - 1][0]], [line.moves[x] for x in turns[step - 1]]
            found["scene"] = scene_of(at, variant, None)
            found["said"] = f"Move {step} again. What is best here?"
            if tried := _whole_move(message.get("tried"), at, variant):
                regret = self._coach.regret(at, tried, asked)
                verdict = "The coach is weighing that."
                if not regret.is_final:
                    wanted = [position for position, _ in choices(at, tried, variant)]
                elif regret.size:
                    verdict = f"That gives up {regret}."
                else:
                    verdict = "Yes, that is as good as any."
                found["said"] = f"{verdict} In the game you chose to {describe_action(at, *made)}."
                found["hint"] = self._coach.hint(at, asked)
        self._coach.consider(wanted, asked, is_shown=True)
        return found


def _search(new: NewGame, want: str) -> int:
    """The number of a random deal that is winnable, or of some grade."""
    first, variant = random_deal(), new.variant
    if want == "winnable":
        deck = Deck(new.deck, game=variant.game)
        for number in range(first, first + _SEARCHED):
            check_interrupt()
            if verdicts_of(variant, deck.block(number, 1)).won[0]:
                return number
    else:
        asked: dict[str, Any] = {"rules": variant, "deck": new.deck, "start": first}
        for number in grade(want=want, count=1, workers=1, notify=len, **asked)["deal"]:
            return int(number)
    raise InputError(f"No {want} deal was found among thousands. Try other rules.")


def _number(message: Message, key: str, allowed: range | tuple[int, ...]) -> int:
    value = message.get(key)
    if type(value) is not int or value not in allowed:
        raise InputError(f"The {key} cannot be {quoted(value)}.")
    return value


def _whole_move(asked: object, position: Position, variant: Variant) -> list[int] | None:
    return next((each for each in whole_moves(position, variant) if each == asked), None)


def _is_at_stake(played: Played) -> bool:
    return played.kind == "dealt" and not (played.is_helped or played.is_over)


def _is_setting_up(played: Played) -> bool:
    return not played.line.moves and not played.variant.game.pairs


def _entering(played: Played) -> dict[str, Any]:
    game, now = played.variant.game, played.line.now
    return {
        "asks": bool(blanks(now)),
        "settingUp": _is_setting_up(played),
        "jokers": bool(game.jokers),
        "inRows": game.layout.overlaps,
        "stock": len(now.stock),
        "mostStock": game.stock,
        "played": " ".join(map(str, now.discards)),
        "gone": game.dealt - len(now.cards),
    }
