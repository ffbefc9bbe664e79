"""numba's compiler, spared the work that golfsim's own functions do not need.

Left to itself, numba optimises and assembles every helper, and again within each kernel that calls
it. Here a `Helper` gets no machine code of its own, a branch that a game never takes is not
compiled, and a function that makes no array counts no references.
"""

from collections.abc import Callable, Iterable, Iterator
from functools import cache, cached_property, partial
from typing import Annotated, Any, ClassVar

import numba
from llvmlite import binding

from golfsim.compiler import numba_internals as internals
from golfsim.compiler.numba_internals import build_definitions, ir, types

_PARTS = {"getattr", "getitem", "static_getitem", "build_tuple", "exhaust_iter", "cast"}


def _assignments(code: Any) -> Iterator[Any]:
    """Those of a function, in numba's form."""
    return (each for block in code.blocks.values() for each in block.find_insts(ir.Assign))


def _write_in_flags(state: Any) -> None:
    """Write in a flag that is part of an argument's type, so that a dead branch is not compiled."""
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

    for statement in _assignments(state.func_ir):
        read, name = statement.value, statement.target.name
        if getattr(read, "op", "") == "getattr" and len(definitions[name]) == 1:
            flag = getattr(type_of(read.value), "constants", {}).get(read.attr)
            if isinstance(flag, bool):
                statement.value = ir.Const(flag, read.loc, use_literal_type=False)
                definitions[name] = [statement.value]


def _all_but_arrays(kinds: Iterable[Any]) -> Iterator[Any]:
    """Lists and the like are always counted, since even to read one may need that."""
    for kind in kinds:
        if isinstance(kind, types.BaseTuple):
            yield from _all_but_arrays(kind)
        elif not isinstance(kind, types.Array):
            yield kind


def _made(state: Any) -> set[Any]:
    """The types of all that a function makes, as against what it takes from something else."""
    steps = (each for each in _assignments(state.func_ir) if isinstance(each.value, ir.Expr))
    return {state.typemap[each.target.name] for each in steps if each.value.op not in _PARTS}


def _inline_any_closures(state: Any) -> None:
    operations = {getattr(each.value, "op", "") for each in _assignments(state.func_ir)}
    if operations & {"make_function", "build_list"}:
        internals.InlineClosureLikes().run_pass(state)


def _fuse_any_arrays(state: Any) -> None:
    if any(isinstance(each, types.Array) for each in _made(state)):
        internals.NopythonRewrites().run_pass(state)


def _stop_counting(state: Any) -> None:
    """A function that makes no array and returns none need count no references: its caller does."""
    made = {state.return_type, *_all_but_arrays(state.args), *_made(state)}
    models = state.targetctx.data_model_manager
    state.targetctx.enable_nrt &= any(models[each].contains_nrt_meminfo() for each in made)


@cache
def _as_pass(step: Callable[[Any], None]) -> Any:
    @internals.register_pass(mutates_CFG=False, analysis_only=False)
    class Pass(internals.CompilerPass):
        _name = f"golfsim{step.__name__}"

        def __init__(self) -> None:
            super().__init__()

        def run_pass(self, state: Any) -> bool:
            step(state)
            return True

    return Pass


class LeanCompiler(internals.CompilerBase):
    """numba's passes, with steps of golfsim's that come `after` some, or `instead` of them."""

    after: ClassVar[Any] = {
        internals.RewriteSemanticConstants: _write_in_flags,
        internals.IRLegalization: _stop_counting,
    }
    instead: ClassVar[Any] = {
        internals.InlineClosureLikes: _inline_any_closures,
        internals.NopythonRewrites: _fuse_any_arrays,
    }

    def define_pipelines(self) -> list[Any]:
        state, context = self.state, self.state.targetctx
        if state.flags.no_cpython_wrapper:
            state.library = _ForLinking(context.codegen(), "helper")
        # numba asks for the size of every variable, and LLVM parses a module to answer.
        context.get_abi_sizeof = partial(_size_of, context.codegen())
        pipeline = internals.DefaultPassBuilder.define_nopython_pipeline(state)
        usual, pipeline.passes = pipeline.passes, []
        for each, _ in usual:
            pipeline.add_pass(_as_pass(self.instead[each]) if each in self.instead else each)
            if each in self.after:
                pipeline.add_pass(_as_pass(self.after[each]))
        pipeline.finalize()
        return [pipeline]


_size_of = cache(lambda codegen, kind: kind.get_abi_size(codegen.target_data))

Constant = Annotated[int, "known when compiling"]
"""For a helper's argument that goes into a type, as a number of lanes does."""


class _ForLinking(internals.JITCodeLibrary):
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


_LINKS_ONLY = {"no_cpython_wrapper": True, "no_cfunc_wrapper": True}
HELPER: dict[str, Any] = {"forceinline": True, "pipeline_class": LeanCompiler, **_LINKS_ONLY}
"""numba's options for an overload."""


class Helper(internals.CPUDispatcher):
    """A jitted function. If Python calls it after all, a copy is compiled in the usual way."""

    def __init__(self, function: Callable[..., Any], compiler: Any = LeanCompiler, **options: Any):
        options = {"nopython": True, "forceinline": True, **options}
        super().__init__(function, targetoptions=options | _LINKS_ONLY, pipeline_class=compiler)
        self._usual = partial(numba.jit, function, nogil=True, pipeline_class=compiler, **options)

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
