"""A player that goes by a network: the one that ships for the game, or one that a user trained."""

import math
import os
from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import cache
from pathlib import Path
from typing import Any, Self

from golfsim.common.errors import InputError
from golfsim.common.notices import log_warning
from golfsim.common.text import shell_words
from golfsim.engines.python_engine import Steps
from golfsim.engines.view import View
from golfsim.game.cards import UNKNOWN
from golfsim.game.definitions import game_spec
from golfsim.game.games import GAMES, Game
from golfsim.game.position import Position
from golfsim.game.rule_tables import is_large
from golfsim.game.rules import DRAW, Variant
from golfsim.game.scoring import WIN, Objective, as_objective
from golfsim.players.built_in.perfect import perfect
from golfsim.players.fair import FairPlayer
from golfsim.players.learned.network import (
    Network,
    Trained,
    network_of,
    outputs_for,
    said_of,
    shipped,
)
from golfsim.players.player import Engine
from golfsim.players.plugins.function import format_parameters

_SLOWDOWN = 10
_say_once = cache(log_warning)


@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class Learned(FairPlayer):
    """A planner whose function takes, after the view, a `Network` and some room to work in."""

    given = 3

    room: Callable[..., Any]  # From the variant and the parameters.
    games_a_second: Callable[..., float]  # From the parameters.
    stops: Callable[..., Any]  # From the function's arguments, the runs and what each is worth.
    trained: Trained | None = None
    objective: Objective = WIN  # It reaches the function in the network.

    def using(self, trained: Trained) -> Self:
        """With a user's weights, which it is named for and keeps with its results."""
        return replace(self, trained=trained, objective=trained.objective, label=None)

    def using_file(self, path: Path) -> Self:
        return self.using(Trained.read(path))

    def _with(self, parameters: dict[str, Any]) -> Self:
        objective = as_objective(parameters.get("objective", self.objective))
        return replace(super()._with(parameters), objective=objective)

    @property
    def parameters(self) -> dict[str, Any]:
        return super().parameters | {"objective": self.objective.name}

    @property
    def name(self) -> str:
        part, mark = self.parts[0], f"-{self.trained.sha256[:8]}" if self.trained else ""
        values = format_parameters(part.changed | said_of(self.objective))
        return self.label or f"{part.bare_name}{mark}{values}"

    @property
    def identity(self) -> str:
        own = f"{self.trained.sha256[:16]}-" if self.trained else ""
        values = format_parameters(super().parameters | said_of(self.objective))
        return f"{own}{self.code_identities[0]}{values}"

    def _unlabelled_spec(self) -> tuple[str, dict[str, str]]:
        text, values, files = self.parts[0].bare_name, self.parts[0].changed, {}
        if self.objective is not (self.trained.objective if self.trained else WIN):
            values = values | {"objective": self.objective.name}
        if self.trained:
            file = f"{self.trained.sha256[:8]}.json"
            text, files = f"{file}:{text}", {file: self.trained.text}
        return text + format_parameters(values), files

    def speed_in(self, variant: Variant) -> float:
        if self._plays_perfectly(variant.game):
            return perfect.speed_in(variant)
        speed = self.games_a_second(**self.parts[0].parameters)
        return speed / _SLOWDOWN if is_large(variant.game) or variant.game.pairs else speed

    def plays(self, variant: Variant) -> bool:
        """Whether it has weights for a variant, or needs none."""
        if self.trained:
            is_alike = outputs_for(self.trained.objective) == outputs_for(self.objective)
            learned = self.trained.variant
            return is_alike and (learned.game, learned.rules) == (variant.game, variant.rules)
        return self._plays_perfectly(variant.game) or shipped(variant, self.objective) is not None

    def check(self, variant: Variant) -> None:
        if self.plays(variant):
            return
        game, known = variant.game, [self.trained.variant.game] if self.trained else GAMES.values()
        for own in known:
            is_resized = own.stock != game.stock and own.name == game.name
            if is_resized and self.plays(variant.in_game(own)):
                raise InputError(
                    f"The player {self.name!r} learned {own} with a stock of {own.stock}, not "
                    f"{game.stock}, and weights serve one size of stock. Keep to {own.stock}, or "
                    "name a player that needs no weights, such as tallest."
                )
        asked = f"{game} under {variant.rules} rules"
        if not self.trained:
            raise InputError(
                f"The player {self.name!r} has not learned {asked}. "
                f"{how_to_train(variant, self.objective)}"
            )
        learned = self.trained.variant
        other = "another version of " * (learned.game.name == game.name and learned.game != game)
        raise InputError(
            f"The player {self.name!r} learned {other}{learned.game} under {learned.rules} rules, "
            f"not {asked}. Weights serve one game, end rule and size of stock. "
            f"{how_to_train(variant, self.objective)}"
        )

    def engine(self, variant: Variant) -> Engine:
        engine = super().engine(variant)
        if self.trained and self.trained.objective is not self.objective:
            _say_once(
                f"{self.name} plays for {self.objective.aim}, but its weights learned to play for "
                f"{self.trained.objective.aim}. {how_to_train(variant, self.objective)}"
            )
        return engine

    def network(self, variant: Variant) -> Network:
        self.check(variant)
        trained = self.trained or shipped(variant, self.objective)
        assert trained, "a game with nothing hidden has no network"
        return network_of(trained.weights, variant, self.objective)

    def arguments(self, variant: Variant) -> tuple[Any, ...]:
        room = self.room(variant, **self.parts[0].parameters)
        return self.network(variant), room, *self.values[0]

    def steps(self, position: Position, variant: Variant, key: int = 0, where: str = "") -> Steps:
        steps = perfect.steps if self._plays_perfectly(variant.game) else super().steps
        return steps(position, variant, key, where)

    def scores(self, view: View) -> dict[int, Any]:
        """What it expects each move to be worth, by its objective's `Payoff`."""
        variant = view.packed_tables.variant
        if self._plays_perfectly(variant.game) or view._is_open():
            return {}
        arguments = self.arguments(variant)
        scores = {p: self.stops(view.after(p), *arguments)[1].max() for p in view.plays()}
        if view.can_draw():  # With no foundation, the only stop is here.
            scores[DRAW] = self.stops(view._replace(foundation=UNKNOWN), *arguments)[1][0]
        return {move: score for move, score in scores.items() if math.isfinite(score)}

    def _recorder(self, variant: Variant) -> Any:
        return None if self._plays_perfectly(variant.game) else super()._recorder(variant)

    def _plays_perfectly(self, game: Game) -> bool:
        return game.hides_nothing


def how_to_train(variant: Variant, objective: Objective = WIN) -> str:
    """A sentence that ends in the command.

    >>> how_to_train(Variant("wrap"))
    'Train a player, in about five minutes, with: golfsim train --game golf --rules wrap'
    """
    game, where = game_spec(variant.game), ""
    if game != variant.game.name:  # It came from a file, and does not know which.
        files = (game, f"{variant.game.name}.json")
        game = next(filter(os.path.isfile, files), "FILE")
        where = f" from the game's FILE (stock = {variant.game.stock})" * (game == "FILE")
    aim = () if objective is WIN else ("--objective", objective.name)
    command = shell_words("golfsim", "train", "--game", game, "--rules", variant.rules, *aim)
    return f"Train a player{where}, in about five minutes, with: {command}"
