"""The shared cache, shards and an external compiler, on the three.js material."""
import asyncio
import json
import statistics
import sys
import threading
from pathlib import Path

import prepare
from measure import CORES, KILN, build, cold, median, run, show
from nginx import Nginx, free_port

OPENGL = ["--target-env=opengl", "-fauto-map-locations", "-fauto-bind-uniforms"]


def delayed(port: int, round_trip: float) -> int:
    """Start a relay to a local port that holds data back as distance would. Return its port."""
    loop = asyncio.new_event_loop()

    async def carry(source: asyncio.StreamReader, sink: asyncio.StreamWriter) -> None:
        while data := await source.read(1 << 16):
            loop.call_later(round_trip / 2, sink.write, data)
        loop.call_later(round_trip, sink.close)

    async def serve(reader: asyncio.StreamReader, writer: asyncio.StreamWriter) -> None:
        await asyncio.sleep(round_trip)  # the handshake
        far_reader, far_writer = await asyncio.open_connection("127.0.0.1", port)
        await asyncio.gather(carry(reader, far_writer), carry(far_reader, writer))

    own = free_port()
    loop.run_until_complete(asyncio.start_server(serve, "127.0.0.1", own))
    threading.Thread(target=loop.run_forever, daemon=True).start()
    return own


def remote(folder: Path) -> None:
    manifest = prepare.prepare(folder)
    server = Nginx(folder / "server")
    try:
        alone = median(3, lambda: cold(manifest)).wall
        show("cold build", f"{alone:.3f} s")
        show("filling the shared cache",
             f"{cold(manifest, '--remote-cache', server.url).wall:.3f} s")
        far = f"http://127.0.0.1:{delayed(server.port, 0.020)}/cache"
        for name, url in (("loopback", server.url), ("20 ms of round trip", far)):
            warm = median(5, lambda: cold(manifest, "--remote-cache", url))
            show(f"warm, {name}", f"{warm.wall:.3f} s, {warm.json()['compiled']} compiled: "
                 f"{alone / warm.wall:.1f}x faster")
        entries = server.entries()
        show("bytes an entry", f"{sum(e.stat().st_size for e in entries) / len(entries):.0f}")
    finally:
        server.stop()


def shards(folder: Path) -> None:
    manifest = prepare.prepare(folder)
    texts = cold(manifest).json()["compiled"]
    alone = (folder / "out.pack").read_bytes()
    runs = [run(KILN, "build", manifest, "--shard", f"{i + 1}/8", "--cache", folder / "shared",
                "-j1", "--json") for i in range(8)]
    assembly = build(manifest, "--cache", "shared")
    if (folder / "out.pack").read_bytes() != alone or assembly.json()["compiled"]:
        sys.exit("the shards' pack is not that of one machine")
    times = [r.cpu for r in runs]
    show("8 shards", f"{sum(r.json()['compiled'] for r in runs)} compiles for {texts} texts; the "
         f"slowest {max(times) / statistics.mean(times):.2f}x the mean of "
         f"{statistics.mean(times):.2f} s")
    show("assembling the pack", f"{assembly.wall * 1e3:.0f} ms")


def external(folder: Path) -> None:
    """glslc gives each stage its own locations, so here each stage is a shader of its own."""
    variants = [line.split()[1:] for line in
                run(KILN, "list", prepare.prepare(folder)).output.decode().splitlines()]
    head, _, shader = (folder / "shaders.yaml").read_text().partition("  physical:\n")
    manifest = folder / "external.yaml"
    compiler = {"preset": "glslc", "arguments": OPENGL}
    manifest.write_text(
        head.replace("auto_bind: true", "compiler: " + json.dumps(compiler)) +
        "  vertex:\n" + shader.replace("      fragment: physical.frag\n", "") +
        "  fragment:\n" + shader.replace("      vertex: physical.vert\n", ""))
    (folder / "build.ninja").write_text(
        f"rule glslc\n  command = glslc -O {' '.join(OPENGL)} -Ichunks $defines $in -o $out\n" +
        "".join(f"build out/{i}.{stage}: glslc physical.{stage}\n  defines = "
                f"{' '.join('-D' + name for name in names)}\n"
                for i, names in enumerate(variants) for stage in ("vert", "frag")))
    theirs, ours = run("ninja", "-j", CORES, folder=folder), cold(manifest)
    show("external glslc, CPU", f"{ours.cpu:.1f} s for {ours.json()['compiled']} texts; ninja "
         f"{theirs.cpu:.1f} s: {theirs.cpu / ours.cpu:.2f}x less")
    show("again, from the cache", f"{build(manifest).wall * 1e3:.0f} ms")
