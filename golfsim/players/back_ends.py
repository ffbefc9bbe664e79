"""The ways to play a fair player's games, and the choice of the fastest that plays them rightly.

A player lists its back ends, fastest first. Each either prepares to play, or says why it cannot.
A kernel is trusted with a user's function only after it has played some sample deals just as plain
Python does. A run makes that trial once for the code, and not for each value of its parameters.
"""

import math
import random
import sys
import threading
import time
from collections.abc import Callable, Hashable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import astuple, replace
from functools import partial
from itertools import islice, starmap
from typing import TYPE_CHECKING, Any, NamedTuple

import numba
import numpy as np

from golfsim.common.errors import InputError, PlayerError
from golfsim.compiler.cache import code_digest, read_note, short_digest, write_note
from golfsim.compiler.calls import leaves
from golfsim.compiler.dependencies import is_self_contained
from golfsim.compiler.exact.checked import Inexact
from golfsim.compiler.exact.unsupported import why_not_compiled, why_not_in_lanes
from golfsim.compiler.jit import compiled_once
from golfsim.compiler.numba_internals import check_numba
from golfsim.compiler.source import numba_line
from golfsim.compiler.tracer.lanes import LaneLoop
from golfsim.compiler.tracer.nodes import NotVectorisable
from golfsim.compiler.tracer.tracing import (
    MAX_WORK,
    UNLIMITED,
    Budget,
    Number,
    is_input,
    ranges_to_try,
    stand_in,
    trace,
)
from golfsim.engines.batch_engine import play_in_step
from golfsim.engines.lane_view import longest_stock, serves
from golfsim.engines.python_engine import Moves, PythonEngine
from golfsim.engines.run_choice import lane_scorer, run_engine, trace_scorer
from golfsim.engines.scalar_engine import ScalarEngine
from golfsim.engines.vector_engine import VectorEngine, trace_game
from golfsim.engines.viewing import opening_view
from golfsim.game.deals.block import Block, Outcomes
from golfsim.game.deals.decks import Deck
from golfsim.game.rules import Variant
from golfsim.game.scoring import Outcome
from golfsim.players.player import Engine
from golfsim.players.plugins.function import PlayerFunction

if TYPE_CHECKING:
    from golfsim.players.fair import FairPlayer

_SAMPLE_GAMES, _SAMPLE_SECONDS = 32, 0.3
_NEARBY_SAMPLES = 2  # With other values of the parameters. Each is a quarter of that size.
_findings_lock = threading.RLock()


class BackEnd(NamedTuple):
    """Except in lanes, its engine also takes a record of moves, to follow and then to add to."""

    prepare: Callable[["FairPlayer", Variant], Engine | str]  # Or the reason that it cannot.
    if_it_differs: str = "compiled, it plays differently"


class _SampleFails(Exception):
    """Plain Python cannot play the sample, so there is nothing to hold a kernel to."""


def fastest_engine(player: "FairPlayer", variant: Variant) -> Engine:
    """That of the first back end that can play, and passes its trial; or else plain Python's."""
    reason = ""
    try:
        for back_end in (*player.back_ends, _PYTHON):
            found = _verify(back_end, player, variant)
            if isinstance(found, Engine):
                return replace(found, reason=reason)
            reason = found
    except _SampleFails:  # The run itself will meet the fault, on one of its own deals.
        return replace(_in_python(player, variant), reason="it fails on a sample deal")
    raise _irreproducible(player, "plays")  # Plain Python differs from itself.


def recorder(player: "FairPlayer", variant: Variant) -> Callable[..., Outcomes] | None:
    """Any compiled way to play a block from and into the rows of a record."""
    with suppress(_SampleFails):
        if isinstance(found := _verify(player.back_ends[-1], player, variant), Engine):
            return found.play
    return None


def _remember(player: "FairPlayer", name: Hashable, build: Callable[[], Any]) -> Any:
    with _findings_lock:
        if name not in (findings := player.findings):
            findings[name] = build()
        return findings[name]


def _disk_key(player: "FairPlayer", *about: Any) -> str:
    """What to keep something on disk under. It names the player's code, and all that runs it."""
    ours = code_digest(type(player), *(part.function for part in player.parts if part.version))
    return short_digest(player.code_identities, ours, sys.version, np.__version__, *about)


