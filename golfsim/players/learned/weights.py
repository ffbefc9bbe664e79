"""The network's weights, and the file that holds them: JSON, which is data and never code."""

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
from golfsim.game.cards import RANKS
from golfsim.game.definitions import definition_of, game_of
from golfsim.game.games import GAMES
from golfsim.game.rules import Variant
from golfsim.players.learned.features import CHANNELS, features_of, stages_of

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


@dataclass(frozen=True)
class Trained:
    """Weights for one game and end rule. Under the other draw rule they play a little worse."""

    variant: Variant
    data: bytes

    @classmethod
    def of(cls, variant: Variant, weights: Weights) -> Self:
        arrays = zip(weights, _TYPES, strict=True)
        return cls(variant, b"".join(array.astype(kind).tobytes() for array, kind in arrays))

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
        about = json.dumps([game, self.variant.draw], sort_keys=True)
        return hashlib.sha256(about.encode() + self.data).hexdigest()

    def serves(self, variant: Variant) -> bool:
        return (variant.game, variant.rules) == (self.variant.game, self.variant.rules)

    @property
    def text(self) -> str:
        fields = {
            "format": _FORMAT,
            "game": definition_of(self.variant.game),
            "rules": self.variant.rules,
            "draw": self.variant.draw,
            "sha256": self.sha256,
            "weights": base64.b64encode(self.data).decode(),
        }
        lines = (f"{json.dumps(name)}: {json.dumps(value)}" for name, value in fields.items())
        return "{\n" + ",\n".join(lines) + "\n}\n"

    @classmethod
    def read(cls, path: Path) -> Self:
        text = read_text(path, "weights file", _MAX_BYTES)
        try:
            fields = json.loads(text)
            if fields["format"] != _FORMAT:
                raise ValueError
            variant = Variant(fields["rules"], fields["draw"], game_of(fields["game"]))
            trained = cls(variant, base64.b64decode(fields["weights"]))
            if trained.sha256 != fields["sha256"] or cls.of(variant, trained.weights) != trained:
                raise ValueError
        except (ValueError, LookupError, TypeError, AttributeError, RecursionError, InputError):
            raise InputError(
                f"{path} is not a whole weights file from `golfsim train`: it is damaged, or "
                "something else. Copy it again, or train again."
            ) from None
        return trained


def shipped_path(variant: Variant) -> Path:
    name = next((name for name, game in GAMES.items() if game == variant.game), "")
    return SHIPPED / f"{name}.{variant.rules}.{variant.draw}.json"


@cache
def shipped(variant: Variant) -> Trained | None:
    """The weights that come with golfsim, if it has any for a game and end rule."""
    paths = map(shipped_path, (variant, Variant(variant.rules, "any", variant.game)))
    return next((Trained.read(path) for path in paths if path.exists()), None)
