"""A series: the unit in which results are kept."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any, Self

from golfsim.game.games import GOLF, Game
from golfsim.game.rules import Variant
from golfsim.game.scoring import Kind


@dataclass(frozen=True)
class Series:
    """One player under one end rule and draw rule."""

    variant: Variant
    player: str
    identity: str
    clairvoyant: bool = False
    kind: Kind = Kind.GAMES

    @property
    def rules(self) -> str:
        return self.variant.rules

    @property
    def draw(self) -> str:
        return self.variant.draw

    @property
    def game(self) -> Game:
        return self.variant.game

    @property
    def table(self) -> str:
        return self.kind.value

    @property
    def has_tiers(self) -> bool:
        """Birdie, par and the rest are named for the 35 cards of standard Golf alone."""
        return self.kind.has_scores and self.game == GOLF

    def __str__(self) -> str:
        return f"{self.player!r} ({self.variant})"

    def record(self) -> dict[str, Any]:
        """As files store it. Default folders are named from this, so it may never gain a field."""
        names = ("rules", "draw", "player", "identity", "clairvoyant", "table")
        return {name: getattr(self, name) for name in names}

    @classmethod
    def from_record(cls, record: Mapping[str, Any], game: Game = GOLF) -> Self:
        variant, kind = Variant(record["rules"], record["draw"], game), Kind(record["table"])
        return cls(variant, record["player"], record["identity"], record["clairvoyant"], kind)