def _unsupported_reason(player: "FairPlayer", why_not: Callable[[Any], str | None]) -> str:
    return next(filter(None, map(why_not, player.dependencies())), "")


# In lanes: the scores are traced, with the parameters as inputs.


def _in_lanes(player: "FairPlayer", variant: Variant) -> Engine | str:
    """An evaluator has a lane for the end of each run, and a heuristic one for each game."""
    if not serves(variant):
        return "lanes cannot play these rules"
    numbers = [
        Number(each, part.limits.get(name, UNLIMITED))
        for part in player.parts
        for name, value in part.parameters.items()
        for each in leaves(value)
    ]
    budget, game = Budget(), longest_stock(variant.game)
    # For a heuristic, the rules are inputs too.
    traced_as = variant.in_game(game) if player.scores_runs else Variant(game=game)
    for ranges in ranges_to_try(numbers):
        build = partial(_trace, player, traced_as, ranges, budget)
        if isinstance(loop := _remember(player, (traced_as, ranges), build), str):
            continue
        if player.scores_runs:
            play = _playing(run_engine(lane_scorer(loop), variant), player, variant)
            return Engine(play, "vector", key=loop.digest)
        inputs = [x.value for x, ends in zip(numbers, ranges, strict=True) if is_input(ends)]
        python = PythonEngine(player.steps, variant)
        return Engine(VectorEngine(loop, python, inputs).play, "vector", key=loop.digest)
    return str(loop)


def _trace(player: "FairPlayer", variant: Variant, ranges: Any, budget: Budget) -> LaneLoop | str:
    key = _disk_key(player, astuple(variant), ranges)
    if reason := _unsupported_reason(player, why_not_in_lanes) or read_note(key):
        return reason
    parameters = list(starmap(stand_in, enumerate(ranges)))
    supply = iter(parameters)
    scores = [_traced_score(part, supply) for part in player.parts]
    tracer = trace_scorer if player.scores_runs else trace_game
    with _keeping_no_state(player):
        try:
            return budget.attempt(partial(tracer, variant, scores, parameters))
        except NotVectorisable as error:
            reason = str(error)
    # A quick failure is not kept, as it may be a passing one, such as a missing file.
    if budget.work > MAX_WORK / 10 and not player.built_in:
        write_note(key, reason)
    return reason


def _traced_score(part: PlayerFunction, supply: Iterator[Any]) -> Callable[[Any], Any]:
    """Its arguments have the shape of the function's own, and are the supply's next numbers."""
    arguments = [
        tuple(islice(supply, len(each))) if isinstance(each, tuple) else next(supply)
        for each in part.arguments
    ]
    return lambda seen: trace(part.function, seen, *arguments)


# One game at a time: numba compiles the functions.


def _one_by_one(player: "FairPlayer", variant: Variant) -> Engine | str:
    if isinstance(engine := scalar_engine(player, variant), str):
        return engine
    return Engine(_playing(engine, player, variant), "scalar", key=str(_types(player.values)))


def _playing(engine: ScalarEngine, player: "FairPlayer", variant: Variant) -> Callable[..., Any]:
    def play(block: Block, record: Moves | None = None) -> Outcomes:
        python = PythonEngine(player.steps, variant)
        return engine.play(python, player.arguments(variant), block, record)

    return play


def scalar_engine(player: "FairPlayer", variant: Variant) -> ScalarEngine | str:
    """The engine, or the reason that there is none. Games and values of one type share it."""
    signature = f"{numba.typeof(opening_view(variant))} {_types(player.values)}"

    def compile_with(cache_key: str | None) -> ScalarEngine | str:
        try:
            return player.compile(variant, cache_key)
        except Exception as error:  # numba fails on foreign code with many kinds of error.
            if player.built_in:
                raise
            if isinstance(error, Inexact):
                return str(error)
            return f"numba cannot compile it{numba_line(error)}"

    def build() -> Any:
        if reason := _unsupported_reason(player, why_not_compiled):
            return reason
        if not player.built_in:
            check_numba()
        if not all(map(is_self_contained, player.dependencies())):
            return compile_with(None)
        key = _disk_key(player, signature)
        return compiled_once(key, partial(compile_with, key))

    return _remember(player, signature, build)


