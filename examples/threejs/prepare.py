#!/usr/bin/env python3
"""Turn the physical material of the npm package `three` into files that shaderkiln builds.

usage: prepare.py FOLDER

Writes FOLDER/shaders.yaml and its sources. three.js is MIT licensed, by its authors. It is
fetched with npm on first use, and is no part of shaderkiln.
"""
import re
import shutil
import subprocess
import sys
import tarfile
from pathlib import Path

HERE = Path(__file__).resolve().parent
PACKAGE = "three@0.188.0"
DOWNLOADS = HERE.parents[1] / ".deps" / "npm"

# three.js writes these numbers into the text, and unrolls the loops that they bound.
COUNTS = {"NUM_DIR_LIGHTS": 1, "NUM_POINT_LIGHTS": 2, "NUM_DIR_LIGHT_SHADOWS": 1}
COUNT = re.compile(r"\b(NUM_[A-Z_]+|UNION_CLIPPING_PLANES)\b")
LOOP = re.compile(
    r"#pragma unroll_loop_start\s+for\s*\(\s*int i = (\w+);\s*i < (\w+);[^)]*\)\s*\{"
    r"(.*?)\}\s*#pragma unroll_loop_end",
    re.DOTALL,
)


def fetch(package: str) -> Path:
    """Return the tarball of an npm package, given as name@version."""
    tarball = DOWNLOADS / (package.lstrip("@").replace("/", "-").replace("@", "-") + ".tgz")
    if not tarball.exists():
        if not shutil.which("npm"):
            sys.exit(f"npm is needed to fetch {package}")
        DOWNLOADS.mkdir(parents=True, exist_ok=True)
        subprocess.run(["npm", "pack", "--silent", package], cwd=DOWNLOADS, check=True,
                       stdout=subprocess.DEVNULL)
    return tarball


def read_package(package: str, pattern: str) -> dict[str, str]:
    """Return the text of each file in a package whose path matches."""
    with tarfile.open(fetch(package)) as archive:
        return {
            member.name: stream.read().decode()
            for member in archive
            if re.search(pattern, member.name) and (stream := archive.extractfile(member))
        }


def unroll(loop: re.Match[str]) -> str:
    start, end = (int(bound) for bound in loop.group(1, 2))
    return "".join(
        re.sub(r"\[\s*i\s*\]", f"[ {i} ]", loop[3]).replace("UNROLLED_LOOP_INDEX", str(i))
        for i in range(start, end)
    )


def adapt(text: str) -> str:
    text = COUNT.sub(lambda name: str(COUNTS.get(name[0], 0)), text)
    text = LOOP.sub(unroll, text)
    # `average` is built into glslang's GLSL ES, and glslc refuses a loose bool.
    text = re.sub(r"\baverage\b", "average3", text)
    return re.sub(r"uniform bool (\w+);", r"uniform int \1Int;\n#define \1 (\1Int != 0)", text)


def prepare(folder: Path) -> Path:
    """Write the material into a folder, and return its manifest."""
    (folder / "chunks").mkdir(parents=True, exist_ok=True)
    wanted = r"src/renderers/shaders/(ShaderChunk/\w+|ShaderLib/meshphysical)\.glsl\.js$"
    for path, script in read_package(PACKAGE, wanted).items():
        name = Path(path).name.removesuffix(".glsl.js")
        texts = re.findall(r"`\n(.*?)\n?`;", script, re.DOTALL)
        names = [f"{name}_vert", f"{name}_frag"] if "ShaderLib" in path else [name]
        for chunk, text in zip(names, texts):
            (folder / "chunks" / chunk).write_text(adapt(text) + "\n")
    for name in ("shaders.yaml", "prelude.glsl", "physical.vert", "physical.frag"):
        shutil.copyfile(HERE / name, folder / name)
    return folder / "shaders.yaml"


if __name__ == "__main__":
    if len(sys.argv) != 2:
        sys.exit(__doc__)
    print(prepare(Path(sys.argv[1])))
