"""A quick trial of the parts of numba's insides that exact compiling rests on."""

from functools import cache
from typing import Any, NamedTuple

from golfsim.compiler.bits import members
from golfsim.compiler.exact.checked import compile_checked
from golfsim.compiler.jit import specialised
from golfsim.compiler.numba_internals import is_tested, relying_on_numba
from golfsim.compiler.records import compiled_methods


@compiled_methods
class _Subset(NamedTuple):
    bits: int

    @property
    def index_total(self) -> int:
        total = 0
        for index in members(self.bits):
            total += index
        return total


def _probe(case: int) -> int:
    if case != 1:
        value = [_Subset(0b1010).index_total, 0, 2, 0][case]
    return value * 2**62 if case == 2 else value


_EXPECTED = {0: 4, 1: UnboundLocalError, 2: OverflowError, 4: IndexError}
_checked_probe: Any = None  # Bound by `specialised`.


def _call_probe(case: int) -> int:
    return _checked_probe(case)


@cache
def check_numba() -> None:
    """Raise `InputError` if numba is newer than any tested, and no longer does what is needed."""
    if not is_tested():
        try_numba("probe")


def try_numba(cache_key: str | None) -> None:
    with relying_on_numba():
        probe = specialised(_call_probe, cache_key, _checked_probe=compile_checked(_probe))
        for case, expected in _EXPECTED.items():
            try:
                found = probe(case)
            except (ArithmeticError, IndexError, NameError) as error:
                found = type(error)
            if found != expected:
                raise RuntimeError(f"a trial gave {found} and should give {expected}")
