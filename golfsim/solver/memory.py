"""The one setting for what a solver may use on one deal, and the refusal of more."""

import os
from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from numbers import Real

from golfsim.common.errors import InputError
from golfsim.common.machine import available_memory

SETTING = "GOLFSIM_SOLVER_GB"
_DEFAULT_GIGABYTES = 3.5  # The worst odds under wrap need it. Most need under half.
_ALWAYS_FREE = 2**26  # Asking the system about so little would take longer than the search.
_cap: ContextVar[int] = ContextVar("cap", default=2**63)


class TooHard(InputError):
    """A deal needs more than the bytes `allowed`, so its answer is unknown."""

    def __init__(self, allowed: int, deal: str = "This position") -> None:
        super().__init__(allowed, deal)

    def __str__(self) -> str:
        allowed, deal = self.args
        if allowed < memory_limit():
            cause = "of memory that is free. Close other programs, or use fewer --workers"
        else:
            cause = f"that the solver may use. Set the environment variable {SETTING} to more"
        return (
            f"{deal} cannot be solved in the {allowed / 1e9:.3g} GB {cause}. A game with fewer "
            "columns needs less, and so, as a rule, does the player `winnable`."
        )


def memory_limit(gigabytes: object = None) -> int:
    """The bytes that one deal may take: by the setting, unless a call gives its own `gigabytes`."""
    name, given = "The memory limit", gigabytes
    if gigabytes is None:
        name, given = SETTING, os.environ.get(SETTING) or _DEFAULT_GIGABYTES
        try:
            gigabytes = float(given)
        except ValueError:
            gigabytes = None
    if not isinstance(gigabytes, Real) or not float(gigabytes) > 0:
        raise InputError(f"{name} is a number of gigabytes above 0, such as 8, not {given!r}.")
    return round(min(float(gigabytes), 1e9) * 1e9)  # Infinity leaves only the machine's limit.


def affordable(wanted: int, in_use: int = 0) -> int:
    """As many of the bytes wanted as the limit and the machine allow."""
    allowed = min(wanted, memory_limit(), _cap.get())
    return allowed if allowed <= _ALWAYS_FREE else min(allowed, available_memory() + in_use)


@contextmanager
def memory_cap(most: int) -> Iterator[None]:
    """Within this, on this thread, a deal that needs more than `most` bytes is `TooHard`."""
    token = _cap.set(most)
    try:
        yield
    finally:
        _cap.reset(token)
