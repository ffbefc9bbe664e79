"""Python that would trace or compile without complaint, and then mean something else."""

import re
from itertools import pairwise
from types import CodeType

from golfsim.plugins.source import attribute_names, global_names, instructions
from golfsim.plugins.survey import Survey

_NARROW_NUMBER = re.compile(r"uint\d+|int(8|16|32)|float(16|32)")


def obstacle_to_lanes(survey: Survey) -> str | None:
    """Why symbols cannot stand in for a function's numbers, if they cannot."""
    return "it calls a cached function" if survey.uses_cache else _obstacle_to_both(survey)


def obstacle_to_numba(survey: Survey) -> str | None:
    """Why numba's code would differ from Python's, if it would."""
    for code in _written(survey):
        names, steps = global_names(code) | attribute_names(code), instructions(code)
        if "set" in names or any(operation == "BUILD_SET" for operation, _ in steps):
            return "it makes a set, which numba orders differently"
        keywords = (each for _, each in steps if isinstance(each, tuple))
        if names & {"sort", "sorted"} and any("key" in each for each in keywords):
            return "it sorts by a key, where numba breaks ties differently"
    return _obstacle_to_both(survey)


def _written(survey: Survey) -> list[CodeType]:
    """The user's code, less the comparison that a dataclass is given."""
    return [each.__code__ for each in survey.functions if each.__name__ != "__eq__"]


def _obstacle_to_both(survey: Survey) -> str | None:
    codes = _written(survey)
    names = survey.dtypes.union(*map(attribute_names, codes))
    if narrow := sorted(filter(_NARROW_NUMBER.fullmatch, names)):
        return f"it uses numpy's {narrow[0]}; int64 and float64 compile"
    return next(filter(None, map(_obstacle_in, codes)), None)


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
