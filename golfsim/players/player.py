"""What every player offers to the runner, whatever lies behind it."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import Any, Literal

from golfsim.deals.block import Block
from golfsim.errors import InputError
from golfsim.game.position import Position
from golfsim.game.rules import Variant
from golfsim.game.scoring import Kind


@dataclass(frozen=True)
class Engine:
    """A player made ready for one variant. Any number of threads may call `play` at once.

    `play` returns a named tuple of arrays with an entry for each deal, named for the columns
    they are stored in: `Outcomes` for the `games` table.
    """

    play: Callable[[Block], Any]
    path: Literal["vector", "scalar", "python", "exact"]
    reason: str = ""  # Why no faster path would do.


class Player(ABC):
    """A way to play Golf. Players are immutable, and pickle without their machine code."""

    clairvoyant = False
    kind = Kind.GAMES
    worker_memory = 0
    """Bytes that one worker may need, where that is enough to limit the number of workers."""

    @property
    @abstractmethod
    def name(self) -> str:
        """The label in results, with any parameters that differ from their defaults."""

    @property
    @abstractmethod
    def identity(self) -> str:
        """Equal for two players only if they play alike. Results pool by this, never by name."""

    @property
    def table(self) -> str:
        return self.kind.value

    @property
    def description(self) -> str:
        return type(self).__doc__ or ""

    @property
    def parameters(self) -> Mapping[str, Any]:
        return {}

    @property
    @abstractmethod
    def speed(self) -> float:
        """Roughly the games a second on one core: an order of magnitude, to size work by."""

    @abstractmethod
    def engine(self, variant: Variant) -> Engine:
        """Compile, or find compiled, the code that plays blocks of deals."""

    @abstractmethod
    def moves(self, position: Position, variant: Variant, key: int = 0) -> list[int]:
        """The moves of one whole game. `key` is that of the player's random stream."""

    def check(self, variant: Variant) -> None:  # noqa: B027
        """Raise `InputError` if this player makes no sense under a variant."""

    def recipe(self) -> tuple[str, dict[str, str]]:
        """The text that loads this player again, and the source files it needs, by bare name."""
        return self.name, {}

    def __call__(self, **parameters: Any) -> "Player":
        """This player with other parameters: `careless(miss=0.05)`."""
        if parameters:
            raise InputError(f"The player {self.name!r} takes no parameters; leave them out.")
        return self

    def __repr__(self) -> str:
        return f"<{type(self).__name__} {self.name}>"
