"""What the processor offers. No answer depends on it."""

from typing import Any

from numba.core import codegen, config

WIDTHS = (32, 64)
"""The numbers of lanes in use. Code for either runs on any processor."""


def features_of(context: Any) -> set[str]:
    """What the code that numba is emitting may use: "avx2", for one, or "aarch64"."""
    triple, _, features = context.codegen().magic_tuple()
    architecture = triple.partition("-")[0].replace("arm64", "aarch64")
    return {architecture} | {each[1:] for each in features.split(",") if each.startswith("+")}


def _lanes() -> int:
    chosen = config.CPU_FEATURES
    features = codegen.get_host_cpu_features() if chosen is None else chosen
    return 64 if "+avx512bw" in features.split(",") else 32


LANES = _lanes()
"""Games side by side: a byte each of one AVX-512 or AVX2 register, or of two smaller ones."""
