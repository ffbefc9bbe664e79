"""Learn a player for a game by self-play, then measure it on deals that it never saw."""

import hashlib
import io
import json
import math
import re
import time
from collections.abc import Mapping
from dataclasses import replace
from functools import partial
from itertools import chain, count
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from golfsim.common.errors import InputError
from golfsim.common.files import PathName, check_same, resuming, save, user_path
from golfsim.common.notices import showing_progress, showing_status
from golfsim.common.text import Count, parse_count, short_count
from golfsim.common.threads import Pool
from golfsim.game.definitions import GameSpec, definition_of
from golfsim.game.rules import Draws, Rules
from golfsim.game.scoring import WIN, Objective, as_objective, sole_measure
from golfsim.players.built_in.basic import caddie, tallest
from golfsim.players.built_in.expert import expert
from golfsim.players.learned.network import Trained, outputs_for
from golfsim.runner.request import Request, as_workers
from golfsim.runner.tasks import trial
from golfsim.studies.training.learner import FIRST_DEAL, PEAK_STEP, Learner
from golfsim.studies.training.result import Training, rough_amount

MAX_GAMES = 10**10
_DEFAULT_WORK = 3e8  # As `Learner` counts it: about five minutes of one core.
_CHECKPOINTS = 20
_TIME = re.compile(
    r"(\d{1,6}(?:\.\d*)?) ?(?:(s)(?:ec(?:ond)?s?)?|(m)in(?:ute)?s?|(h)(?:(?:ou)?rs?)?)"
)
_FRESH_DEALS = (1_000, 100_000)  # The least and the most. Training plays far more, and slowly.


class Budget(NamedTuple):
    """Training ends when it has used any of these."""

    games: float = math.inf
    seconds: float = math.inf
    work: float = math.inf

    def share(self, learner: Learner, seconds: float) -> float:
        return max(learner.games / self.games, seconds / self.seconds, learner.work / self.work)

    @property
    def watched(self) -> int:
        """How many deals each checkpoint plays, for the learning curve."""
        return int(max(min(self.games / 50, self.seconds * 20, 4_000), 100))


