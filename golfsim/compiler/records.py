"""Functions and named tuples that work alike in plain Python and inside kernels."""

import functools
import inspect
from collections.abc import Callable
from types import FunctionType
from typing import Any, TypeVar

from numba import types
from numba.extending import overload, overload_attribute, register_jitable

from golfsim.compiler.helpers import HELPER
from golfsim.compiler.numba_internals import relying_on_numba

with relying_on_numba():
    from numba.core.typing.templates import infer_getattr, make_overload_method_template

Record = TypeVar("Record", bound=type)
Function = TypeVar("Function", bound=Callable[..., Any])

_methods: dict[str, dict[type, Callable[..., Any]]] = {}


def portable(function: Function) -> Function:
    """Leave a function as plain Python, but let kernels call it too."""
    return register_jitable(**HELPER)(function)


def compiled_methods(record: Record) -> Record:
    """Make a named tuple's methods and properties, inherited too, available inside kernels.

    numba files methods by name alone, so records that share a name must share its signature.
    """
    for name, member in inspect.getmembers_static(record):
        method = member.fget if isinstance(member, property) else member
        if isinstance(method, FunctionType) and method.__module__.startswith("golfsim."):
            if name not in _methods:
                register = _register_method if method is member else _register_property
                register(name, method, _methods.setdefault(name, {}))
            _methods[name][record] = method
    return record


def _register_property(name: str, example: Any, owners: dict[type, Any]) -> None:
    @overload_attribute(types.BaseNamedTuple, name, jit_options=HELPER, strict=False)
    def choose(self: Any) -> Any:
        if name not in self.fields:
            return owners.get(self.instance_class)
        index = self.fields.index(name)  # Another named tuple's field, which this would hide.
        return lambda self: self[index]


def _register_method(name: str, example: Any, owners: dict[type, Any]) -> None:
    @functools.wraps(example)
    def choose(instance: Any, *args: Any, **kwargs: Any) -> Any:
        return owners.get(instance.instance_class)

    base = make_overload_method_template(types.BaseNamedTuple, name, choose, inline="never")

    # Left to itself, numba would let the method hide a field of any other named tuple.
    def resolve(template: Any, record: Any, attribute: str) -> Any:
        owned = record.instance_class in owners
        return base._resolve(template, record, attribute) if owned else None

    infer_getattr(type(base.__name__, (base,), {"_resolve": resolve}))
    overload(choose, jit_options=HELPER)(choose)
