"""Every command and every call of a frame or a load, on tiny, usual and ten-times inputs.

usage: width.py PROGRAMS WORK [NAME...]
"""
import shutil
import sys
import time
from collections.abc import Callable
from pathlib import Path

import babylon
import shapes
from measure import KILN, PROGRAMS, WORK, Run, build, cold, median, run

Times = dict[str, float]


def commands(manifest: Path) -> Times:
    """Milliseconds of the whole process."""
    folder = manifest.parent

    def kiln(*arguments: object) -> Run:
        return run(KILN, *arguments, folder=folder)

    def repeated(once: Callable[[], Run]) -> float:
        first = once().wall
        return (first if first > 2 else median(5, once).wall) * 1e3

    def edited(text: str) -> Run:
        with source.open("a") as file:
            file.write(text.format(time.monotonic_ns()))
        return build(manifest)

    def without_pack() -> Run:
        (folder / "out.pack").unlink()
        return build(manifest)

    listed = kiln("list", manifest).output.decode().splitlines()
    variants = [line.partition(" ")[::2] for line in listed]
    shader, features = variants[-1]
    source = folder / f"{shader}.frag"
    variant = ("--shader", shader, "--stage", "fragment", "-D", features)
    for name, lines in (("all.log", variants), ("some.log", variants[::10])):
        (folder / name).write_text("shaderkiln usage 1\n" + "".join(
            f"{shader} | {features} | opaque | level\n" for shader, features in lines))
    (folder / "make.cfg").write_text("".join(
        f"{path.name} -T ps -D A={{0,1}} -D B={{0,1,2}}\n" for path in folder.glob("*.frag")))
    cache = ("--cache", "cache")
    times = {"build, cold": repeated(lambda: cold(manifest))}
    time.sleep(2.1)  # until then, a build trusts no file's time
    for name, once in {
        "build, no-op": lambda: build(manifest),
        "build, the pack deleted": without_pack,
        "build, a comment edited": lambda: edited("// {}\n"),
    }.items():
        times[name] = repeated(once)
    for name, arguments in {
        "build --header": ("build", manifest, "-o", "h.pack", "--header", "h.h", "-q", *cache),
        "build --used": ("build", manifest, "-o", "u.pack", "--used", "some.log", "-q", *cache),
        "report": ("report", manifest, "-o", "report.html", "-q", *cache),
        "count": ("count", manifest),
        "list": ("list", manifest),
        "expand": ("expand", manifest, *variant),
        "extract": ("extract", "out.pack", *variant, "-o", "-"),
        "inspect": ("inspect", "out.pack"),
        "verify": ("verify", "out.pack"),
        "usage merge": ("usage", "merge", "all.log", "some.log", "-o", "merged.log"),
        "init": ("init", "-I", "library", *(path.name for path in folder.glob("*.frag"))),
        "import": ("import", "make.cfg"),
        "cache stats": ("cache", "stats", *cache),
        "cache gc": ("cache", "gc", *cache),
    }.items():
        times[name] = repeated(lambda: kiln(*arguments))
    return times


def calls(*arguments: object, folder: Path | None = None) -> Times:
    """Nanoseconds."""
    lines = run(PROGRAMS / "bench-calls", *arguments, folder=folder).output.decode().splitlines()
    return {name: float(ns) for name, ns in (line.split("\t") for line in lines)}


def show(title: str, sizes: tuple[int, ...], columns: list[Times]) -> None:
    print(f"\n{title:<44}" + "".join(f"{size:>14,}" for size in sizes))
    for name in columns[0]:
        print(f"{name:<44}" + "".join(f"{column[name]:>14,.1f}" for column in columns), flush=True)


def project(name: str, make: Callable[[Path, int], Path], sizes: tuple[int, ...]) -> None:
    of_commands, of_calls = [], []
    for size in sizes:
        folder = WORK / f"{name}-{size}"
        shutil.rmtree(folder, ignore_errors=True)
        manifest = make(folder, size)
        of_commands.append(commands(manifest))
        of_calls.append(calls("project", manifest.name, "out.pack", "cache", "all.log",
                              folder=folder))
        of_commands[-1]["cache clear"] = run(KILN, "cache", "clear", "--cache", "cache",
                                             folder=folder).wall * 1e3
    show(f"{name}: ms", sizes, of_commands)
    show(f"{name}: ns", sizes, of_calls)


def scene(name: str, sizes: tuple[int, ...]) -> None:
    show(f"{name}: ns", sizes, [calls(name, size) for size in sizes])


BENCHES: dict[str, Callable[[str], None]] = {
    "shaders": lambda name: project(name, shapes.shaders, (10, 1000, 10000)),
    "texts": lambda name: project(name, shapes.texts, (50, 5000, 50000)),
    "includes": lambda name: project(name, shapes.includes, (10, 1000, 10000)),
    "features": lambda name: project(name, shapes.features, (5, 50, 500)),
    "babylon": lambda name: project(name, lambda folder, _: babylon.prepare(folder), (1152,)),
    "draws": lambda name: scene(name, (100, 20000, 200000)),
    "states": lambda name: scene(name, (4, 400, 4000)),
}
for chosen in sys.argv[3:] or BENCHES:
    BENCHES[chosen](chosen)