def _types(value: Any) -> Any:
    return tuple(map(_types, value)) if isinstance(value, tuple) else type(value)


def _in_step(player: Any, variant: Variant) -> Engine:
    python = PythonEngine(player.steps, variant)
    return Engine(partial(play_in_step, python, player.batch_scores), "batch")


def _in_python(player: "FairPlayer", variant: Variant) -> Engine:
    return Engine(partial(player.play_in_python, variant), "python")


LANES = BackEnd(_in_lanes, "in lanes it plays differently")
SCALAR = BackEnd(_one_by_one)
BATCH = BackEnd(_in_step)
_PYTHON = BackEnd(_in_python)


# The trial.


def _verify(back_end: BackEnd, player: "FairPlayer", variant: Variant) -> Engine | str:
    found = back_end.prepare(player, variant)
    if isinstance(found, str) or player.built_in:
        return found

    def plays_as_python() -> bool:
        return all(
            np.array_equal(np.transpose(other.play(block)), outcomes)
            for each, block, outcomes in _samples(player, variant)
            if isinstance(other := back_end.prepare(each, variant), Engine)
            and other.key == found.key
        )

    any_stock = variant.in_game(longest_stock(variant.game))
    has_passed = _remember(player, (found.path, found.key, any_stock), plays_as_python)
    return found if has_passed else back_end.if_it_differs


Sample = tuple["FairPlayer", Block, list[Outcome]]


def _samples(player: "FairPlayer", variant: Variant) -> list[Sample]:
    """Games by plain Python, with the player's values and some others."""
    with _keeping_no_state(player):
        try:
            samples, chance = [_sample(player, variant, 1, 1)], random.Random(0)
        except PlayerError:
            raise _SampleFails from None
    has_time = samples[0][1].count > 1
    for index in range(1, 1 + _NEARBY_SAMPLES) if player.parameters and has_time else ():
        with suppress(InputError):  # Nobody asked for these values, so they may fail.
            parts = [each.with_parameters(_nearby_values(each, chance)) for each in player.parts]
            other = replace(player, parts=tuple(parts))
            samples.append(_sample(other, variant, 1 + index * _SAMPLE_GAMES, 1 / 4))
    return samples


def _sample(player: "FairPlayer", variant: Variant, first: int, share: float) -> Sample:
    """A share of a whole sample: as many of its deals as are started in time, and how they end."""
    deck, most = Deck(game=variant.game), int(share * _SAMPLE_GAMES)
    block, outcomes = deck.block(first, most), list[Outcome]()
    deadline = time.thread_time() + share * _SAMPLE_SECONDS
    while len(outcomes) < most and (not outcomes or time.thread_time() < deadline):
        outcomes.append(PythonEngine(player.steps, variant).outcome(block, len(outcomes)))
    return player, deck.block(first, len(outcomes)), outcomes


def _nearby_values(part: PlayerFunction, chance: random.Random) -> dict[str, Any]:
    """Other values of a function's parameters. Distant ones might take for ever, or never end."""

    def near(value: Any, low: float, high: float) -> Any:
        if isinstance(value, tuple):
            return tuple(near(each, low, high) for each in value)
        if isinstance(value, bool):
            return chance.random() < 0.5
        if isinstance(value, int):
            steps = (1,) if low == -math.inf else (-1, 1)
            return chance.choice([value + s for s in steps if low <= value + s <= high] or [value])
        moved = value * chance.uniform(0.5, 1.5) if value else chance.uniform(0, 1)
        return moved if low <= moved <= high else value

    return {
        name: near(value, *part.limits.get(name, UNLIMITED))
        for name, value in part.parameters.items()
    }


@contextmanager
def _keeping_no_state(player: "FairPlayer") -> Iterator[None]:
    before = [part.code_identity for part in player.parts]
    yield
    if [part.code_identity for part in player.parts] != before:
        raise _irreproducible(player, "changes a variable outside itself, so it may play")


def _irreproducible(player: "FairPlayer", plays: str) -> PlayerError:
    return PlayerError(
        f"The player {player.name!r} {plays} the same deal differently each time, and its "
        "results could not be reproduced. Keep no state (functools.cache is fine), and take "
        "chance from its random() method."
    )
