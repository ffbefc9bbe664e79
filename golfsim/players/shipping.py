"""Getting a user's player to a place that does not have their files."""

import hashlib
import pickle
import sys
import threading
from collections.abc import Sequence
from typing import Any

import cloudpickle

from golfsim.players.function import PlayerFunction

_registry_lock = threading.Lock()


def reduce_player(
    kind: type, fields: dict[str, Any], parts: Sequence[PlayerFunction]
) -> tuple[Any, ...]:
    """Pickle a player with the code of the user's own modules, and no machine code."""
    own = [part.standalone().modules for part in parts if part.version is None]
    with _registry_lock:
        registered = cloudpickle.list_registry_pickle_by_value()
        # A module that was loaded for one plug-in file is not importable, and goes by value anyway.
        importable = [each for each in set().union(*own) if sys.modules.get(each.__name__) is each]
        modules = [each for each in importable if each.__name__ not in registered]
        for module in modules:
            cloudpickle.register_pickle_by_value(module)
        try:
            return _restore, (kind, cloudpickle.dumps(fields))
        finally:
            for module in modules:
                cloudpickle.unregister_pickle_by_value(module)


def _restore(kind: type, fields: bytes) -> Any:
    return kind(**pickle.loads(fields))


def standalone_recipe(
    parts: Sequence[PlayerFunction], definition: str
) -> tuple[str, dict[str, str]]:
    """A recipe for a player that came from no plug-in file, such as one from a notebook cell."""
    sources = [part.standalone().text for part in parts if part.version is None]
    source = "\n\n".join([*sources, f"import golfsim\n\nplayer = {definition}\n"])
    file = f"player_{hashlib.sha256(source.encode()).hexdigest()[:12]}.py"
    return f"{file}:player", {file: source}
