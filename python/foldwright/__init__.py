"""Folds and simplifies LLVM IR and MLIR.

>>> print(simplify("define i8 @f(i8 %x) { %y = sub i8 %x, %x  ret i8 %y }").splitlines()[-2])
  ret i8 0

Reading, passes and writing release the interpreter lock.
"""

from ._native import (
    Error,
    Function,
    Module,
    Operation,
    Options,
    Report,
    Rewrite,
    RuleInfo,
    Rules,
    TripCount,
    Value,
    __version__,
    built_in_rules,
    simplify_affine_map,
)

__all__ = [
    "Error",
    "Function",
    "Module",
    "Operation",
    "Options",
    "Report",
    "Rewrite",
    "RuleInfo",
    "Rules",
    "TripCount",
    "Value",
    "__version__",
    "built_in_rules",
    "simplify",
    "simplify_affine_map",
]


def simplify(source: str | bytes, options: Options | None = None) -> str:
    """The text of `source`, which is LLVM IR, bitcode or MLIR, after the default pipeline."""
    module = Module(source)
    module.simplify(options)
    return module.to_text()
