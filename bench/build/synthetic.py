"""Generated projects, for sizes that no material at hand has."""
import json
from collections.abc import Mapping
from pathlib import Path

HEADERS = 57  # with the stage and the manifest, 59 inputs
START = "#version 450\nlayout(location = 0) out vec4 color;\n"


def write(folder: Path, files: Mapping[str, str], shaders: Mapping[str, object]) -> Path:
    folder.mkdir(parents=True, exist_ok=True)
    for name, text in files.items():
        (folder / name).write_text(text)
    (folder / "shaders.json").write_text(json.dumps({"shaders": shaders}))
    return folder / "shaders.json"


def switches(names: list[str]) -> str:
    return "".join(f"#ifdef {name}\ncolor = sin(color + {i}.5);\n#endif\n"
                   for i, name in enumerate(names))


def distinct(folder: Path, digits: int) -> Path:
    """10 to the power of `digits` variants, every one a different module, over 57 headers."""
    files = {f"h{i}.glsl": f"#pragma once\n{'// A line of commentary on the code below.' * 40}\n"
             f"#define STEP{i}(v) (cos(v * {i}.25).yzwx + v)\n" for i in range(HEADERS)}
    files["s.frag"] = (
        START + "".join(f'#include "{name}"\n' for name in files) +
        "void main() {\ncolor = gl_FragCoord;\n" +
        "".join(f"color = STEP{i}(color);\n" for i in range(HEADERS)) +
        "".join(f"color = sin(color + {i}.5 + float(N{i}));\n" for i in range(digits)) + "}\n")
    features = {f"N{i}": {"values": list(range(10))} for i in range(digits)}
    return write(folder, files, {"s": {"stages": {"fragment": "s.frag"}, "features": features}})


def sparse(folder: Path, total: int) -> Path:
    """Two stages that each read the same 8 of `total` switches."""
    names = [f"F{i}" for i in range(total)]
    body = "color = vec4(SOURCE);\n" + switches(names[::total // 8])
    files = {"s.vert": START + "#define SOURCE gl_VertexIndex\nvoid main() {\n" + body + "}\n",
             "s.frag": START + "#define SOURCE gl_FragCoord\nvoid main() {\n" + body + "}\n"}
    stages = {"vertex": "s.vert", "fragment": "s.frag"}
    return write(folder, files, {"s": {"stages": stages, "features": dict.fromkeys(names)}})


def ruled(folder: Path, total: int) -> Path:
    """Switches with rules among each few neighbours."""
    rules = [f"!(F{i} && F{i + 1}) || F{i + 3} || !F{i + 5}" for i in range(total - 5)]
    features = dict.fromkeys(f"F{i}" for i in range(total))
    return write(folder, {}, {"s": {"stages": {"fragment": "s.frag"}, "features": features,
                                    "rules": rules}})


def many(folder: Path, total: int) -> Path:
    """Small shaders of 4 variants each, in files of their own."""
    files = {f"s{i}.frag": START + f"void main() {{\ncolor = gl_FragCoord * {i}.5;\n" +
             switches(["A", "B"]) + "}\n" for i in range(total)}
    return write(folder, files, {name: {"stages": {"fragment": name},
                                        "features": {"A": None, "B": None}} for name in files})
