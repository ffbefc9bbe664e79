"""numba's compiler, spared the work that golfsim's own functions do not need."""

from collections.abc import Iterable, Iterator
from typing import Any

from golfsim.compiler.numba_internals import relying_on_numba

with relying_on_numba():
    from numba.core import ir, types
    from numba.core.compiler import CompilerBase, DefaultPassBuilder
    from numba.core.compiler_machinery import AnalysisPass, FunctionPass, register_pass
    from numba.core.ir_utils import build_definitions
    from numba.core.typed_passes import IRLegalization
    from numba.core.untyped_passes import RewriteSemanticConstants

_PARTS = {"getattr", "getitem", "static_getitem", "build_tuple", "exhaust_iter", "cast"}


@register_pass(mutates_CFG=False, analysis_only=False)
class _WriteInFlags(FunctionPass):
    """Write in a flag that is part of an argument's type, so that a dead branch is not compiled."""

    _name = "golfsim_write_in_flags"

    def __init__(self) -> None:
        super().__init__()

    def run_pass(self, state: Any) -> bool:
        definitions = state.func_ir._definitions = build_definitions(state.func_ir.blocks)

        def type_of(variable: Any) -> Any:
            match definitions[variable.name]:
                case [ir.Arg(index=index)]:
                    return state.args[index]
                case [ir.Var() as other]:
                    return type_of(other)
                case [ir.Expr(op="getattr") as read]:
                    record = type_of(read.value)
                    if isinstance(record, types.NamedTuple) and read.attr in record.fields:
                        return record[record.fields.index(read.attr)]
            return None

        for block in state.func_ir.blocks.values():
            for statement in block.find_insts(ir.Assign):
                read, name = statement.value, statement.target.name
                if getattr(read, "op", "") == "getattr" and len(definitions[name]) == 1:
                    flag = getattr(type_of(read.value), "constants", {}).get(read.attr)
                    if isinstance(flag, bool):
                        statement.value = ir.Const(flag, read.loc, use_literal_type=False)
                        definitions[name] = [statement.value]
        return True


def _all_but_arrays(kinds: Iterable[Any]) -> Iterator[Any]:
    """Lists and the like are always counted, since even to read one may need that."""
    for kind in kinds:
        if isinstance(kind, types.BaseTuple):
            yield from _all_but_arrays(kind)
        elif not isinstance(kind, types.Array):
            yield kind


@register_pass(mutates_CFG=False, analysis_only=True)
class _StopCounting(AnalysisPass):
    """A function that makes no array and returns none need count no references: its caller does."""

    _name = "golfsim_stop_counting"

    def __init__(self) -> None:
        super().__init__()

    def run_pass(self, state: Any) -> bool:
        made = {state.return_type, *_all_but_arrays(state.args)}
        for block in state.func_ir.blocks.values():
            for statement in block.find_insts(ir.Assign):
                if isinstance(statement.value, ir.Expr) and statement.value.op not in _PARTS:
                    made.add(state.typemap[statement.target.name])
        models = state.targetctx.data_model_manager
        state.targetctx.enable_nrt &= any(models[each].contains_nrt_meminfo() for each in made)
        return False


class LeanCompiler(CompilerBase):
    def define_pipelines(self) -> list[Any]:
        pipeline = DefaultPassBuilder.define_nopython_pipeline(self.state)
        pipeline.add_pass_after(_WriteInFlags, RewriteSemanticConstants)
        pipeline.add_pass_after(_StopCounting, IRLegalization)
        pipeline.finalize()
        return [pipeline]
