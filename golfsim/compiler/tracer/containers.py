"""Lists, sets and tables whose entries, or whose very lengths, differ from lane to lane."""

import operator
from collections.abc import Iterable, Iterator, ValuesView
from functools import reduce
from itertools import accumulate, islice
from typing import Any, NamedTuple

import numpy as np

from golfsim.compiler.tracer.branches import either, guard
from golfsim.compiler.tracer.nodes import Node, NotVectorisable, Opaque, run_whole, spend
from golfsim.compiler.tracer.reals import binary, is_number, number_truth
from golfsim.compiler.tracer.symbols import ALWAYS, NEVER, Symbol, fail_if, pick, plus, symbol

MAX_ENTRIES = 512
_ENTRY_WORK = 0.1


class Entry(NamedTuple):
    value: Any
    is_there: Symbol = ALWAYS


class Items(Opaque):
    """A list made while tracing. It is changed only in the lanes of the present guard."""

    def __init__(self, entries: Iterable[Entry] = ()) -> None:
        self.entries = [each for each in entries if each.is_there.constant != 0]
        self._made_under = guard.get()
        spend.get()(len(self.entries) * _ENTRY_WORK)

    @property
    def _changing(self) -> Symbol:
        return ALWAYS if guard.get() == self._made_under else guard.get().holds

    @property
    def has_gaps(self) -> bool:
        return any(each.is_there.constant != 1 for each in self.entries)

    def append(self, value: Any) -> None:
        self.entries.append(Entry(value, self._changing))

    def extend(self, values: Any) -> None:
        self.entries += [Entry(each, there & self._changing) for each, there in entries_of(values)]
        spend.get()(len(self.entries) * _ENTRY_WORK)

    def count(self, value: Any) -> Symbol:
        return count(_matches(self.entries, value))

    def index(self, value: Any) -> Any:
        pairs = zip(positions(self.entries), _matches(self.entries, value), strict=True)
        return first([Entry(*pair) for pair in pairs])

    def set(self, index: Any, value: Any) -> None:
        index, size = symbol(index), len(plain(self))
        fail_if.get()((index < -size) | (index >= size))
        for place, (old, _) in enumerate(self.entries):
            is_here = self._changing & ((index == place) | (index == place - size))
            self.entries[place] = Entry(either(is_here, value, old))


class Generated(Items):
    """All that a generator yields. It is good for one pass, so no variable may keep it."""


class Distinct(Items):
    """A set. It cannot be run through, since its order would not be Python's."""

    def add(self, value: Any) -> None:
        self.entries.append(Entry(value, self._changing & (contains(self, value) ^ 1)))

    append = add  # See `steps`.

    def discard(self, value: Any) -> None:
        pairs = zip(self.entries, _matches(self.entries, value), strict=True)
        self.entries = [Entry(x, there ^ (gone & self._changing)) for (x, there), gone in pairs]


class _Row(Opaque):
    """One of the rows of a table, good only for indexing."""

    def __init__(self, index: Symbol, rows: list[Any]) -> None:
        self.index, self.rows = index, rows


def is_traced(value: Any) -> bool:
    """Whether Python itself could not compute with a value."""
    if isinstance(value, Items):
        return type(value) is Distinct or value.has_gaps or is_traced(plain(value))
    if isinstance(value, list | tuple | ValuesView):
        return any(map(is_traced, value))
    return isinstance(value, Opaque)


def plain(value: Any) -> Any:
    """A value as code that is not traced may have it."""
    if not isinstance(value, Items):
        return value
    if value.has_gaps or type(value) is Distinct:
        raise NotVectorisable("it does more with a list or a set than lanes can")
    return [each.value for each in value.entries]


def entries_of(values: Any, in_any_order: bool = False) -> list[Entry]:
    """What a loop over something would meet."""
    if isinstance(values, Items) and (in_any_order or type(values) is not Distinct):
        return values.entries
    entries = [Entry(each) for each in run_whole(list, islice(plain(values), MAX_ENTRIES + 1))]
    if len(entries) > MAX_ENTRIES:
        raise NotVectorisable(f"it loops over more than {MAX_ENTRIES} things")
    return entries


