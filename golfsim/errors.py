"""The errors that a user can mend. The command line prints them plainly and exits 2."""

import warnings
from collections.abc import Callable, Collection, Iterable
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


Notify = Callable[[str], object]
"""Takes what a reader took for granted. Python callers get warnings; commands print it."""


class InputNotice(UserWarning):
    """A file was read, on an assumption that its author should check."""


def warn(notice: str) -> None:
    # Level 3 is the code that called the reader.
    warnings.warn(notice, InputNotice, stacklevel=3)


def standard_name(kind: str, name: object, valid: Collection[str]) -> str:
    """One of some names, whatever its case and the spaces around it."""
    spelling = str(name).strip().lower()
    if spelling not in valid:
        raise unknown_name(kind, name, valid)
    return spelling
