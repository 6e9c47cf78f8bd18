"""Times whole processes."""

import os
import resource
import subprocess
import threading
import time
from dataclasses import dataclass

from corpus import Command

MEMORY_CAP = 8 << 30


@dataclass(frozen=True)
class Cost:
    wall: float
    processor: float
    memory: float


def cap_memory() -> None:
    resource.setrlimit(resource.RLIMIT_AS, (MEMORY_CAP, MEMORY_CAP))


def once(command: Command, limit: float) -> Cost | None:
    """The cost of one run, unless it fails or takes more than `limit` seconds."""
    quiet = subprocess.DEVNULL
    process = subprocess.Popen(command, stdout=quiet, stderr=quiet, preexec_fn=cap_memory)
    start, timer = time.perf_counter(), threading.Timer(limit, process.kill)
    timer.start()
    _, status, usage = os.wait4(process.pid, 0)
    wall, process.returncode = time.perf_counter() - start, status
    timer.cancel()
    return None if status else Cost(wall, usage.ru_utime + usage.ru_stime, usage.ru_maxrss)


def best(commands: list[Command], rounds: int = 5) -> list[Cost]:
    """The least cost of each command, over rounds that take them in turn."""
    runs: list[list[Cost]] = [[] for _ in commands]
    for _ in range(rounds):
        for command, costs in zip(commands, runs, strict=True):
            if (cost := once(command, 120)) is None:
                raise SystemExit(f"error: this failed: {' '.join(map(str, command))}")
            costs.append(cost)
    return [
        Cost(min(c.wall for c in it), min(c.processor for c in it), min(c.memory for c in it))
        for it in runs
    ]
