"""The learned evaluation of a position in which a card is about to be drawn, or turned up.

A position is a list of terms, each a row of weights (see `features`). Their sum is the first
layer's input, 64 units for each rank. Those are rectified and pooled over the ranks, and a small
hidden layer gives the log odds of a win and the strokes to expect (see `outputs_for`).

Few terms differ between two stops: playing a 5 from column 3 changes that column's term and the
count of Fives. So `forecast` takes two rows from the last sum and adds two, whatever the layout.
The first layer is in whole numbers, so this never drifts. The rest is plain floating point in a
fixed order, which every CPU rounds alike.

Counts of ranks are packed as in a `View`: bits 4r to 4r + 3 count rank r.
"""

import base64
import hashlib
import json
import math
from dataclasses import dataclass
from functools import cache, cached_property
from pathlib import Path
from typing import Any, NamedTuple, Self

import numpy as np
from numpy.typing import NDArray

from golfsim.common.errors import InputError
from golfsim.common.files import read_text
from golfsim.compiler.jit import inlined, subroutine
from golfsim.compiler.nibbles import entry
from golfsim.compiler.vector import aligned_array, convert, lane, load, splat, store
from golfsim.engines.view import View
from golfsim.game.cards import ACE, KING, RANKS
from golfsim.game.definitions import definition_of, game_of
from golfsim.game.games import GAMES, Game
from golfsim.game.rules import Variant, neighbour
from golfsim.game.scoring import OBJECTIVES, STROKES, TIE_BREAK, WIN, Objective
from golfsim.players.learned.features import (
    CHANNELS,
    HEIGHTS,
    REACH,
    SPAN,
    UNITS,
    Features,
    column_parts,
    column_row,
    features_of,
    stage_of,
    stages_of,
    write_terms,
)

SHIPPED = Path(__file__).with_name("shipped")
HIDDEN = 32

# The whole numbers that stand for 1.
FEATURE_ONE = 2**6
SUM_ONE = 2**10
WEIGHT_ONE = 2**13

_FORMAT = "golfsim weights 1"
_MAX_BYTES = 20 * 2**20
_TYPES = ("i1", "<i2", "<i2", "<i2", "<i2")


class Weights(NamedTuple):
    """The network's layers. As they are stored, `features` are 8-bit integers and the rest 16."""

    features: NDArray[Any]
    gates: NDArray[Any]
    hidden: NDArray[Any]
    biases: NDArray[Any]
    heads: NDArray[Any]


def shapes_of(variant: Variant) -> list[tuple[int, ...]]:
    first, stages = (features_of(variant).kinds, RANKS, CHANNELS), stages_of(variant)
    return [first, (RANKS, CHANNELS), (CHANNELS, HIDDEN), (stages, HIDDEN), (stages, 2, HIDDEN)]


def outputs_for(objective: Objective) -> tuple[Objective, Objective]:
    """What a network for an objective forecasts: a chance, and a cost. One is the objective."""
    return (objective, STROKES) if objective.is_chance else (WIN, objective)


