"""Sweeps: players that run the same code, and differ only in their parameters."""

import re
from collections.abc import Collection, Iterable, Mapping
from contextlib import suppress
from dataclasses import dataclass
from functools import cached_property
from typing import Any

from golfsim.common.errors import InputError
from golfsim.players.spec import PlayerSpec
from golfsim.results.store.series import Series

_PARAMETERS = re.compile(r"\(\w+=(?:[^()]|\([^()]*\))*\)")


@dataclass(frozen=True)
class Sweep:
    """Each member's name in results, and the value that it gives to every parameter."""

    members: dict[str, dict[str, Any]]

    @cached_property
    def varying(self) -> list[str]:
        first, *others = self.members.values()
        return [name for name in first if any(each.get(name) != first[name] for each in others)]

    @cached_property
    def stems(self) -> list[str]:
        return [stem(player) for player in self.members]

    @property
    def name(self) -> str:
        return ", ".join(dict.fromkeys(self.stems))

    def label(self, player: str) -> str:
        """A member's name with just the parameters that vary, unless its own label is enough."""
        # After a combination, they would seem to be those of its last term.
        if self.stems.count(stem(player)) == 1 or "+" in stem(player):
            return player
        return f"{stem(player)}({self.settings(player, self.varying)})"

    def settings(self, player: str, names: Iterable[str]) -> str:
        return ", ".join(f"{name}={self.members[player].get(name)}" for name in names)

    def fixed(self) -> str:
        """The parameters that were set away from their defaults, and alike for every member."""
        player, values = next(iter(self.members.items()))
        named = (name for name in values if re.search(rf"\b{name}=", player))
        return self.settings(player, (name for name in named if name not in self.varying))


def stem(player: str) -> str:
    """A player's name without its parameters."""
    return _PARAMETERS.sub("", player)


def sweeps_in(series: Iterable[Series]) -> list[Sweep]:
    """The sweeps among some series. Identities hold every parameter, so no code is run."""
    by_code: dict[str, dict[str, dict[str, Any]]] = {}
    for player, identity in dict.fromkeys((each.player, each.identity) for each in series):
        by_code.setdefault(stem(identity), {}).setdefault(player, _parameters(identity))
    return [sweep for sweep in map(Sweep, by_code.values()) if sweep.varying]


def parameter_columns(series: Collection[Series], taken: Collection[str]) -> dict[str, list[Any]]:
    """A column for each parameter that varies, with None for a player that lacks it."""
    names = dict.fromkeys(name for sweep in sweeps_in(series) for name in sweep.varying)
    values = [_parameters(each.identity) for each in series] if names else []
    return beside({name: [each.get(name) for each in values] for name in names}, taken)


def beside(parameters: Mapping[str, Any], taken: Collection[str]) -> dict[str, Any]:
    """The same, but a name that a table already uses, such as `draw`, becomes `param_draw`."""
    renamed = {}
    for name, value in parameters.items():
        column = name
        while column in taken or (column != name and column in parameters):
            column = f"param_{column}"
        renamed[column] = value
    return renamed


def _parameters(identity: str) -> dict[str, Any]:
    found: dict[str, Any] = {}
    identity = re.sub(r"\binf(?=[,)])", "1e999", identity)  # A default may be infinite.
    with suppress(InputError):  # A user's own class of player may have any identity.
        for number, term in enumerate(PlayerSpec.parse(identity).terms, start=1):
            found |= {
                f"{name}_{number}" if name in found else name: value
                for name, value in term.parameters.items()
            }
    return found
