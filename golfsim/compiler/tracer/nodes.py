"""Expressions as graphs, whatever the type of their numbers."""

import hashlib
from collections.abc import Callable, Iterable, Sequence
from contextvars import ContextVar
from functools import reduce
from typing import Any, Self

spend: ContextVar[Callable[[float], None]] = ContextVar("spend", default=lambda work: None)
"""Who is told of work done, counted in nodes made, and may call a halt. See `tracing.Budget`."""

keep_watch: ContextVar[Callable[[], None]] = ContextVar("keep_watch", default=lambda: None)
"""Who is told that code is about to run which reports no work."""


def run_whole(function: Callable[..., Any], *arguments: Any, **keywords: Any) -> Any:
    keep_watch.get()()
    return function(*arguments, **keywords)


class NotVectorisable(BaseException):
    """The code cannot run in lanes. It passes any `except Exception` in the code being traced."""


class Opaque:
    """A stand-in for a value, which refuses all that Python would otherwise answer for it."""

    __array_ufunc__ = None

    def _refuse(self, *_: object, **__: object) -> Any:
        raise NotVectorisable("it hands a number to code that cannot be traced")

    __bool__: Any = _refuse
    __hash__: Any = _refuse
    __array__ = __eq__ = __repr__ = __str__ = _refuse


class Node(Opaque):
    """An operation on other nodes, a constant, or a variable: an operation that starts with $."""

    bits: int

    def __init__(self, operation: str, operands: Sequence["Node"], detail: object) -> None:
        spend.get()(1)
        self.operation, self.operands = operation, operands
        own = frozenset([operation] if operation.startswith("$") else [])
        self.variables: frozenset[str] = reduce(_union, (each.variables for each in operands), own)
        are_uniform = all(each.is_uniform for each in operands)
        self.is_uniform: bool = operation.startswith("$$") if own else are_uniform
        text = f"{operation} {detail} {[operand.digest for operand in operands]}"
        self.digest: str = hashlib.blake2b(text.encode(), digest_size=12).hexdigest()

    def with_operands(self, operands: Sequence["Node"]) -> Self:
        """The same operation on other operands, which lie within the ranges of its own."""
        raise NotImplementedError


def _union(first: frozenset[str], second: frozenset[str]) -> frozenset[str]:
    """Shared wherever it can be, since a set of variables is many times the size of a node."""
    if first <= second:
        return second
    return first if second <= first else first | second


def variable_name(name: str, uniform: bool) -> str:
    """A uniform variable has the same value in every lane, so it is computed with only once."""
    return ("$$" if uniform else "$") + name


def in_order(
    roots: Iterable[Node], sources: Callable[[Node], Sequence[Node]] = lambda node: node.operands
) -> list[Node]:
    """Each node that some expressions need, once, after its sources unless they form a loop."""
    ordered, seen = [], set()
    waiting = [(root, False) for root in roots][::-1]
    while waiting:
        node, is_ready = waiting.pop()
        if is_ready:
            ordered.append(node)
        elif node.digest not in seen:
            seen.add(node.digest)
            waiting += [(node, True), *((each, False) for each in reversed(sources(node)))]
    return ordered


def rewritten(roots: Iterable[Node], replacement: Callable[[Any], Node | None]) -> dict[str, Any]:
    """By digest, each part of some expressions, once parts are replaced by others in range."""
    done: dict[str, Node] = {}
    for node in in_order(roots):
        new = replacement(node)
        if new is None:
            operands = [done[each.digest] for each in node.operands]
            is_same = all(a is b for a, b in zip(operands, node.operands, strict=True))
            new = node if is_same else node.with_operands(operands)
        done[node.digest] = new
    return done


def substituted(roots: Iterable[Node], old: Node, new: Node) -> dict[str, Any]:
    """`rewritten`, with one part replaced."""
    return rewritten(roots, lambda node: new if node.digest == old.digest else None)