@dataclass(frozen=True)
class Trained:
    """Weights for one game and end rule. Under the other draw rule they play a little worse."""

    variant: Variant
    data: bytes
    objective: Objective = WIN  # What it played for as it learned.

    @classmethod
    def of(cls, variant: Variant, weights: Weights, objective: Objective = WIN) -> Self:
        arrays = zip(weights, _TYPES, strict=True)
        data = b"".join(array.astype(kind).tobytes() for array, kind in arrays)
        return cls(variant, data, objective)

    @cached_property
    def weights(self) -> Weights:
        arrays, start = [], 0
        for shape, kind in zip(shapes_of(self.variant), _TYPES, strict=True):
            arrays.append(np.frombuffer(self.data, kind, math.prod(shape), start).reshape(shape))
            start += arrays[-1].nbytes
        return Weights(*arrays)

    @cached_property
    def sha256(self) -> str:
        game = definition_of(self.variant.game) | {"name": "", "rules": self.variant.rules}
        about = [game, self.variant.draw, *said_of(self.objective).values()]
        return hashlib.sha256(json.dumps(about, sort_keys=True).encode() + self.data).hexdigest()

    @property
    def text(self) -> str:
        fields = {
            "format": _FORMAT,
            "game": definition_of(self.variant.game),
            "rules": self.variant.rules,
            "draw": self.variant.draw,
            **said_of(self.objective),
            "sha256": self.sha256,
            "weights": base64.b64encode(self.data).decode(),
        }
        lines = (f"{json.dumps(name)}: {json.dumps(value)}" for name, value in fields.items())
        return "{\n" + ",\n".join(lines) + "\n}\n"

    @classmethod
    def read(cls, path: Path) -> Self:
        return cls.parse(read_text(path, "weights file", _MAX_BYTES), path)

    @classmethod
    def parse(cls, text: str, path: Path) -> Self:
        try:
            fields = json.loads(text)
            if fields["format"] != _FORMAT:
                raise ValueError
            variant = Variant(fields["rules"], fields["draw"], game_of(fields["game"]))
            objective = OBJECTIVES[fields.get("objective", WIN.name)]
            trained = cls(variant, base64.b64decode(fields["weights"]), objective)
            is_whole = cls.of(variant, trained.weights, objective) == trained
            if trained.sha256 != fields["sha256"] or not is_whole:
                raise ValueError
        except (ValueError, LookupError, TypeError, AttributeError, RecursionError, InputError):
            raise InputError(
                f"{path} is not a whole weights file from `golfsim train`: it is damaged, or "
                "something else. Copy it again, or train again."
            ) from None
        return trained


def said_of(objective: Objective) -> dict[str, str]:
    """What files and names say of an objective. Playing to win goes without saying."""
    return {} if objective is WIN else {"objective": objective.name}


def shipped_path(variant: Variant, objective: Objective = WIN) -> Path:
    name = next((name for name, game in GAMES.items() if game == variant.game), "")
    words = (name, variant.rules, variant.draw, *said_of(objective).values())
    return SHIPPED / f"{'.'.join(words)}.json"


@cache
def shipped(variant: Variant, objective: Objective = WIN) -> Trained | None:
    """The weights that come with golfsim, if it has any for a game, end rule and objective."""
    variants = (variant, Variant(variant.rules, "any", variant.game))
    paths = (shipped_path(each, objective) for each in variants)
    return next((Trained.parse(x.read_text("utf-8"), x) for x in paths if x.exists()), None)


POOL_SCALE = 1 / 4
LEAK = 1 / 8
STROKES_SCALE = 4.0
_POOL_STEP = POOL_SCALE * 2**16 / (SUM_ONE * WEIGHT_ONE)
TERMS, _NEW_TERMS, REMOVED, ADDED = range(4)


class Payoff(NamedTuple):
    """An objective as kernels take it: what an ending, or a forecast, is worth. More is better."""

    endings: NDArray[np.float64]  # By the cards left. The first is the most.
    chance: float  # A forecast is worth its chance times this,
    cost: float  # less its cost times this.
    doubt: float  # The scale of the network's errors where the chance is no matter.
    ranks_losses: bool  # If not, the solver may stop looking once it knows that there is no win.


def payoff_of(objective: Objective, game: Game, tie_break: float = TIE_BREAK) -> Payoff:
    """
    >>> payoff_of(WIN, GAMES["golf"], 1 / 8).endings[:3].tolist()
    [1.0, -0.125, -0.25]
    """
    by_chance, by_cost, doubt = (1.0, tie_break, 0.008) if objective.is_chance else (0.0, 1.0, 1.0)
    chance, cost = (each.value(np.arange(game.most_strokes + 1)) for each in outputs_for(objective))
    endings = by_chance * chance - by_cost * cost
    return Payoff(endings, by_chance, by_cost, doubt, ranks_losses=objective is not WIN)