def train(
    game: GameSpec = None,
    rules: Rules = None,
    draw: Draws = None,
    *,
    objective: str | Objective = "win",
    scoring: str = "strokes",
    budget: Count | None = None,
    seed: int = 0,
    workers: int | None = None,
    out: PathName | None = None,
    progress: bool = False,
) -> Training:
    """Teach `expert` and `master` a game, by playing it against chance.

    They learn to win, or with `objective="strokes"` to leave few cards. `scoring` only counts the
    mean that is reported. `budget` is a number of games, or a time such as "90s" or "20min". The
    default is about five minutes' worth. Unless it is a time, a seed gives one result on any
    machine. Ctrl-C returns the best so far, and the same call resumes what is kept in `out`: a
    folder, or a .json file.

    >>> train("tripeaks", budget=200).games
    256
    """
    request = Request.of(game=game, rules=rules, draw=draw, seed=seed)
    deck, variant, limit = request.deck, request.variant, _budget(budget)
    aim, measure = as_objective(objective), sole_measure(objective, scoring)
    if variant.game.hides_nothing:
        raise InputError(
            f"{variant.game} hides no card, so there is nothing to learn: `expert` already plays "
            "it perfectly, with the solver."
        )
    asked = {
        "game": definition_of(variant.game),
        "end rule": variant.rules,
        "draw rule": variant.draw,
        "objective": aim.name,
        "budget": repr(limit),
        "seed": deck.seed,
    }
    learner, threads = Learner(variant, deck.seed, aim), partial(Pool, as_workers(workers))
    path = None if out is None else user_path(out)
    if path and path.suffix.lower() != ".json":
        path /= "weights.json"
    kept = Checkpoints(path, asked, learner)
    with showing_status("Compiling", progress):
        Learner(variant, deck.seed, aim).learn(0)
        expert.using(learner.trained()).engine(variant)

    def check(pool: Pool, seconds: float) -> None:
        trained, deals = learner.trained(), range(FIRST_DEAL // 2, FIRST_DEAL)[: limit.watched]
        (joint,) = trial(pool, deck, variant, [expert.using(trained)], deals)
        figures = (joint.mean(each).value for each in outputs_for(aim))
        kept.add(Checkpoint(learner.games, seconds, *figures), trained, is_last=done >= 1)

    seconds = kept.history[-1].seconds if kept.history else 0.0
    done = limit.share(learner, seconds)
    try:
        with threads() as pool, showing_progress(progress) as report:
            if not kept.history:
                check(pool, seconds)
            while done < 1:
                started, before = time.monotonic(), done
                learner.learn(PEAK_STEP * (1 - done), pool.map)
                seconds += time.monotonic() - started
                done = limit.share(learner, seconds)
                if int(done * _CHECKPOINTS) > int(before * _CHECKPOINTS):
                    check(pool, seconds)
                so_far = f"and {aim.verb} about {rough_amount(aim, kept.history[-1].mean(aim))}"
                report(min(done, 1), f"Learned from {short_count(learner.games)} games, {so_far}")
    except KeyboardInterrupt:
        if not kept.games:
            raise

    player, games = expert.using(kept.best), kept.games
    fresh = min(max(games // (2 if kept.is_finished else 20), _FRESH_DEALS[0]), _FRESH_DEALS[1])
    rivals = [each for each in (tallest, caddie) if each.plays(variant)]
    with threads() as pool, showing_status("Measuring on fresh deals", progress):
        own, *others = trial(pool, deck, variant, [player, *rivals], range(1, 1 + fresh))
    columns = ["games", "seconds", *(each.mean_column for each in outputs_for(aim))]
    training = Training(
        player=player,
        path=kept.path,
        variant=variant,
        seed=deck.seed,
        games=games,
        finished=kept.is_finished,
        relapsed=kept.is_finished and kept.best != learner.trained(),
        objective=aim,
        measure=measure,
        deals=own.deals,
        win_rate=own.win_rate(),
        mean_strokes=own.mean_strokes(),
        own=own,
        paired={rival.name: each for rival, each in zip(rivals, others, strict=True)},
        history=pd.DataFrame(kept.history, columns=columns).assign(deals=limit.watched),
    )
    return replace(training, picture=kept.draw(training))


def _budget(budget: Count | None) -> Budget:
    if budget is None:
        return Budget(work=_DEFAULT_WORK)
    if (found := _TIME.fullmatch(str(budget).strip().lower())) and float(found[1]):
        return Budget(seconds=float(found[1]) * (1 if found[2] else 60 if found[3] else 3600))
    if found := re.fullmatch(r"([\d.]+) ?m", str(budget).strip()):
        raise InputError(
            f"Is a budget of {budget} minutes, or millions of games? Write {found[1]}min for the "
            f"time, or {found[1]}M for the games."
        )
    try:
        return Budget(games=parse_count(budget, "budget", MAX_GAMES))
    except InputError as error:
        raise InputError(f"{error} Or give a time, like 90s or 20min.") from None


class Checkpoint(NamedTuple):
    games: int
    seconds: float
    chance: float  # The means of what the network forecasts: see `outputs_for`.
    cost: float

    def mean(self, objective: Objective) -> float:
        return self.chance if objective.is_chance else self.cost

    def merit(self, objective: Objective) -> tuple[float, float]:
        """More is better. Where wins are too rare to tell, strokes do."""
        return objective.sign * self.mean(objective), -self.cost


class Checkpoints:
    """With a `path` for the weights, it keeps the rest beside them, and resumes the learner.

    It remembers the hash of each file that it writes, and replaces no file that has another.
    """

    def __init__(self, path: Path | None, asked: Mapping[str, Any], learner: Learner) -> None:
        self.path, self._asked, self._learner = path, asked, learner
        self.history: list[Checkpoint] = []
        self.best, self.is_finished = learner.trained(), False
        self._written: set[str] = set()
        if path:
            self._state = path.with_suffix(".training.npz")
            if self._state.exists():
                self._resume()
            self._require_own(path)
            self._save(path)  # So that a place that cannot be written is found at once.

    @property
    def games(self) -> int:
        return self.history[-1].games if self.history else 0

    def add(self, checkpoint: Checkpoint, trained: Trained, is_last: bool) -> None:
        """The last weights had the finest steps, so whatever luck a check has, they need only
        match the first. A short training may not: the network gets worse before it gets better.
        """
        aim, rivals = trained.objective, self.history[:1] if is_last else self.history
        if all(checkpoint.merit(aim) >= each.merit(aim) for each in rivals):
            self.best = trained
        self.history.append(checkpoint)
        self.is_finished = is_last
        if self.path:
            self._save(self.path)

    def draw(self, training: Training) -> Path | None:
        """Save the learning curve beside the weights, under the first name that is no other's."""
        if not self.path:
            return None
        marks = chain([""], (f"-{number}" for number in count(2)))
        names = (self.path.with_name(f"{self.path.stem}{mark}.png") for mark in marks)
        picture = training.save_plot(next(filter(self._may_replace, names)))
        self._written.add(_hash(picture.read_bytes()))
        self._save(self.path)
        return picture

    def _may_replace(self, path: Path) -> bool:
        try:
            return not path.exists() or _hash(path.read_bytes()) in self._written
        except OSError:  # It may be a folder.
            return False

    def _require_own(self, path: Path) -> None:
        if not self._may_replace(path):
            raise InputError(
                f"{path} exists, and this training did not write it, so it was left alone. Move "
                "it away and give the same command, or give --out a new place."
            )

    def _save(self, path: Path) -> None:
        """The state goes first: the weights can be written again from it."""
        learner, text = self._learner, self.best.text.encode()
        self._written.add(_hash(text))
        about = [self._asked, self.history, self.is_finished, learner.batches, learner.work]
        header = np.array(json.dumps(about + sorted(self._written)))
        best = np.frombuffer(self.best.data, np.uint8)
        np.savez(data := io.BytesIO(), header, best, *learner.state)
        save(self._state, data.getvalue())
        if self.games:
            self._require_own(path)
            save(path, text)

    def _resume(self) -> None:
        learner, state = self._learner, self._state
        with resuming(state), np.load(state, allow_pickle=False) as file:
            if file.zip.testzip():
                raise ValueError("a checksum is wrong")
            about, best, *arrays = file.values()
            asked, history, self.is_finished, batches, work, *written = json.loads(about.item())
            # Release 2.0 had no choice of objective.
            check_same(state, "training", self._asked, {"objective": WIN.name} | asked)
            for own, stored in zip(learner.state, arrays, strict=True):
                own[...] = stored.reshape(own.shape)
        self.history = [Checkpoint(*each) for each in history]
        self.best = Trained(learner.variant, best.tobytes(), learner.objective)
        self._written = {*written, _hash(self.best.text.encode())}
        learner.batches, learner.work = batches, work


def _hash(data: bytes) -> str:
    return hashlib.sha256(data).hexdigest()