def distinct(values: Any = ()) -> Distinct:
    found = Distinct()
    for value, is_there in entries_of(values, in_any_order=True):
        found.entries.append(Entry(value, is_there & (contains(found, value) ^ 1)))
    return found


def any_of(truths: Iterable[Symbol]) -> Symbol:
    return reduce(operator.or_, truths, NEVER)


def count(truths: Iterable[Symbol]) -> Symbol:
    return reduce(plus, truths, NEVER)


def positions(entries: list[Entry]) -> list[Symbol]:
    """The index of each entry, in the lanes where it is there."""
    return list(accumulate((each.is_there for each in entries), plus, initial=NEVER))[:-1]


def first(entries: list[Entry], *default: Any) -> Any:
    """The first value that is there. With none and no default, Python would raise."""
    if not default:
        fail_if.get()(any_of(each.is_there for each in entries) ^ 1)
    found = default[0] if default else entries[-1].value if entries else 0
    for value, is_there in reversed(entries):
        found = either(is_there, value, found)
    return found


def truth(value: Any) -> Symbol:
    if isinstance(value, Items):
        return any_of(each.is_there for each in value.entries)
    return number_truth(value) if isinstance(value, Node) else symbol(bool(value))


def _equal(left: Any, right: Any) -> Symbol:
    if type(left) is type(right) is tuple and len(left) == len(right):
        return any_of(_equal(*pair) ^ 1 for pair in zip(left, right, strict=True)) ^ 1
    if not is_number(left) or not is_number(right):
        return symbol(left == right)
    for each in (left, right):  # Python finds a NaN in a list if it is the very same object.
        if isinstance(each, Node | float) and not isinstance(each, Symbol):
            fail_if.get()(symbol(binary(operator.ne, each, each)))
    return symbol(binary(operator.eq, left, right))


def _matches(entries: list[Entry], value: Any) -> Iterator[Symbol]:
    return (is_there & _equal(each, value) for each, is_there in entries)


def contains(values: Any, value: Any) -> Symbol:
    return any_of(_matches(entries_of(values, in_any_order=True), value))


def look_up(table: dict[Any, Any], key: Any, *default: Any) -> Any:
    return first([Entry(value, _equal(each, key)) for each, value in table.items()], *default)


def subscript(values: Any, index: Any) -> Any:
    """`values[index]`."""
    if isinstance(values, _Row):
        return _picked(values.index, [subscript(row, index) for row in values.rows])
    if type(values) is dict and is_traced(index):
        return look_up(values, index)
    if isinstance(values, np.ndarray) and type(index) is tuple and all(map(is_number, index)):
        return reduce(subscript, index, values)
    if type(values) is Items and values.has_gaps and is_number(index):
        size = count(each.is_there for each in values.entries)
        wanted = either(symbol(index) < 0, plus(symbol(index), size), index)
        pairs = zip(values.entries, positions(values.entries), strict=True)
        return first([Entry(each, there & (place == wanted)) for (each, there), place in pairs])
    values = plain(values)
    if not isinstance(index, Symbol) or not isinstance(values, list | tuple | range | np.ndarray):
        return values[index]
    if isinstance(values, np.ndarray) and index.bits == 1:
        raise NotVectorisable("it indexes an array by what may be a truth")
    places = range(max(index.low, -len(values)), min(index.high + 1, len(values)))
    if not 0 < len(places) <= MAX_ENTRIES:
        raise NotVectorisable("it indexes a very long table, or out of range")
    fail_if.get()((index < places[0]) | (index > places[-1]))
    return _picked(plus(index, symbol(-places[0])), [values[place] for place in places])


def _picked(index: Symbol, values: list[Any]) -> Any:
    if all(isinstance(each, list | np.ndarray | _Row) for each in values):
        return _Row(index, values)
    return pick(index, values, either)
