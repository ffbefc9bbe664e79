"""numba's compiler, spared the work that golfsim's own functions do not need.

Left to itself, numba optimises and assembles every helper, and again within each kernel that calls
it. Here a `Helper` gets no machine code of its own, a branch that a game never takes is not
compiled, and a function that makes no array counts no references.
"""

from collections.abc import Callable, Iterable, Iterator
from functools import cached_property, partial
from typing import Annotated, Any

import numba
from llvmlite import binding

from golfsim.compiler.numba_internals import (
    AnalysisPass,
    CompilerBase,
    CPUDispatcher,
    DefaultPassBuilder,
    FunctionPass,
    RewriteSemanticConstants,
    build_definitions,
    infer_global,
    ir,
    make_intrinsic_template,
    optional,
    register_pass,
    types,
)

# Without these two, kernels are the same, but take twice as long to compile.
_LAST_CHECK = optional("numba.core.typed_passes:IRLegalization")
_Library: Any = optional(
    "numba.core.codegen:JITCodeLibrary",
    "_ensure_finalized",
    "_finalize_dynamic_globals",
    "_get_module_for_linking",
    "_optimize_functions",
)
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
        if _LAST_CHECK:
            pipeline.add_pass_after(_StopCounting, _LAST_CHECK)
        pipeline.finalize()
        return [pipeline]


Constant = Annotated[int, "known when compiling"]
"""For a helper's argument that goes into a type, as a number of lanes does."""


class _ForLinking(_Library or object):  # type: ignore[misc]
    """The code of a helper, kept unassembled for the kernels that call it."""

    _shared_module: Any

    def _optimize_functions(self, module: Any) -> None:
        """The kernel that takes it in is optimised as a whole."""
        module.data_layout = self._codegen._data_layout

    def finalize(self) -> None:
        """Only the variable for its environment is assembled, since numba writes to that."""
        self._finalize_dynamic_globals()
        variables = self._final_module.global_variables
        text = "\n".join(str(each) for each in variables if "NumbaEnv" in each.name)
        self._codegen._add_module(binding.parse_assembly(text))
        self._codegen._engine.finalize_object()
        self._finalized = True

    def _get_module_for_linking(self) -> Any:
        """With all that it calls, each taken in once however many paths lead to it."""
        self._ensure_finalized()
        if self._shared_module is None:
            module, helpers, others = self._final_module.clone(), [self], list[Any]()
            for helper in helpers:
                for called in helper._linking_libraries:
                    found = helpers if isinstance(called, _ForLinking) else others
                    if called not in found:
                        found.append(called)
            for helper in helpers[1:]:
                module.link_in(helper._final_module, preserve=True)
            for other in others:  # Last, since only what is called by then is taken.
                module.link_in(other._get_module_for_linking(), preserve=True)
            for function in module.functions:
                if not function.is_declaration and function.linkage == binding.Linkage.external:
                    function.linkage = "linkonce_odr"
            self._shared_module = module
        return self._shared_module

    def get_pointer_to_function(self, name: str) -> int:
        self._ensure_finalized()
        return 0


class _LinksOnly:
    """Put this before one of numba's compilers, in the bases of another."""

    state: Any

    def __init__(self, *arguments: Any) -> None:
        super().__init__(*arguments)
        if _Library:
            self.state.library = _ForLinking(self.state.targetctx.codegen(), "helper")
        self.state.flags.no_cpython_wrapper = self.state.flags.no_cfunc_wrapper = True


class _HelperCompiler(_LinksOnly, LeanCompiler):
    pass


HELPER: dict[str, Any] = {"forceinline": True, "pipeline_class": _HelperCompiler}
"""numba's options for an overload."""


class Helper(CPUDispatcher):
    """A jitted function. If Python calls it after all, a copy is compiled in the usual way."""

    def __init__(self, function: Callable[..., Any], compiler: Any = LeanCompiler, **options: Any):
        linking = type(compiler.__name__, (_LinksOnly, compiler), {})
        options.setdefault("forceinline", True)
        super().__init__(
            function, targetoptions={"nopython": True, **options}, pipeline_class=linking
        )
        self._usual = partial(numba.njit, function, nogil=True, pipeline_class=compiler, **options)

    def get_call_template(self, given: Any, keywords: Any) -> Any:
        """numba would compile a copy for each number that is written out in a call."""
        if Constant not in self.py_func.__annotations__.values():
            given = tuple(map(numba.types.unliteral, given))
        return super().get_call_template(given, keywords)

    @cached_property
    def for_python(self) -> Any:
        return self._usual()

    def __call__(self, *arguments: Any, **keywords: Any) -> Any:
        return self.for_python(*arguments, **keywords)


def emits(*functions: Callable[..., Any]) -> Callable[[Callable[..., Any]], None]:
    """Like `@intrinsic`, but as what kernels mean by some operators or plain functions.

    An overload that called an intrinsic would be one more function to compile, for each type.
    """

    def register(definition: Callable[..., Any]) -> None:
        for function in functions:
            template = make_intrinsic_template(function, definition, function.__name__)
            infer_global(function, numba.types.Function(template))

    return register
