"""What every player offers to the runner, whatever lies behind it."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import Any, Literal, Self

import numpy as np

from golfsim.common.errors import InputError, unknown_name
from golfsim.engines.python_engine import NO_MOVE, Moves, PythonEngine, Steps
from golfsim.game.deals.block import Block
from golfsim.game.position import Position, line_of
from golfsim.game.rules import Variant
from golfsim.game.scoring import WIN, Kind, Objective
from golfsim.players.spec import PlayerSpec


@dataclass(frozen=True)
class Engine:
    """A player made ready for one variant. Any number of threads may call `play` at once.

    `play(block)` returns a named tuple of arrays with an entry for each deal, named for the columns
    they are stored in: `Outcomes` for the `games` table.
    """

    play: Callable[..., Any]
    path: Literal["vector", "scalar", "batch", "python", "exact"]
    reason: str = ""  # Why no faster path would do.
    key: str = ""  # Names any kernel of a fair player, whatever the values of its parameters.


class Player(ABC):
    """A way to play Golf. Players are immutable, and pickle without their machine code."""

    clairvoyant = False
    kind = Kind.GAMES
    speed = 1e4  # For a player that is about as fast in every game.

    @property
    @abstractmethod
    def name(self) -> str:
        """The label in results, with any parameters that differ from their defaults."""

    @property
    @abstractmethod
    def identity(self) -> str:
        """Equal for two players only if they play alike. Results pool by this, never by name."""

    @property
    def description(self) -> str:
        return type(self).__doc__ or ""

    @property
    def parameters(self) -> Mapping[str, Any]:
        return {}

    @property
    def uses_luck(self) -> bool:
        """Whether it may play one deal in several ways."""
        return False

    def speed_in(self, variant: Variant) -> float:
        """Roughly the games a second on one core: an order of magnitude, to size work by."""
        return self.speed

    def memory_in(self, variant: Variant) -> int:
        """Bytes that one worker may need, where that is enough to limit the number of workers."""
        return 0

    @abstractmethod
    def engine(self, variant: Variant) -> Engine:
        """Compile, or find compiled, the code that plays blocks of deals."""

    @abstractmethod
    def moves(self, position: Position, variant: Variant, key: int = 0) -> list[int]:
        """The moves of one whole game. `key` is that of the player's random stream."""

    def steps(self, position: Position, variant: Variant, key: int = 0, where: str = "") -> Steps:
        """The same, each with the position after it. `where` names the game in errors."""
        moves = self.moves(position, variant, key)
        return zip(moves, line_of(position, moves, variant)[1:], strict=True)

    def recorded_moves(self, variant: Variant, block: Block, opening: Moves | None = None) -> Moves:
        """The moves of each game of a block, in rows as wide as the longest game could be.

        Any `opening`, of the same shape, holds moves to make before the player takes over.
        """
        self.check(variant)
        record = np.full((block.count, block.game.most_moves), NO_MOVE, "i1")
        if opening is not None:
            record[:] = opening
        (self._recorder(variant) or PythonEngine(self.steps, variant).play)(block, record)
        return record

    def _recorder(self, variant: Variant) -> Callable[[Block, Moves], Any] | None:
        """Any faster way than plain Python to play a block from and into a record."""
        return None

    def for_objective(self, objective: Objective) -> "Player":
        """The same player, playing for an objective if it can be told one and has not been."""
        can_be_told = self.parameters.get("objective") == WIN.name
        return self(objective=objective.name) if can_be_told and objective is not WIN else self

    def pin(self) -> Self:
        """This player with its code hashed once and for all, for any of its values.

        A user's code is otherwise hashed at every use, as a notebook may have changed a global.
        """
        return self

    def refresh(self) -> None:  # noqa: B027
        """Forget what this process has learnt of the player, whom an unseen edit may have changed.

        The next `engine` is made from the player as it is then, and checked against it.
        """

    def check(self, variant: Variant) -> None:  # noqa: B027
        """Raise `InputError` if this player makes no sense under a variant."""

    def plays(self, variant: Variant) -> bool:
        """Whether `check` passes."""
        try:
            self.check(variant)
        except InputError:
            return False
        return True

    def spec(self) -> tuple[str, dict[str, str]]:
        """The text that loads this player again, and the source files it needs, by bare name."""
        return self.name, {}

    def makeup(self) -> list[Any]:
        """What it adds to the identity of a plug-in that holds it: nothing of how it is kept."""
        return [self.name, self.identity]

    @property
    def is_plugin(self) -> bool:
        """Whether it runs a user's code, which may depend on more than its identity says."""
        return PlayerSpec.parse(self.spec()[0]).has_plugin

    def __call__(self, *unnamed: Any, **parameters: Any) -> Self:
        """This player with other parameters: `careless(miss=0.05)`."""
        if unnamed:
            example = "".join(f", like {name}=..." for name in list(self.parameters)[:1])
            raise InputError(
                f"Calling the player {self.name!r} only sets its parameters, by name{example}; it "
                f"takes no {type(unnamed[0]).__name__}. To see it play, use "
                "player.moves(position, variant). To call its function yourself, keep one that "
                "has no decorator."
            )
        for name in parameters.keys() - self.parameters.keys():
            if self.parameters:
                raise unknown_name(f"parameter of {self.name}", name, self.parameters)
            raise InputError(f"The player {self.name!r} takes no parameters; leave {name!r} out.")
        return self._with(parameters) if parameters else self

    def _with(self, parameters: dict[str, Any]) -> Self:
        """For a player that has parameters: with other values of some."""
        raise NotImplementedError

    def __repr__(self) -> str:
        return f"<{type(self).__name__} {self.name}>"
