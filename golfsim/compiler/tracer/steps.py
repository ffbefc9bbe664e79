"""A function's code as blocks of simple steps: numba's form, the same for every Python."""

from dis import opmap
from functools import lru_cache
from inspect import CO_GENERATOR
from types import CellType, CodeType, FunctionType
from typing import Any, NamedTuple

from numba.core import analysis, bytecode, interpreter, ir

from golfsim.compiler.tracer.nodes import NotVectorisable


class Steps(NamedTuple):
    """Each is keyed by a block's label. Labels rise in the order of the code."""

    blocks: dict[int, list[Any]]
    live: dict[int, set[str]]  # The variables that may be read from there on.
    loop_ends: dict[int, int]  # The last block that jumps back to this one.


class _Reader(interpreter.Interpreter):
    def _remove_unused_temporaries(self) -> None:
        """Left out, since numba also removes some that `:=` still needs."""

    def post_process(self, peepholes: Any, code: Any) -> Any:
        """numba's own would unroll each list that becomes a tuple, and fail on one from a loop."""
        for block in code.blocks.values():
            for step in block.find_insts(ir.Assign):
                if getattr(step.value, "op", "") == "list_to_tuple":
                    items = ir.Var(block.scope, *step.value.info, step.loc)
                    step.value = ir.Expr("unary", step.loc, fn=tuple, value=items)
        return interpreter.peep_hole_fuse_dict_add_updates(code)


def _mended(code: CodeType) -> CodeType:
    """The same code, without two things that Python adds to a comprehension."""
    raw = bytearray(code.co_code)
    if opmap["PUSH_EXC_INFO"] in raw[::2]:
        raise NotVectorisable("it has a try or with statement")
    # numba loses track of a set that is being filled, but not of a list.
    raw[::2] = raw[::2].replace(bytes([opmap["SET_ADD"]]), bytes([opmap["LIST_APPEND"]]))
    handlers = code.co_exceptiontable if code.co_flags & CO_GENERATOR else b""
    return code.replace(co_code=bytes(raw), co_exceptiontable=handlers)


@lru_cache(256)
def steps_of(code: CodeType) -> Steps:
    cells = tuple(CellType(None) for _ in code.co_freevars)
    try:
        identity = bytecode.FunctionIdentity.from_function(
            FunctionType(_mended(code), {}, closure=cells)
        )
        blocks = _Reader(identity).interpret(bytecode.ByteCode(identity)).blocks
    except Exception as error:  # numba fails on foreign code with many kinds of error.
        raise NotVectorisable("it uses Python that cannot be traced") from error
    uses = analysis.compute_use_defs(blocks)
    graph = analysis.compute_cfg_from_blocks(blocks)
    live = analysis.compute_live_map(graph, blocks, uses.usemap, uses.defmap)
    jumps = [
        (to, label) for label in sorted(blocks) for to in blocks[label].terminator.get_targets()
    ]
    return Steps(
        {label: block.body for label, block in blocks.items()},
        {label: live[label] | set(code.co_cellvars) for label in blocks},
        {to: label for to, label in jumps if to <= label},
    )
