"""The coach: its thinking, which is done in the background, and what it says.

A first look at a position takes a moment. A second is exact, or has many more samples, and only
that is final. Whatever rests on a first look says so.
"""

import threading
from collections.abc import Callable, Hashable, Sequence
from functools import partial
from typing import Any, NamedTuple

from golfsim.common.errors import InputError
from golfsim.common.notices import log
from golfsim.common.threads import Interrupted, check_interrupt, interruptible
from golfsim.game.position import Position, line_of
from golfsim.game.rules import Variant
from golfsim.players.built_in.expert import expert
from golfsim.players.odds.estimates import strongest
from golfsim.players.odds.odds import Odds, odds_along
from golfsim.players.player import Player
from golfsim.results.played import Played
from golfsim.solver.golf_odds.payoffs import serves
from golfsim.solver.narration import describe_action
from golfsim.studies.replays.steps import skill_and_luck, steps_of, with_odds

Job = tuple[Hashable, Callable[[], object]]
"""What names some work, and the work."""

_FIRST_LOOK_SECONDS, _FEWEST_SAMPLES, _MOST_SAMPLES = 0.06, 60, 600  # For each move.
_MOST_KEPT = 5000
_WORST = 3  # Moves, in a review.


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
    """The chance that a move gives up: 0 if that is within the error of an estimate."""

    chance: float
    is_exact: bool
    is_final: bool
    caveat: str

    def __str__(self) -> str:
        size = 100 * self.chance
        return f"{size:.1f} points" if self.is_exact else f"about {size:.0f} points"


