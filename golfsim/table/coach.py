"""The coach's thinking, which is done in the background so that it never holds up play."""

import threading
from collections.abc import Callable, Hashable, Sequence
from functools import partial

from golfsim.common.errors import InputError
from golfsim.common.notices import log
from golfsim.common.threads import Interrupted
from golfsim.game.position import Position
from golfsim.game.rules import Variant
from golfsim.players.odds.estimates import strongest
from golfsim.players.odds.odds import Odds, odds_along
from golfsim.solver.golf_odds.payoffs import serves

Job = tuple[Hashable, Callable[[], object]]
"""What names some work, and the work."""

_FIRST_LOOK_SECONDS, _FEWEST_SAMPLES, _MOST_SAMPLES = 0.06, 60, 600  # For each move.
_MOST_KEPT = 5000


class Worker:
    """A thread that does the first job that is wanted and not yet tried."""

    def __init__(self) -> None:
        self.troubles: list[str] = []
        self._wanted: list[Job] = []
        self._tried: set[Hashable] = set()
        self._lock, self._is_running = threading.Lock(), False

    @property
    def is_busy(self) -> bool:
        return self._is_running

    def take_troubles(self) -> list[str]:
        troubles, self.troubles = self.troubles, []
        return troubles

    def want(self, jobs: Sequence[Job]) -> None:
        """These, in place of any that are waiting."""
        with self._lock:
            self._wanted = [job for job in jobs if job[0] not in self._tried]
            if self._wanted and not self._is_running:
                self._is_running = True
                threading.Thread(target=self._work, name="golfsim coach", daemon=True).start()

    def _work(self) -> None:
        while True:
            with self._lock:
                self._wanted = [job for job in self._wanted if job[0] not in self._tried]
                if not self._wanted:
                    self._is_running = False
                    return
                name, work = self._wanted[0]
            try:
                work()
            except (Exception, Interrupted) as error:
                if not isinstance(error, InputError | Interrupted):
                    log.exception("The coach failed.")
                self.troubles.append(str(error))
                self._tried.add(name)
            with self._lock:
                self._wanted = [job for job in self._wanted if job[0] != name]


class Coach:
    """A first look at a position takes a moment. A second is exact, or has many more samples."""

    def __init__(self) -> None:
        self.clerk = Worker()
        self.workers = Worker(), Worker(), self.clerk  # The first two each take one look.
        self._looks: tuple[dict[Hashable, Odds], dict[Hashable, Odds]] = ({}, {})
        self._is_closed = False

    @property
    def is_busy(self) -> bool:
        return any(each.is_busy for each in self.workers)

    def advice(self, seen: Position, variant: Variant) -> Odds | None:
        return self._looks[1].get((seen, variant)) or self._looks[0].get((seen, variant))

    def consider(self, line: Sequence[Position], variant: Variant, is_wanted: bool) -> None:
        """Think about some positions of one game, as seen. Only if it `is_wanted`, think hard."""
        if len(self._looks[0]) + len(self._looks[1]) > _MOST_KEPT:
            self._looks = ({}, {})
        rough = [[each] for each in line if not self.advice(each, variant)]
        unsure = [each for each in line if is_wanted and (each, variant) not in self._looks[1]]
        # Golf's exact odds of a whole line cost no more than those of its first position.
        is_whole = serves(variant) and unsure and unsure[0].is_known
        thorough = [unsure] if is_whole else [[each] for each in unsure]
        for look, lines in enumerate((rough, [] if rough else thorough)):
            jobs = [((*x, variant), partial(self._look, look, x, variant)) for x in lines[::-1]]
            self.workers[look].want(jobs)

    def close(self) -> None:
        self._is_closed = True
        for worker in self.workers:
            worker.want([])

    def _look(self, look: int, line: list[Position], variant: Variant) -> None:
        samples = None
        if look == 0 and line[0].unseen and not variant.game.hides_nothing:
            games = _FIRST_LOOK_SECONDS * strongest(variant, None).speed_in(variant)
            samples = int(min(max(games, _FEWEST_SAMPLES), _MOST_SAMPLES))
        found = odds_along(line, variant, samples=samples, progress=self._go_on)
        for seen, answer in zip(line, found, strict=True):
            self._looks[1 if samples is None else 0][seen, variant] = answer

    def _go_on(self, share: float) -> None:
        if self._is_closed:
            raise Interrupted
