"""The coach: its thinking, which is done in the background, and what it says.

A first look at a position takes a moment. A second is exact, or has many more samples, and only
that is final. Whatever rests on a first look says so. Where no move can win, all moves would look
alike, so the coach goes by strokes there, whatever the aim.
"""

import threading
from collections.abc import Callable, Hashable, Sequence
from functools import partial
from itertools import chain
from typing import Any, NamedTuple

import psutil

from golfsim.common.errors import InputError
from golfsim.common.notices import log
from golfsim.common.threads import Interrupted, check_interrupt, interruptible
from golfsim.game.position import Position, line_of
from golfsim.game.rules import Variant
from golfsim.game.scoring import STROKES, WIN, Objective
from golfsim.players.built_in.expert import expert
from golfsim.players.odds.methods import strongest
from golfsim.players.odds.odds import SAMPLES, odds_along
from golfsim.players.odds.result import Odds, label_of
from golfsim.players.player import Player
from golfsim.results.played import Played
from golfsim.solver.golf_odds.payoffs import serves
from golfsim.solver.narration import describe_action
from golfsim.studies.replays.steps import skill_and_luck, steps_of, with_odds

Job = tuple[Hashable, Callable[[], object]]
"""What names some work, and the work."""

_FIRST_LOOK_SECONDS, _FEWEST_SAMPLES, _MOST_SAMPLES = 0.06, 60, 600  # For each move.
_MOST_KEPT = 5000
_WORST = 3  # Moves for each aim, in a review.
_POINTS = {WIN: 100, STROKES: 10}  # So a tutor that allows 5 points allows half a stroke.
_UNASKED_GB = 0.9  # For the whole process, unless it is a notebook that holds more already.
_LEAST_GB, _STARTING_GB = 0.05, 0.3  # For a solver's tables; and the most that a table opens with.


class Worker:
    """A thread that does the first job that is wanted and has not failed."""

    def __init__(self) -> None:
        self.is_busy = False
        self._troubles: list[str] = []
        self._wanted: list[Job] = []
        self._failed: set[Hashable] = set()
        self._lock, self._closed = threading.Lock(), threading.Event()

    def take_troubles(self) -> list[str]:
        troubles, self._troubles = self._troubles, []
        return troubles

    def want(self, jobs: Sequence[Job]) -> None:
        """These, in place of any that are waiting."""
        with self._lock:
            self._wanted = [job for job in jobs if job[0] not in self._failed]
            if self._wanted and not self.is_busy:
                self.is_busy = True
                threading.Thread(target=self._work, name="golfsim coach", daemon=True).start()

    def close(self) -> None:
        self._closed.set()

    def _work(self) -> None:
        while True:
            with self._lock:
                if not self._wanted or self._closed.is_set():
                    self.is_busy = False
                    return
                name, work = self._wanted[0]
            try:
                with interruptible(self._closed):
                    work()
            except (Exception, Interrupted) as error:
                if not isinstance(error, InputError | Interrupted):
                    log.exception("The coach failed.")
                self._troubles.append(str(error))
                self._failed.add(name)
            with self._lock:
                self._wanted = [job for job in self._wanted if job[0] != name]


class Regret(NamedTuple):
    """The chance or the strokes that a move gives up: 0 if within the error of an estimate."""

    size: float
    aim: Objective
    is_exact: bool
    is_final: bool
    caveat: str

    @property
    def points(self) -> float:
        return _POINTS[self.aim] * self.size

    def __str__(self) -> str:
        return ("" if self.is_exact else "about ") + _amount(self.size, self.aim, self.is_exact)


class Question(NamedTuple):
    variant: Variant
    aim: Objective


