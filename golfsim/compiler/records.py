"""Functions, named tuples and dataclasses that work alike in plain Python and inside kernels."""

import functools
import inspect
from collections.abc import Callable
from functools import cached_property
from types import FunctionType
from typing import Any, Final, TypeVar, get_origin

import numpy as np
from llvmlite import ir
from numba import extending, typeof, types

from golfsim.compiler.jit import Function
from golfsim.compiler.numba_internals import (
    AttributeTemplate,
    cgutils,
    infer_getattr,
    lower_getattr_generic,
    make_overload_method_template,
)
from golfsim.compiler.pipeline import HELPER
from golfsim.compiler.primitives import Code, primitive

Record = TypeVar("Record", bound=type)

_methods: dict[str, dict[type, Callable[..., Any]]] = {}

_WORD = ir.IntType(64)
_IN_MEMORY = {bool: types.boolean, int: types.int64, tuple: types.CPointer(types.int64)}


def jitable(function: Function) -> Function:
    """Leave a function as plain Python, but let kernels call it too."""
    return extending.register_jitable(**HELPER)(function)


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


class ByAddress:
    """A base for objects whose fields kernels may read, and which never change.

    A `Final` field is compiled in, so a branch on it is free, and another value compiles anew. A
    `bool`, an `int` or a tuple of integers is read from memory; its indexes are not checked.
    """

    @cached_property
    def _numba_type_(self) -> "_Pointer":
        hints: Any = type(self).__annotations__
        constants = {x: getattr(self, x) for x in hints if get_origin(hints[x]) is Final}
        kinds = {x: _IN_MEMORY.get(type(each)) for x, each in vars(self).items()}
        return _Pointer(constants, {x: kinds[x] for x in kinds if kinds[x] and x not in constants})

    @cached_property
    def _address(self) -> int:
        """That of a word for each field, a value or a tuple's address, and last this object's."""
        values = [getattr(self, name) for name in self._numba_type_.in_memory]
        arrays = [np.array(each, np.int64) for each in values]
        words = np.array([x.ctypes.data if x.ndim else x for x in arrays] + [id(self)], np.int64)
        # Of two threads that get here, both must use the memory that is kept.
        return int(vars(self).setdefault("_memory", (words, arrays))[0].ctypes.data)


def _register_property(name: str, example: Any, owners: dict[type, Any]) -> None:
    @extending.overload_attribute(types.BaseNamedTuple, name, jit_options=HELPER, strict=False)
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
    extending.overload(choose, jit_options=HELPER)(choose)


class _Pointer(types.Type):
    def __init__(self, constants: dict[str, Any], in_memory: dict[str, Any]) -> None:
        self.constants, self.in_memory = constants, in_memory
        super().__init__(f"ByAddress({constants}, {list(in_memory)})")


@extending.register_model(_Pointer)
def _model(manager: Any, pointer: _Pointer) -> Any:
    return extending.models.PrimitiveModel(manager, pointer, _WORD.as_pointer())


@infer_getattr
class _Fields(AttributeTemplate):
    key = _Pointer

    def generic_resolve(self, pointer: _Pointer, name: str) -> Any:
        if name in pointer.constants:
            return typeof(pointer.constants[name])
        return pointer.in_memory.get(name)


def _word(builder: Any, address: Any, index: int) -> Any:
    word = builder.load(builder.gep(address, [_WORD(index)]))
    word.set_metadata("invariant.load", builder.module.add_metadata([]))
    return word


@lower_getattr_generic(_Pointer)
def _read(context: Any, builder: Any, pointer: _Pointer, address: Any, name: str) -> Any:
    if name in pointer.constants:
        value = pointer.constants[name]
        return context.get_constant_generic(builder, typeof(value), value)
    kind, word = pointer.in_memory[name], _word(builder, address, [*pointer.in_memory].index(name))
    if isinstance(kind, types.CPointer):
        return builder.inttoptr(word, _WORD.as_pointer())
    return context.cast(builder, word, types.int64, kind)


@extending.unbox(_Pointer)
def _to_address(pointer: _Pointer, instance: Any, unboxing: Any) -> Any:
    number = unboxing.pyapi.object_getattr_string(instance, "_address")
    address = unboxing.pyapi.long_as_voidptr(number)
    unboxing.pyapi.decref(number)
    return extending.NativeValue(unboxing.builder.bitcast(address, _WORD.as_pointer()))


@extending.box(_Pointer)
def _to_instance(pointer: _Pointer, address: Any, boxing: Any) -> Any:
    word = _word(boxing.builder, address, len(pointer.in_memory))
    instance = boxing.builder.inttoptr(word, boxing.pyapi.pyobj)
    boxing.pyapi.incref(instance)
    return instance


@primitive(lambda value: value)
def borrowed(code: Code, value: Any) -> Any:
    """For a function that does make arrays: an argument whose own are no longer counted.

    The caller keeps them alive, so they must not be returned.
    """
    context, builder = code.context, code.builder

    def uncounted(kind: Any, held: Any) -> Any:
        if isinstance(kind, types.Array):
            array = context.make_array(kind)(context, builder, held)
            array.meminfo = cgutils.get_null_value(array.meminfo.type)
            return array._getvalue()
        for index, each in enumerate(kind if isinstance(kind, types.BaseTuple) else ()):
            field = uncounted(each, builder.extract_value(held, index))
            held = builder.insert_value(held, field, index)
        return held

    return uncounted(code.result, value)
