"""Running programs, and timing them."""
import json
import os
import shutil
import statistics
import subprocess
import sys
import time
from collections.abc import Callable
from pathlib import Path
from typing import Any, NamedTuple

PROGRAMS, WORK = (Path(argument).resolve() for argument in sys.argv[1:3])
KILN = PROGRAMS / "shaderkiln"
CORES = len(os.sched_getaffinity(0))


class Run(NamedTuple):
    wall: float
    cpu: float
    megabytes: float
    output: bytes

    def json(self) -> Any:
        return json.loads(self.output)


def run(*command: object, folder: Path | None = None) -> Run:
    start = time.perf_counter()
    with subprocess.Popen([str(word) for word in command], cwd=folder,
                          stdout=subprocess.PIPE) as process:
        output = process.stdout.read() if process.stdout else b""
        _, process.returncode, usage = os.wait4(process.pid, 0)
    if process.returncode:
        sys.exit(f"failed: {command}")
    return Run(time.perf_counter() - start, usage.ru_utime + usage.ru_stime,
               usage.ru_maxrss / 1000, output)


def median(rounds: int, once: Callable[[], Run]) -> Run:
    runs = [once() for _ in range(rounds)]
    return Run(statistics.median(r.wall for r in runs), statistics.median(r.cpu for r in runs),
               max(r.megabytes for r in runs), runs[0].output)


def show(what: str, figure: str) -> None:
    print(f"  {what:<42}{figure}", flush=True)


def build(manifest: Path, *options: object) -> Run:
    return run(KILN, "build", manifest.name, "-o", "out.pack", "--cache", "cache", "--json",
               *options, folder=manifest.parent)


def cold(manifest: Path, *options: object) -> Run:
    shutil.rmtree(manifest.parent / "cache", ignore_errors=True)
    return build(manifest, *options)
