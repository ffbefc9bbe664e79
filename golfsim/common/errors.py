"""The errors that a user can mend. The command line prints them plainly and exits 2."""

from collections.abc import Collection, Iterable, Iterator
from contextlib import contextmanager
from difflib import get_close_matches

_LONGEST_QUOTE, _LONGEST_LINE, _LONGEST_MESSAGE = 40, 700, 3000
_SAME_LETTERS = 0.75  # The share that a slip keeps. Unrelated words often have over half.


class InputError(ValueError):
    """Bad input. The message names the cause and says how to mend it."""

    def __str__(self) -> str:
        return abridged(super().__str__())


class PlayerError(InputError):
    """A player could not be loaded, raised an exception or made an illegal move."""


def abridged(message: str) -> str:
    """A message that fits a screen, whatever it echoes. Its ends hold the cause and the remedy."""
    lines = (_ends(line, _LONGEST_LINE) for line in message.split("\n"))
    return _ends("\n".join(lines), _LONGEST_MESSAGE)


def quoted(value: object) -> str:
    """A user's value for a message: short, and with nothing that a terminal would obey."""
    return _ends(repr(value), _LONGEST_QUOTE)


def _ends(text: str, most: int) -> str:
    return text if len(text) <= most else f"{text[: most // 2]}...{text[3 - most // 2 :]}"


@contextmanager
def located(where: object) -> Iterator[None]:
    """Put a file's name, or a part of it, before any complaint."""
    try:
        yield
    except InputError as error:
        raise InputError(f"{where}: {error}") from None


def unknown_name(kind: str, name: object, valid: Iterable[str]) -> InputError:
    """The error for a misspelt name: it suggests the nearest and lists them all."""
    names = list(valid)
    nearest = get_close_matches(str(name).lower(), names, n=1, cutoff=_SAME_LETTERS)
    hint = f" Did you mean {nearest[0]!r}?" if nearest else ""
    return InputError(f"Unknown {kind} {quoted(name)}.{hint} Choose from: {', '.join(names)}.")


def standard_name(kind: str, name: object, valid: Collection[str]) -> str:
    """One of some names, whatever its case and the spaces around it."""
    spelling = str(name).strip().lower()
    if spelling not in valid:
        raise unknown_name(kind, name, valid)
    return spelling
