"""Prints foldwright's speed beside LLVM 22's on real programs, as Markdown tables."""

import argparse
import tempfile
from pathlib import Path
from statistics import geometric_mean

import corpus
import growth
from measure import best

COMBINE = "instcombine<no-verify-fixpoint>"
SIMPLIFY = f"function(sroa,early-cse,simplifycfg,{COMBINE})"
LOOPS = "loop(loop-rotate,indvars,loop-deletion)"
EARLY = "always-inline,function(lower-expect,sroa,early-cse,simplifycfg)"

# The name, the suffix of the input and the arguments.
JOBS: tuple[tuple[str, str, list[str]], ...] = (
    ("ll-print", ".ll", ["-S"]),
    ("ll-simplify", ".ll", ["-S", f"-passes={SIMPLIFY}"]),
    (
        "ll-loops",
        ".ll",
        ["-S", f"-passes=function(sroa,simplifycfg,{COMBINE},{LOOPS},simplifycfg,{COMBINE})"],
    ),
    ("ll-inline", ".ll", ["-S", f"-passes={EARLY},cgscc(inline,{SIMPLIFY}),globaldce"]),
    ("bc-simplify", ".bc", [f"-passes={SIMPLIFY}"]),
    ("mlir-print", ".mlir", []),
    ("mlir-simplify", ".mlir", ["--cse", "--canonicalize"]),
    ("mlir-raise", ".mlir", ["--affine-raise-from-memref", "--canonicalize"]),
    ("mlir-lower", ".mlir", corpus.LOWER_TO_LLVM),
)


def inputs(directory: Path, suffix: str) -> list[Path]:
    """The programs in one form, which are built the first time."""
    paths = []
    for program in corpus.PROGRAMS:
        text = directory / (program.name + program.suffix)
        if program.suffix != suffix.replace(".bc", ".ll"):
            continue
        if not text.exists():
            corpus.build(program, directory)
        if not (path := text.with_suffix(suffix)).exists():
            corpus.capture([corpus.LLVM_BIN / "llvm-as", text, "-o", path])
        paths.append(path)
    return paths


def print_ratios(product: Path, directory: Path, scratch: Path) -> None:
    print("| Job | Wall time | Processor time | Peak memory |\n|---|---|---|---|")
    for name, suffix, arguments in JOBS:
        tool, rows = "mlir-opt" if suffix == ".mlir" else "opt", []
        for path in inputs(directory, suffix):
            rest: corpus.Command = [*arguments, path, "-o", scratch / "out"]
            ours, theirs = best([[product, tool, *rest], [corpus.LLVM_BIN / tool, *rest]])
            rows.append([vars(theirs)[key] / figure for key, figure in vars(ours).items()])
        means = " | ".join(f"{geometric_mean(it):.1f}" for it in zip(*rows, strict=True))
        print(f"| `{name}` | {means} |", flush=True)


def print_phases(product: Path, directory: Path, scratch: Path) -> None:
    """Each phase is the difference between a run with it and one without."""
    source, output = directory / "sqlite.ll", scratch / "out"
    (scratch / "tiny.ll").write_text("define i8 @f(i8 %x) { %y = mul i8 %x, 8  ret i8 %y }")
    start: corpus.Command = [product, "opt", "-S", "-o", output]
    copy, read, verified, printed, passes, tiny = (
        1000 * cost.wall
        for cost in best(
            [
                ["dd", f"if={source}", f"of={output}", "bs=64M"],
                [*start, source, "-disable-output", "-disable-verify"],
                [*start, source, "-disable-output"],
                [*start, source],
                [*start, source, "-disable-output", f"-passes={SIMPLIFY}"],
                [product, "opt", "-S", scratch / "tiny.ll", f"-passes={SIMPLIFY}"],
            ]
        )
    )
    print("\n| Phase, on SQLite | Wall time |\n|---|---|")
    for name, milliseconds in (
        ("Only copying the bytes", copy),
        ("Starting and reading", read),
        ("Verifying", verified - read),
        ("The passes of `ll-simplify`", passes - verified),
        ("Printing the unchanged module", printed - verified),
        ("All of `ll-simplify`, on a tiny file", tiny),
    ):
        print(f"| {name} | {milliseconds:.0f} ms |")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--product", type=Path, default="target/release/foldwright")
    parser.add_argument("--programs", type=Path, default="target/programs", help="their folder")
    parser.add_argument("--chart", type=Path, help="also draw the growth, into this SVG file")
    args = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        print_ratios(args.product, args.programs.resolve(), Path(scratch))
        print_phases(args.product, args.programs.resolve(), Path(scratch))
        if args.chart:
            args.chart.write_text(growth.chart(args.product, Path(scratch)))


if __name__ == "__main__":
    main()