class Coach:
    """It is given whole positions, and looks only at what a person sees of them."""

    def __init__(self, trained: Player | None = None) -> None:
        self._trained = trained
        self._unasked_gb = _UNASKED_GB + max(_held_gb() - _STARTING_GB, 0)
        self.workers = Worker(), Worker()  # One for each look.
        self._looks: tuple[dict[Hashable, Odds], dict[Hashable, Odds]] = ({}, {})

    def _odds(self, position: Position, asked: Question) -> Odds | None:
        key = position.as_seen(), asked
        return self._looks[1].get(key) or self._looks[0].get(key)

    def _that_matters(self, position: Position, asked: Question) -> Question:
        odds = self._odds(position, asked)
        return asked._replace(aim=STROKES) if odds and not odds.value else asked

    def _why_strokes(self, position: Position, asked: Question) -> list[str]:
        """A sentence if the coach goes by strokes here, though that is not the aim."""
        chance = self._odds(position, asked)
        if not chance or self._that_matters(position, asked) == asked:
            return []
        lost = "No move can win now" if chance.exact else "No move won in any sampled game"
        return [f"{lost}, so play for the fewest cards left."]

    def advice(self, position: Position, asked: Question) -> Odds | None:
        return self._odds(position, self._that_matters(position, asked))

    def is_sure(self, position: Position, asked: Question) -> bool:
        questions = (asked, self._that_matters(position, asked))
        return all((position.as_seen(), each) in self._looks[1] for each in questions)

    def consider(
        self, line: Sequence[Position], asked: Question, is_shown: bool, is_requested: bool = False
    ) -> None:
        """Think about some positions of one game: hard if the answer `is_shown`, and with all the
        memory that may need only if the person asked for it."""
        if len(self._looks[0]) + len(self._looks[1]) > _MOST_KEPT:
            self._looks = ({}, {})
        seen = [each.as_seen() for each in line]
        lost = [each.as_seen() for each in line if self._that_matters(each, asked) != asked]
        jobs: tuple[list[Job], list[Job]] = ([], [])
        for some, question in ((seen, asked), (lost, asked._replace(aim=STROKES))):
            unsure = [each for each in some if (each, question) not in self._looks[1]]
            rough = [[each] for each in unsure if (each, question) not in self._looks[0]]
            # Golf's exact odds of a whole line cost no more than those of its first position.
            is_whole = serves(asked.variant) and unsure and unsure[0].is_known
            for look, lines in enumerate((rough, [unsure] if is_whole else [[x] for x in unsure])):
                work = partial(self._look, look, question, is_requested)
                jobs[look].extend(((*x, question), partial(work, x)) for x in lines[::-1])
        self.workers[0].want(jobs[0])
        self.workers[1].want(jobs[1] if is_shown and not self.workers[0].is_busy else [])

    def _look(self, look: int, asked: Question, is_requested: bool, line: list[Position]) -> None:
        variant, aim = asked
        player = self._trained if self._trained and self._trained.plays(variant) else None
        samples, is_learned = None, bool(player) or expert.plays(variant)
        if look == 0 and line[0].unseen and not variant.game.hides_nothing:
            games = _FIRST_LOOK_SECONDS * strongest(variant, player, aim).speed_in(variant)
            samples = int(min(max(games, _FEWEST_SAMPLES), _MOST_SAMPLES))
        room = max(round(self._unasked_gb - _held_gb(), 1), _LEAST_GB)  # The compiler keeps much.
        solve = partial(
            odds_along,
            rules=variant,
            objective=aim,
            player=player,
            ceiling=not (samples or is_learned),  # Where the floor may be far too low.
            progress=lambda _: check_interrupt(),
            max_memory=None if is_requested else room,
        )
        while line:
            try:
                found = solve(line, samples=samples)
            except InputError:  # Exact odds need too much room. After a draw they need far less.
                early = sum(len(each.stock) == len(line[0].stock) for each in line)
                found = solve(line[:early], samples=SAMPLES)
            for seen, answer in zip(line, found, strict=False):
                if look == 0 and aim is not STROKES and not answer.value:  # Or the page must wait.
                    self._look(look, asked._replace(aim=STROKES), is_requested, [seen])
                self._looks[1 if samples is None else 0][seen, asked] = answer
            line = line[len(found) :]

    def regret(self, position: Position, moves: Sequence[int], asked: Question) -> Regret:
        """Of one play, or of a pair as a whole. It is 0 until the coach has had a look."""
        chosen = choices(position, moves, asked.variant)
        known = [(odds, move) for at, move in chosen if (odds := self.advice(at, asked))]
        aim = known[0][0].aim if known else asked.aim  # A pair's first card may lose the game.
        poor = [(odds, move) for odds, move in known if move in odds.worse and odds.aim is aim]
        return Regret(
            sum(abs(odds.value - odds.moves[move]) for odds, move in poor),
            aim,
            all(odds.exact for odds, _ in known),
            all(self.is_sure(at, asked) for at, _ in chosen),
            " ".join([*self._why_strokes(position, asked), _caveat([x for x, _ in known])]),
        )

    def hint(self, position: Position, asked: Question) -> dict[str, Any] | None:
        odds, is_final = self.advice(position, asked), self.is_sure(position, asked)
        if odds is None or (best := odds.best_move) is None:
            return None
        figures = [
            {
                "move": move,
                "text": _figure(value, odds),
                "best": move not in odds.worse and (odds.exact or value == odds.value),
            }
            for move, value in odds.moves.items()
        ]
        action = describe_action(position, best, odds.partners.get(best))
        noun, unit = ("chance", "") if odds.aim.is_chance else ("strokes", " strokes")
        advice = f"Best{'' if is_final else ' so far'}: {action}, {figures[0]['text']}{unit}."
        basis = _basis(odds) if is_final else "This is a first look: the coach is still thinking."
        text = " ".join([*self._why_strokes(position, asked), advice, basis, _caveat([odds])])
        found = {"figures": figures, "partners": odds.partners, "noun": noun}
        return found | {"final": is_final, "text": text.strip()}

    def review(self, played: Played, asked: Question) -> dict[str, Any]:
        """It names no better move. Skill and luck wait for final figures, from a strong player."""
        line = played.line
        positions, turns = [*line.before, line.now], line.turns()
        overall = self._that_matters(positions[0], asked)
        odds = [known for each in positions if (known := self._odds(each, overall))]
        sure = sum(self.is_sure(each, asked) for each in positions)
        is_final, is_exact = sure == len(positions), all(each.exact for each in odds)
        aim, caveat = overall.aim, _caveat(odds)
        waiting = f"Not final: the coach has settled {sure} of {len(positions)} positions."
        notes = [] if is_final else [waiting]
        if len(odds) < len(positions):
            return {"final": is_final, "notes": notes}
        made = [(positions[turn[0]], [line.moves[x] for x in turn]) for turn in turns]
        weighed = enumerate((self.regret(at, moves, asked) for at, moves in made), start=1)
        regrets = {n: x for n, x in weighed if x.points >= 0.05}  # Less would be shown as nothing.
        ranked = sorted(regrets, key=lambda number: -regrets[number].size)
        worst = chain(*([n for n in ranked if regrets[n].aim is each][:_WORST] for each in _POINTS))
        steps = list(with_odds(steps_of(line.before, line.moves), odds))
        split = skill_and_luck(steps, None)
        assert split

        def change(size: float, kind: Objective = aim) -> str:
            amount = ("" if is_exact else "about ") + _amount(size, kind, is_exact, "+")
            return amount if is_final else "…"

        def mistake(number: int) -> dict[str, Any]:
            at, moves = made[number - 1]
            text = f"Move {number} ({describe_action(at, *moves)}) gave up {regrets[number]}"
            return {"step": number, "text": text}

        places = 1 + aim.is_chance + is_exact
        _, skill, luck, result = split.rounded(places)
        # Where estimates end, the best play's lead over their player would pass for luck.
        pairs = zip(steps, odds[1:], strict=True)
        jumps = [step.luck or 0 for step, then in pairs if then.moves and then.exact != step.exact]
        jump = round(sum(jumps), places)
        account = {
            f"{label_of(aim)} at the start": _figure(split.start, odds[0]),
            "Skill: what your moves gave up": change(skill),
            "Luck: what the cards brought": change(luck - jump),
            **({"Neither: estimates gave way to exact figures": change(jump)} if jump else {}),
            "Result" if played.is_finished else "Where you stopped": _figure(result, odds[-1]),
        }
        if later := sum(each.size for each in regrets.values() if each.aim is not aim):
            account["Added by your moves once none could win"] = change(later, STROKES)
        ends = (steps[turn[-1]] for turn in turns)
        basis = "a weak player's" if caveat else "exact" if is_exact else "estimated"
        if is_final and not (is_exact or caveat):
            notes.append(_estimates_note(odds))
        return {
            "final": is_final,
            "notes": notes,
            "title": f"{label_of(aim)}, move by move ({basis if is_final else 'a first look'})",
            "isChance": aim.is_chance,
            "values": [split.start, *((x.value or 0) + (x.luck or 0) for x in ends)],
            "account": [] if caveat else list(account.items()),
            "caveat": caveat and f"Skill and luck cannot be told apart here. {caveat}",
            "worst": list(map(mistake, worst)),
        }


