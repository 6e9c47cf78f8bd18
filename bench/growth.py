"""Draws how the time on huge generated inputs grows, beside LLVM's."""

from math import log10
from pathlib import Path

import corpus
import shapes
from measure import once

SHAPES = ("ll-arith-chain", "ll-diamonds", "mlir-affine-sum", "mlir-nested-regions")
SIZES = (1_000, 10_000, 100_000, 1_000_000)
LIMIT_S = 20
WIDTH, HEIGHT, LEFT, TOP = 170, 160, 50, 45
COLOURS = {"foldwright": "#0b6bcb", "LLVM 22": "#c2410c"}


def times(product: Path, shape: shapes.Shape, scratch: Path) -> dict[str, list[float]]:
    """Each tool's seconds at each size, up to the first at which it fails or runs out of time."""
    tool = "opt" if shape.extension == "ll" else "mlir-opt"
    starts: dict[str, corpus.Command] = {
        "foldwright": [product, tool],
        "LLVM 22": [corpus.LLVM_BIN / tool],
    }
    found: dict[str, list[float]] = {name: [] for name in starts}
    source = scratch / f"shape.{shape.extension}"
    for index, size in enumerate(SIZES):
        with source.open("w") as file:
            shapes.write(shape.emit(size), file)
        for name, start in starts.items():
            command = [*start, *shape.peer_args.split(), source]
            if len(found[name]) == index and (cost := once(command, LIMIT_S)):
                found[name].append(cost.wall)
    return found


def place(index: int, seconds: float) -> tuple[int, int]:
    return WIDTH * index // (len(SIZES) - 1), round(HEIGHT * (1.5 - log10(seconds)) / 4.5)


def panel(name: str, found: dict[str, list[float]]) -> str:
    parts = [f'<text x="0" y="-8" font-weight="bold">{name}</text>']
    for label, seconds in (
        ("1 ms", 0.001),
        ("10 ms", 0.01),
        ("0.1 s", 0.1),
        ("1 s", 1),
        ("10 s", 10),
    ):
        y = place(0, seconds)[1]
        parts.append(f'<path d="M0 {y}h{WIDTH}" stroke="#ddd"/>')
        parts.append(f'<text x="-6" y="{y + 4}" text-anchor="end">{label}</text>')
    for index, label in enumerate(("1k", "10k", "100k", "1M")):
        x = place(index, 1)[0]
        parts.append(f'<text x="{x}" y="{HEIGHT + 16}" text-anchor="middle">{label}</text>')
    for tool, all_seconds in found.items():
        points, colour = [place(*it) for it in enumerate(all_seconds)], COLOURS[tool]
        line = " ".join(f"{x},{y}" for x, y in points)
        parts.append(f'<polyline points="{line}" fill="none" stroke="{colour}" stroke-width="2"/>')
        parts += [f'<circle cx="{x}" cy="{y}" r="3" fill="{colour}"/>' for x, y in points]
    return "\n".join(parts)


def chart(product: Path, scratch: Path) -> str:
    step = LEFT + WIDTH + 20
    panels = [
        f'<g transform="translate({LEFT + step * index} {TOP})">\n'
        f"{panel(name, times(product, shapes.SHAPES[name], scratch))}\n</g>\n"
        for index, name in enumerate(SHAPES)
    ]
    tools = " and ".join(f'<tspan fill="{it}">{name}</tspan>' for name, it in COLOURS.items())
    return (
        f'<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 {step * len(SHAPES)} '
        f'{TOP + HEIGHT + 25}" font-family="sans-serif" font-size="12">\n'
        '<rect width="100%" height="100%" fill="white"/>\n'
        f'<text x="{LEFT}" y="16">Wall time of {tools} by size. '
        f"A line ends where the tool crashes or takes over {LIMIT_S} s.</text>\n"
        f"{''.join(panels)}</svg>\n"
    )