class Coach:
    """It is given whole positions, and looks only at what a person sees of them."""

    def __init__(self, trained: Player | None = None) -> None:
        self._trained = trained
        self.workers = Worker(), Worker()  # One for each look.
        self._looks: tuple[dict[Hashable, Odds], dict[Hashable, Odds]] = ({}, {})

    def advice(self, position: Position, variant: Variant) -> Odds | None:
        key = position.as_seen(), variant
        return self._looks[1].get(key) or self._looks[0].get(key)

    def is_sure(self, position: Position, variant: Variant) -> bool:
        return (position.as_seen(), variant) in self._looks[1]

    def consider(self, line: Sequence[Position], variant: Variant, is_wanted: bool) -> None:
        """Think about some positions of one game. Only if it `is_wanted`, think hard."""
        if len(self._looks[0]) + len(self._looks[1]) > _MOST_KEPT:
            self._looks = ({}, {})
        seen = [each.as_seen() for each in line]
        unsure = [each for each in seen if (each, variant) not in self._looks[1]]
        rough = [[each] for each in unsure if (each, variant) not in self._looks[0]]
        # Golf's exact odds of a whole line cost no more than those of its first position.
        is_whole = serves(variant) and unsure and unsure[0].is_known
        thorough = [unsure] if is_whole else [[each] for each in unsure]
        for look, lines in enumerate((rough, thorough)):
            waits = look and (self.workers[0].is_busy or not is_wanted)
            jobs = [((*x, variant), partial(self._look, look, x, variant)) for x in lines[::-1]]
            self.workers[look].want([] if waits else jobs)

    def _look(self, look: int, line: list[Position], variant: Variant) -> None:
        player = self._trained if self._trained and self._trained.plays(variant) else None
        samples, is_learned = None, bool(player) or expert.plays(variant)
        if look == 0 and line[0].unseen and not variant.game.hides_nothing:
            games = _FIRST_LOOK_SECONDS * strongest(variant, player).speed_in(variant)
            samples = int(min(max(games, _FEWEST_SAMPLES), _MOST_SAMPLES))
        found = odds_along(
            line,
            variant,
            player=player,
            samples=samples,
            ceiling=not (samples or is_learned),  # Where the floor may be far too low.
            progress=lambda _: check_interrupt(),
        )
        for seen, answer in zip(line, found, strict=True):
            self._looks[1 if samples is None else 0][seen, variant] = answer

    def regret(self, position: Position, moves: Sequence[int], variant: Variant) -> Regret | None:
        """Of one play, or of a pair as a whole. None until the coach has had a look."""
        chosen = choices(position, moves, variant)
        known = [(odds, move) for at, move in chosen if (odds := self.advice(at, variant))]
        if chosen and not known:
            return None
        return Regret(
            sum(odds.value - odds.moves[move] for odds, move in known if move in odds.worse),
            all(odds.exact for odds, _ in known),
            all(self.is_sure(at, variant) for at, _ in chosen),
            _caveat([odds for odds, _ in known]),
        )

    def hint(self, position: Position, variant: Variant) -> dict[str, Any] | None:
        odds, is_final = self.advice(position, variant), self.is_sure(position, variant)
        if odds is None or (best := odds.best_move) is None:
            return None
        chances = [
            {
                "move": move,
                "text": _percent(chance, odds.exact),
                "best": move not in odds.worse and (odds.exact or chance == odds.value > 0),
            }
            for move, chance in odds.moves.items()
        ]
        action = describe_action(position, best, odds.partners.get(best))
        advice = f"Best{'' if is_final else ' so far'}: {action}, {chances[0]['text']}."
        if not odds.value:
            advice = "No move can win now." if odds.exact else "No move won in any sampled game."
        basis = _basis(odds) if is_final else "This is a first look: the coach is still thinking."
        text = f"{advice} {basis} {_caveat([odds])}".strip()
        return {"chances": chances, "exact": odds.exact, "final": is_final, "text": text}

    def review(self, played: Played) -> dict[str, Any]:
        """It names no better move. Skill and luck wait for final figures, from a strong player."""
        line, variant = played.line, played.variant
        positions = [*line.before, line.now]
        odds = [known for each in positions if (known := self.advice(each, variant))]
        sure = sum(self.is_sure(each, variant) for each in positions)
        is_final, is_exact = sure == len(positions), all(each.exact for each in odds)
        caveat = _caveat(odds)
        waiting = f"Not final: the coach has settled {sure} of {len(positions)} positions."
        found = {"final": is_final, "notes": [] if is_final else [waiting]}
        if len(odds) < len(positions):
            return found
        steps = list(with_odds(steps_of(line.before, line.moves), odds))
        split = skill_and_luck(steps, float(played.is_won) if played.is_finished else None)
        assert split
        start, skill, result = (
            round(100 * x, is_exact + 0) for x in (split.start, split.skill, split.result)
        )
        luck = round(result - start - skill, 1)
        account = {
            "Your chance at the start": _percent(split.start, odds[0].exact),
            "Skill: what your moves gave up": f"{skill:+zg} points" if is_final else "…",
            "Luck: what the cards brought": f"{luck:+zg} points" if is_final else "…",
            "Result" if played.is_finished else "Chance where you stopped": f"{result:g}%",
        }
        turns = line.turns()
        regrets = {
            number: regret
            for number, turn in enumerate(turns, start=1)
            if (regret := self.regret(positions[turn[0]], [line.moves[x] for x in turn], variant))
            and regret.chance
        }
        worst = sorted(regrets, key=lambda number: -regrets[number].chance)[:_WORST]
        ends = (steps[turn[-1]] for turn in turns)
        return found | {
            "basis": "a weak player's" if caveat else "exact" if is_exact else "estimated",
            "chances": [split.start, *((x.win_probability or 0) + (x.luck or 0) for x in ends)],
            "account": [] if caveat else list(account.items()),
            "caveat": caveat and f"Skill and luck cannot be told apart here. {caveat}",
            "worst": [{"step": x, "text": f"Move {x} gave up {regrets[x]}"} for x in worst],
        }


def choices(start: Position, moves: Sequence[int], variant: Variant) -> list[tuple[Position, int]]:
    """Those of some moves that were not forced, each with where it was made."""
    made = zip(line_of(start, moves, variant), moves, strict=False)
    return [(at, move) for at, move in made if len(at.legal_moves(variant)) > 1]


def _percent(chance: float, is_exact: bool) -> str:
    if not is_exact:
        return f"~{chance:.0%}"
    return "<0.1%" if 0 < chance < 0.001 else f"{chance:.1%}".replace(".0%", "%")


def _basis(odds: Odds) -> str:
    if odds.exact:
        return "These chances of a win are exact, for the best play from what you can see."
    _, low, high = odds.intervals[next(iter(odds.moves))]
    ceiling = f" The best play wins at most {odds.at_most:.0%}." if odds.at_most else ""
    return (
        f"That is how often {odds.played_by} won from there, in {odds.samples:,} tries "
        f"(95% interval {100 * low:.1f} to {high:.1%}).{ceiling}"
    )


def _caveat(figures: Sequence[Odds]) -> str:
    """What must be said if any are only a weak player's, with the commands that mend that."""
    weak = [each.caveat for each in figures if each.is_weak]
    return f"{weak[0]} (then give its file to `golfsim play --weights`)." if weak else ""
