"""Getting a user's player to a place that does not have their files."""

from collections.abc import Sequence
from typing import Any

from golfsim.players.plugins.function import PlayerFunction, format_parameters
from golfsim.players.plugins.standalone import PYTHON, pickled, standalone_text, unpickled


def reduce_player(
    kind: type, fields: dict[str, Any], parts: Sequence[PlayerFunction]
) -> tuple[Any, ...]:
    """Pickle a player with the code of the user's own modules, and no machine code."""
    own = [part.function for part in parts if part.version is None]
    return _restore, (kind, pickled(fields, own), PYTHON)


def _restore(kind: type, fields: bytes, python: str) -> Any:
    return kind(**unpickled(fields, python))


def standalone_recipe(
    parts: Sequence[PlayerFunction], decorator: str
) -> tuple[str, dict[str, str]]:
    """A recipe that needs no plug-in file. Each part gets a file, so that their names never mix."""
    terms, files = [], {}
    for part in parts:
        if part.version is not None:
            terms.append(part.name)
            continue
        file, name = f"player_{part.code_identity[:12]}.py", part.source_name
        definition = f"_player = __import__('golfsim').{decorator}({name})"
        files[file] = f"{standalone_text(part.function, name)}\n\n{definition}\n"
        terms.append(f"{file}:_player{format_parameters(part.changed)}")
    return "+".join(terms), files
