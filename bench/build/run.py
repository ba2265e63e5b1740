"""The build side's benchmarks, each beside its baseline.

usage: run.py PROGRAMS WORK [NAME...]
"""
import json
import shutil
import statistics
import subprocess
import sys
import time
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import babylon
import prepare
import studio
import synthetic
from measure import CORES, KILN, PROGRAMS, WORK, Run, build, cold, median, run, show


def edit(manifest: Path, name: str, old: str, new: str) -> str:
    path = manifest.parent / name
    path.write_text(path.read_text().replace(old, new, 1))
    result = build(manifest)
    stats = result.json()
    return (f"{stats['compiled']} of {stats['compiled'] + stats['cache_hits']} texts compiled, "
            f"{result.wall * 1e3:.0f} ms")


def time_pack(manifest: Path) -> None:
    size = (manifest.parent / "out.pack").stat().st_size
    found = run(PROGRAMS / "bench-pack", manifest.name, "out.pack", "cache",
                folder=manifest.parent).json()
    show("pack", f"{size} bytes, {found['raw_bytes'] / size:.1f}x smaller than raw modules")
    show("open, look up, decode", f"{found['open_us']} us, {found['lookup_ns']} ns, "
         f"{found['decode_us']} us for {found['module_bytes']} bytes")
    show("one cached variant through the API", f"{found['request_ms']} ms")


def against_glslc(manifest: Path, flags: Callable[[str], list[str]], every: int) -> None:
    """Times a cold build beside glslc, which is run on every so many variants."""
    lines = run(KILN, "list", manifest).output.decode().splitlines()
    jobs = [(shader, features, stage) for shader, *features in map(str.split, lines[::every])
            for stage in ("vertex", "fragment")]

    def glslc(job: tuple[str, list[str], str]) -> Run:
        shader, features, stage = job
        return run("glslc", "-O", "--target-env=opengl", "-fauto-map-locations",
                   "-fauto-bind-uniforms", "-w", *flags(shader), *(f"-D{f}" for f in features),
                   f"{shader}.{stage[:4]}", "-o", "-", folder=manifest.parent)

    with ThreadPoolExecutor(CORES) as pool:
        baseline = list(pool.map(glslc, jobs))
    theirs = sum(r.cpu for r in baseline) * len(lines) * 2 / len(jobs)
    ours = median(3, lambda: cold(manifest))
    show("cold build, CPU", f"{ours.cpu:.2f} s for {len(lines)} variants, "
         f"{ours.json()['compiled']} texts; glslc {theirs:.1f} s: {theirs / ours.cpu:.1f}x less")
    size = sum(len(run(KILN, "extract", manifest.parent / "out.pack", "--shader", shader,
                       "--stage", stage, "-D", " ".join(features), "-o", "-").output)
               for shader, features, stage in jobs)
    show("module size over glslc's", f"{size / sum(len(r.output) for r in baseline):.3f}")
    time_pack(manifest)


def threejs(folder: Path) -> None:
    manifest = prepare.prepare(folder)
    against_glslc(manifest, lambda shader: ["-Ichunks"], 1)
    show("no-op", f"{median(21, lambda: build(manifest)).wall * 1e3:.1f} ms")
    show("edit to a comment", edit(manifest, "chunks/common", "//", "// One more line.\n//"))
    show("edit that no variant enables", edit(manifest, "chunks/dithering_fragment", "=", "+="))
    show("edit under FOG_EXP2", edit(manifest, "chunks/fog_fragment", "exp(", "exp2("))


def babylonjs(folder: Path) -> None:
    def flags(shader: str) -> list[str]:
        defines = {**babylon.SHARED, **babylon.MATERIALS[shader][1]}
        return [f"-D{name}={value}" for name, value in defines.items()]

    against_glslc(babylon.prepare(folder), flags, 5)