def _held_gb() -> float:
    return psutil.Process().memory_info().rss / 1e9


def choices(start: Position, moves: Sequence[int], variant: Variant) -> list[tuple[Position, int]]:
    """Those of some moves that were not forced, each with where it was made."""
    made = zip(line_of(start, moves, variant), moves, strict=False)
    return [(at, move) for at, move in made if len(at.legal_moves(variant)) > 1]


def _figure(value: float, odds: Odds) -> str:
    """A chance or some strokes, as finely as those odds can tell."""
    if not odds.aim.is_chance:
        return f"{value:.2f}" if odds.exact else f"~{value:.1f}"
    if not odds.exact:
        return f"~{value:.0%}"
    return "<0.1%" if 0 < value < 0.001 else f"{value:z.1%}".replace(".0%", "%")


def _amount(size: float, aim: Objective, is_exact: bool, sign: str = "") -> str:
    if aim.is_chance:
        return f"{100 * size:{sign}z.{0 + is_exact}f} points"
    return f"{size:{sign}z.{1 + is_exact}f} strokes"


def _basis(odds: Odds) -> str:
    if odds.exact:
        figures = "chances of a win" if odds.aim.is_chance else "strokes to expect"
        return f"These {figures} are exact, for the best play from what you can see."
    _, low, high = odds.intervals[next(iter(odds.moves))]
    tries = f"from there, in {odds.samples:,} tries (95% interval"
    if not odds.aim.is_chance:
        return f"That is {odds.played_by}'s mean {tries} {low:.1f} to {high:.1f})."
    ceiling = f" The best play wins at most {odds.at_most:.0%}." if odds.at_most else ""
    return (
        f"That is how often {odds.played_by} won {tries} {100 * low:.1f} to {high:.1%}).{ceiling}"
    )


def _estimates_note(line: Sequence[Odds]) -> str:
    first = next(each for each in line if not each.exact)
    note = f"Estimates (~) are of {first.played_by}'s play, so any better play passes for luck."
    if not (serves(first.variant) and first.position.is_known):
        return note
    return (
        f"{note} For exact figures, run `golfsim replay FILE --fair --objective {first.aim}`. "
        "`golfsim history --list` names the file."
    )


def _caveat(figures: Sequence[Odds]) -> str:
    """What must be said if any are only a weak player's, with the commands that mend that."""
    weak = [each.caveat for each in figures if each.is_weak]
    return f"{weak[0]} (then give its file to `golfsim play --weights`)." if weak else ""
