"""What the general solver may use for one deal, and the refusal of a deal that needs more."""

import os

from golfsim.errors import InputError
from golfsim.machine import available_memory

DEFAULT_GIGABYTES = 2
SETTING = "GOLFSIM_SOLVER_GB"
_ALWAYS_FREE = 2**26  # Asking the system about so little would take longer than the search.


class TooHard(InputError):
    """A deal needs more memory than the solver may use, so its answer is unknown."""

    def __init__(self, cause: str, deal: str = "This position") -> None:
        super().__init__(cause, deal)

    def __str__(self) -> str:
        cause, deal = self.args
        return f"{deal} cannot be solved in {cause}"


def memory_limit() -> int:
    """The bytes that one deal may take."""
    text = os.environ.get(SETTING) or DEFAULT_GIGABYTES
    try:
        if (limit := int(float(text) * 1e9)) > 0:
            return limit
    except (ValueError, OverflowError):
        pass
    raise InputError(f"{SETTING} is a number of gigabytes above 0, such as 8, not {text!r}.")


def affordable(wanted: int, in_use: int = 0) -> int:
    """As many of the bytes wanted as the limit and the machine allow."""
    allowed = min(wanted, memory_limit())
    return allowed if allowed <= _ALWAYS_FREE else min(allowed, available_memory() + in_use)


def check_memory(needed: int, in_use: int = 0) -> None:
    if (allowed := affordable(needed, in_use)) < needed:
        raise too_hard(allowed)


def too_hard(allowed: int) -> TooHard:
    if allowed < memory_limit():
        cause = "of memory that is free. Close other programs, or use fewer --workers"
    else:
        cause = f"that the solver may use. Set the environment variable {SETTING} to more"
    return TooHard(
        f"the {allowed / 1e9:.3g} GB {cause}. A game with fewer columns needs less, and so, "
        "as a rule, does the player `winnable`."
    )
