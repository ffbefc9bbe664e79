"""Functions that only kernels call. They get no machine code of their own.

Left to itself, numba optimises and assembles each of them, and again within each caller.
"""

from collections.abc import Callable
from functools import cached_property, partial
from typing import Annotated, Any

import numba
from llvmlite import binding

from golfsim.compiler.numba_internals import relying_on_numba
from golfsim.compiler.pipeline import LeanCompiler

with relying_on_numba():
    from numba.core.codegen import JITCodeLibrary
    from numba.core.registry import CPUDispatcher
    from numba.core.typing.templates import infer_global, make_intrinsic_template

Constant = Annotated[int, "known when compiling"]
"""For a helper's argument that goes into a type, as a number of lanes does."""


class _ForLinking(JITCodeLibrary):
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
