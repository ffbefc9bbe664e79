"""Python that would trace or compile without complaint, and then mean something else."""

import dis
import re
import sys
from itertools import pairwise
from types import CodeType
from typing import Any

import numpy as np

from golfsim.compiler.calls import leaves
from golfsim.compiler.dependencies import Dependencies, reads_clock, references
from golfsim.compiler.source import attribute_names, global_names, instructions, nested_code

_NARROW_NUMBER = re.compile(r"uint\d+|int(8|16|32)|float(16|32)")

# numba has its own version of each library function. Only those listed here give the same answers.
_EXACT_MATH = """
    acos acosh asin asinh atan atan2 atanh ceil copysign cos cosh exp expm1 fabs floor gcd isfinite
    isinf isnan log log10 log1p log2 pow sin sinh sqrt tan tanh trunc
"""
_EXACT_NUMPY = """
    abs absolute all amax amin any append arange argmax argmin argwhere array array_equal asarray
    bincount bool bool_ ceil clip column_stack concatenate copy count_nonzero cumprod cumsum delete
    diff digitize empty empty_like equal eye fabs flatnonzero flip float64 floor full full_like
    hstack identity int64 int_ intp isfinite isin isinf isnan logical_and logical_not logical_or
    logical_xor max maximum min minimum ndarray ndenumerate ndindex nonzero not_equal ones ones_like
    ravel repeat reshape roll searchsorted sign sort sqrt square stack take transpose trunc unique
    vstack where zeros zeros_like
"""
_EXACT = {"math": set(_EXACT_MATH.split()), "numpy": set(_EXACT_NUMPY.split())}
_UNSTABLE = {"argsort", "argpartition", "partition"}
_ADD_UP = {"sum", "prod", "mean", "dot"}  # Alike on whole numbers; floats go in another order.
_OTHER_METHODS = {"std", "var", "round", "trace"}


def why_not_in_lanes(dependencies: Dependencies) -> str | None:
    """Why symbols cannot stand in for a function's numbers, if they cannot."""
    if dependencies.cached:
        return "it calls a cached function"
    return _obstacle_to_both(dependencies)


def why_not_compiled(dependencies: Dependencies) -> str | None:
    """Why numba's code would differ from Python's, if it would."""
    for code in _written(dependencies):
        names, steps = global_names(code) | attribute_names(code), instructions(code)
        if "set" in names or any(operation == "BUILD_SET" for operation, _ in steps):
            return "it makes a set, which numba orders differently"
        keywords = (each for _, each in steps if isinstance(each, tuple))
        if names & {"sort", "sorted"} and any("key" in each for each in keywords):
            return "it sorts by a key, where numba breaks ties differently"
        if "sum" in global_names(code) and _sums_numpys_floats(dependencies):
            return "it uses numpy's floats and sum(), which rounds those differently"
        if "hash" in global_names(code):
            return "it calls hash(), which numba computes differently"
    return _obstacle_to_both(dependencies) or _inexact_library(dependencies)


def _sums_numpys_floats(dependencies: Dependencies) -> bool:
    return sys.version_info >= (3, 12) and dependencies.uses_numpy and _has_fractions(dependencies)


def _inexact_library(dependencies: Dependencies) -> str | None:
    """The first use of `math` or numpy in which numba might round, or break a tie, otherwise."""
    used = {(_library_of(x), x.__name__) for _, x, _ in references(dependencies) if _library_of(x)}
    if dependencies.uses_numpy:
        methods = dependencies.attributes & (_UNSTABLE | _ADD_UP | _OTHER_METHODS)
        used |= {("numpy", name) for name in methods}
        if _operators(dependencies) & {"@", "@="}:
            used.add(("numpy", "dot"))
    for library, name in sorted(used):
        if name in _UNSTABLE:
            return f"it uses numpy's {name}, where numba breaks ties differently"
        if library == "numpy" and name in _ADD_UP:
            if _has_fractions(dependencies):
                return f"it uses floats and numpy's {name}, which numba adds up in another order"
        elif name not in _EXACT[library]:
            return f"it uses {library}'s {name}, which numba may compute differently"
    return None


def _library_of(value: Any) -> str:
    """Which library a function is of, if it is math or numpy."""
    if isinstance(value, np.ufunc):
        return "numpy"
    is_function = callable(value) and hasattr(value, "__name__")
    library = (getattr(value, "__module__", None) or "").partition(".")[0] if is_function else ""
    return library if library in _EXACT else ""


def _operators(dependencies: Dependencies) -> set[str]:
    parts = (part for code in _written(dependencies) for part in nested_code(code))
    steps = (step for part in parts for step in dis.get_instructions(part))
    return {step.argrepr for step in steps if step.opname == "BINARY_OP"}


def _has_fractions(dependencies: Dependencies) -> bool:
    """Whether any number of a function's may be other than whole."""
    written = leaves(tuple(map(instructions, _written(dependencies))))
    named = (value for _, value, _ in references(dependencies))
    return bool(
        "float64" in dependencies.dtypes
        or _operators(dependencies) & {"/", "/=", "**", "**="}
        or dependencies.attributes & {"mean", "sqrt"}
        or any(isinstance(x, float) or _library_of(x) == "math" for x in (*written, *named))
    )


def _written(dependencies: Dependencies) -> list[CodeType]:
    """The user's code, less the comparison that a dataclass is given."""
    return [each.__code__ for each in dependencies.functions if each.__name__ != "__eq__"]


def _obstacle_to_both(dependencies: Dependencies) -> str | None:
    if reads_clock(dependencies):
        return "it reads the clock"
    names = dependencies.dtypes | dependencies.attributes
    if narrow := sorted(filter(_NARROW_NUMBER.fullmatch, names)):
        return f"it uses numpy's {narrow[0]}; int64 and float64 compile"
    return next(filter(None, map(_obstacle_in, _written(dependencies))), None)


def _obstacle_in(code: CodeType) -> str | None:
    if asked := global_names(code) & {"isinstance", "type", "id", "hasattr"}:
        return f"it calls {min(asked)}()"
    for before, (operation, _) in pairwise(instructions(code)):
        # Python 3.14 itself checks with `is` that `any`, `all` and `tuple` are the built-ins.
        is_harmless = before == ("LOAD_CONST", None) or before[0] == "LOAD_COMMON_CONSTANT"
        if operation == "IS_OP" and not is_harmless:
            return "it compares with `is`; == compiles"
        if operation == "MATCH_CLASS":
            return "it matches on a type"
        if operation == "PUSH_EXC_INFO":
            return "it has a try or with statement"
    return None
