"""The errors that a user can mend. The command line prints them plainly and exits 2."""

from collections.abc import Iterable
from difflib import get_close_matches


class InputError(ValueError):
    """Bad input. The message names the cause and says how to mend it."""


class PlayerError(InputError):
    """A player could not be loaded, raised an exception or made an illegal move."""


def unknown_name(kind: str, name: object, valid: Iterable[str]) -> InputError:
    """The error for a misspelt name: it suggests the nearest and lists them all."""
    names = list(valid)
    nearest = get_close_matches(str(name).lower(), names, n=1, cutoff=0.5)
    suggestion = f" Did you mean {nearest[0]!r}?" if nearest else ""
    return InputError(f"Unknown {kind} {name!r}.{suggestion} Choose from: {', '.join(names)}.")
