"""The modules of release 1.0.0 that have moved since, and that a player may name.

Stored plug-ins import them by their old names, and a plug-in's identity is hashed with those.
"""

import sys
from importlib import import_module
from importlib.machinery import ModuleSpec
from types import ModuleType

_MOVED = {
    f"golfsim.{old}": f"golfsim.{new}"
    for old, new in {
        "simulator": "engines",
        "simulator.play": "engines.play",
        "simulator.run_search": "engines.run_search",
        "simulator.view": "engines.view",
        "game.boards": "boards.formats",
        "game.decks": "deals.decks",
    }.items()
}


def released_name(module: str) -> str:
    return next((old for old, new in _MOVED.items() if new == module), module)


class OldNames:
    """An importer that answers an old name with today's module."""

    def find_spec(self, name: str, *_: object) -> ModuleSpec | None:
        return ModuleSpec(name, self) if name in _MOVED else None  # type: ignore[arg-type]

    def create_module(self, spec: ModuleSpec) -> None:
        return None

    def exec_module(self, module: ModuleType) -> None:
        sys.modules[module.__name__] = import_module(_MOVED[module.__name__])