class Network(NamedTuple):
    """For one thread. What is left in the working arrays never changes a result."""

    features: Features
    weights: Weights  # Flat, with the features at every distance of `SPAN`, then the columns' sums.
    payoff: Payoff
    takes_up: int  # Entry f is 15 if the rank above f plays on it. Both are 0 if that says little.
    takes_down: int
    deal: NDArray[np.int64]  # How many deals it has been set for, and the cards of the last.
    rows: NDArray[np.int32]  # The terms that `sums` is made of, and how they last changed.
    parts: NDArray[np.int32]  # Room for `column_parts`,
    ranks: NDArray[np.uint8]  # and for `write_terms`.
    sums: NDArray[np.int16]  # The first layer's input, and
    layers: NDArray[np.float32]  # the pooled and hidden layers, for the latest position.


def network_of(weights: Weights, variant: Variant, objective: Objective = WIN) -> Network:
    features, game = features_of(variant), variant.game
    nothing = features.kinds * SPAN * CHANNELS
    columns = 1 if game.layout.overlaps or game.layout.face_down else game.layout.places
    table = aligned_array(nothing + columns * HEIGHTS * UNITS, np.int16)
    by_distance = table[:nothing].reshape(-1, SPAN, CHANNELS)
    by_distance[:, REACH:-REACH] = weights.features * np.int16(SUM_ONE // FEATURE_ONE)
    if features.wraps:
        by_distance[:, :REACH] = by_distance[:, RANKS : RANKS + REACH]
        by_distance[:, -REACH:] = by_distance[:, REACH : 2 * REACH]
    dense = (array / np.float32(WEIGHT_ONE) for array in weights[2:])
    is_plain = not (game.jokers or game.layout.face_down or game.pairs)
    ranks = game.ranks if is_plain and outputs_for(objective)[0] is WIN else range(0)
    up, down = (
        sum(15 << 4 * on for on in ranks if variant.fits(neighbour(on, step), on))
        for step in (1, -1)
    )
    return Network(
        features,
        Weights(table, *(aligned_array(x.size, x.dtype, x) for x in (weights.gates, *dense))),
        payoff_of(objective, game),
        up,
        down,
        deal=np.zeros(1 + game.layout.places, np.int64),
        rows=np.full((4, features.terms), nothing, np.int32),
        parts=np.zeros((columns * HEIGHTS**3, 2), np.int32),
        ranks=np.zeros(game.layout.places, np.uint8),
        sums=aligned_array(UNITS, np.int16),
        layers=aligned_array(CHANNELS + HIDDEN, np.float32),
    )


@inlined
def set_deal(network: Network, view: View) -> None:
    """Make the network ready for the positions of a view's deal."""
    is_set = True
    for word in range(len(view.packed_cards)):
        is_set &= network.deal[1 + word] == entry(view.packed_cards, word)
    if not is_set:
        _set_deal(network, view)


@subroutine
def _set_deal(network: Network, view: View) -> None:
    network.deal[0] += 1
    for word in range(len(view.packed_cards)):
        network.deal[1 + word] = entry(view.packed_cards, word)
    table, parts, first = network.weights.features, network.parts, 0
    count = column_parts(network.features, view, parts)
    for stop in range(1, count + 1):
        if stop == count or parts[stop, 0] != parts[first, 0]:
            for unit in range(0, UNITS, CHANNELS):
                sums = splat(np.int16(0), CHANNELS)
                for part in range(first, stop):
                    sums += load(table, parts[part, 1] + unit, CHANNELS)
                store(table, parts[first, 0] + unit, sums)
            first = stop
    for term in range(network.features.terms):
        network.rows[TERMS, term] = column_row(network.features, 0, 0)
    for unit in range(0, UNITS, CHANNELS):
        store(network.sums, unit, splat(np.int16(0), CHANNELS))


@inlined
def _changes(network: Network, view: View, unseen: int) -> int:
    """List the terms that differ from the latest position's, and count them."""
    rows, changes = network.rows, 0
    write_terms(network.features, view, unseen, rows[_NEW_TERMS], network.ranks)
    for term in range(network.features.terms):
        old, new = rows[TERMS, term], rows[_NEW_TERMS, term]
        rows[TERMS, term], rows[REMOVED, changes], rows[ADDED, changes] = new, old, new
        changes += old != new
    return changes


@inlined
def can_be_matched(network: Network, view: View, unseen: int) -> bool:
    """False if there is no win, because the cards in sight cannot each have a card to go on.

    Ranks two apart compete for the rank between them, so go round the ranks in steps of two,
    spending the rank below first. Going on past the start sees most shortages that straddle it.
    """
    held, in_play = view.packed_in_columns, view.packed_in_columns + unseen
    if not network.takes_up:
        return True
    for_above, for_below = in_play & network.takes_up, in_play & network.takes_down
    spare, short = for_above >> 4 * KING & 15, False
    for step in range(RANKS + REACH):
        rank = 2 * step % RANKS + ACE
        above = rank % RANKS + ACE
        needed = max((held >> 4 * rank & 15) - spare, 0)
        short |= needed > for_below >> 4 * above & 15
        spare = max((for_above >> 4 * above & 15) - needed, 0)
    return not short


@inlined
def _logistic(logit: float) -> float:
    """With (1 + x/64)^64 for e^x, since libraries differ in the last bit of `exp`."""
    power = 1.0 + abs(logit) / 64
    for _ in range(6):
        power *= power
    return np.divide(1.0 if logit < 0 else power, 1.0 + power)


@inlined
def _head(layers: Any, heads: Any, start: int) -> float:
    """The dot product of the hidden layer and one output's weights."""
    parts = splat(np.float32(0), 4)
    for index in range(0, HIDDEN, 4):
        parts += load(layers, CHANNELS + index, 4) * load(heads, start + index, 4)
    return np.float64((lane(parts, 0) + lane(parts, 1)) + (lane(parts, 2) + lane(parts, 3)))


@inlined
def forecast(network: Network, view: View, unseen: int) -> tuple[float, float, int]:
    """The chance of a win, the strokes expected, and how many terms changed. See `set_deal`.

    `unseen` stands in for the view's `packed_unseen`.
    """
    weights, layers, rows = network.weights, network.layers, network.rows
    changes, stage = _changes(network, view, unseen), stage_of(network.features, view)
    pooled = splat(np.int16(0), CHANNELS)
    for unit in range(0, UNITS, CHANNELS):
        sums = load(network.sums, unit, CHANNELS)
        for change in range(changes):
            sums += load(weights.features, rows[ADDED, change] + unit, CHANNELS)
            sums -= load(weights.features, rows[REMOVED, change] + unit, CHANNELS)
        store(network.sums, unit, sums)
        gates = convert(load(weights.gates, unit, CHANNELS), np.int32)
        pooled += convert(convert(max(sums, 0), np.int32) * gates >> 16, np.int16)
    store(layers, 0, convert(pooled, np.float32) * _POOL_STEP)

    even, odd = load(weights.biases, stage * HIDDEN, HIDDEN), splat(np.float32(0), HIDDEN)
    for channel in range(0, CHANNELS, 2):  # Two sums, so that neither waits for the other.
        even += load(weights.hidden, channel * HIDDEN, HIDDEN) * layers[channel]
        odd += load(weights.hidden, (channel + 1) * HIDDEN, HIDDEN) * layers[channel + 1]
    store(layers, CHANNELS, max(even + odd, (even + odd) * LEAK))

    chance = _logistic(_head(layers, weights.heads, 2 * stage * HIDDEN))
    strokes = _head(layers, weights.heads, (2 * stage + 1) * HIDDEN) * STROKES_SCALE
    return chance * can_be_matched(network, view, unseen), strokes, changes