def threads(folder: Path) -> None:
    manifest = prepare.prepare(folder)
    one = median(3, lambda: cold(manifest, "-j1")).wall
    show("three.js on 1 thread", f"{one:.3f} s")
    for count in sorted({2, CORES // 4, CORES // 2, CORES} - {0, 1}):
        wall = median(5, lambda: cold(manifest, "-j", count)).wall
        show(f"on {count} threads", f"{wall:.3f} s: {one / wall:.2f}x")


def no_op(folder: Path) -> None:
    manifest = synthetic.distinct(folder, 4)
    cold(manifest)
    inputs = " ".join(path.name for path in folder.iterdir() if path.suffix[1:] in
                      ("glsl", "frag", "json"))
    (folder / "build.ninja").write_text(
        f"inputs = {inputs}\nrule make\n  command = echo $out: $inputs >$out.d && : >$out\n"
        "  depfile = $out.d\n  deps = gcc\n" +
        "".join(f"build out/{i}.spv: make s.frag\n" for i in range(10000)))
    run("ninja", folder=folder)
    ninja = median(21, lambda: run("ninja", folder=folder))
    ours = median(21, lambda: build(manifest))
    if b"no work" not in ninja.output or ours.json()["modules"] != 10000:
        sys.exit("the no-op builds were not what they should be")
    show("10,000 modules, 59 inputs", f"{ours.wall * 1e3:.1f} ms; ninja {ninja.wall * 1e3:.1f} ms: "
         f"{ninja.wall / ours.wall:.1f}x faster")
    show("edit to a comment", edit(manifest, "h1.glsl", "// A", "// One"))


def variants(folder: Path) -> None:
    for total in (200, 2000):
        manifest = synthetic.ruled(folder / f"rules{total}", total)
        show(f"count {total} switches with local rules",
             f"{median(5, lambda: run(KILN, 'count', manifest)).wall * 1e3:.1f} ms")
    for total in (8, 40):
        manifest = synthetic.sparse(folder / f"sparse{total}", total)
        quiet = ("sh", "-c", '"$0" build "$1" -o "$1.pack" --no-cache 2>/dev/null', KILN, manifest)
        show(f"build {total} switches, 8 read", f"{median(5, lambda: run(*quiet)).wall:.3f} s")
    manifest = synthetic.many(folder / "many", 1000)
    show("1,000 small shaders, cold", f"{cold(manifest).wall:.2f} s")
    show("no-op", f"{median(21, lambda: build(manifest)).wall * 1e3:.1f} ms")
    show("edit to one", edit(manifest, "s7.frag", "7.5", "7.25"))


def large(folder: Path) -> None:
    manifest = synthetic.distinct(folder, 5)
    result = cold(manifest, "-j2")
    show("100,000 distinct modules on 2 threads", f"{result.megabytes:.0f} MB, {result.wall:.0f} s")
    show("no-op", f"{median(5, lambda: build(manifest)).wall * 1e3:.1f} ms")
    show("edit to a comment", edit(manifest, "h1.glsl", "// A", "// One"))
    time_pack(manifest)


def watch(folder: Path) -> None:
    manifest = prepare.prepare(folder)
    cold(manifest)
    path = folder / "chunks/opaque_fragment"
    text = path.read_text()
    times = []
    with subprocess.Popen([KILN, "watch", manifest, "-o", "out.pack", "--cache", "cache", "--json"],
                          cwd=folder, stdout=subprocess.PIPE) as process:
        assert process.stdout
        process.stdout.readline()
        for i in range(11):
            time.sleep(0.1)
            start = time.perf_counter()
            path.write_text(text + "#if defined(USE_TANGENT) && defined(USE_CLEARCOAT_NORMALMAP) "
                            f"&& defined(FOG_EXP2)\ngl_FragColor *= {i}.5;\n#endif\n")
            compiled = json.loads(process.stdout.readline())["compiled"]
            times.append((time.perf_counter() - start) * 1e3)
        process.terminate()
    show(f"save to new pack, {compiled} texts",
         f"{statistics.median(times):.0f} ms; the first {times[0]:.0f}, the worst {max(times):.0f}")


def refusal(folder: Path) -> None:
    manifest = synthetic.distinct(folder, 12)
    refused = ("sh", "-c", '! "$0" build "$1" -o "$1.pack" 2>/dev/null', KILN, manifest)
    show("10^12 distinct texts", f"{median(3, lambda: run(*refused)).wall:.2f} s")


for bench in (threejs, babylonjs, threads, no_op, variants, large, watch, refusal,
              studio.remote, studio.shards, studio.external):
    if bench.__name__ in sys.argv[3:] or not sys.argv[3:]:
        print(bench.__name__, flush=True)
        shutil.rmtree(WORK / bench.__name__, ignore_errors=True)
        bench(WORK / bench.__name__)
        shutil.rmtree(WORK / bench.__name__)
