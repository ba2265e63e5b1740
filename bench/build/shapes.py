"""Projects that each grow in one direction, for width.py."""
import json
from collections.abc import Mapping
from pathlib import Path

from synthetic import START

VERTEX = "#version 450\nvoid main() { gl_Position = vec4(gl_VertexIndex); }\n"


def write(folder: Path, files: Mapping[str, str], shaders: Mapping[str, object]) -> Path:
    """The manifest is YAML in block style, as people write it."""
    for name, text in {"plain.vert": VERTEX, **files}.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_text(text)
    lines = ["include: [library]", "shaders:"]
    for name, features in shaders.items():
        lines += [f"  {name}:", "    stages:", "      vertex: plain.vert",
                  f"      fragment: {name}.frag", f"    features: {json.dumps(features)}"]
    (folder / "shaders.yaml").write_text("\n".join(lines) + "\n")
    return folder / "shaders.yaml"


def main(*lines: str) -> str:
    return "\n".join(("void main() {", "color = gl_FragCoord;", *lines, "}\n"))


def shaders(folder: Path, size: int) -> Path:
    """Small shaders of 4 variants, each with uniforms of its own, over one library."""
    files = {"library/tone.glsl": "#pragma once\n" + "".join(
        f"vec4 tone{i}(vec4 c) {{ return c / (c + {i}.5); }}\n" for i in range(20))}
    for i in range(size):
        files[f"effect{i}.frag"] = (
            f"{START}#include <tone.glsl>\n"
            f"layout(binding = 0) uniform Effect{i} {{ vec4 tint; }};\n"
            + main(f"color = tone{i % 20}(color * tint + {i}.0);", "#ifdef DITHER",
                   "color += fract(color * 7.0);", "#endif", "#if TAPS > 1", "color *= color;",
                   "#endif"))
    return write(folder, files, {f"effect{i}": {"DITHER": None, "TAPS": {"values": [1, 2]}}
                                 for i in range(size)})


def texts(folder: Path, size: int) -> Path:
    """One shader with `size` distinct texts, from two long lists of values."""
    files = {"library/empty.glsl": "", "graded.frag": START + main(
        "color = pow(color, vec4(CURVE)) + float(LEVEL);", "#ifdef INVERT", "color = 1.0 - color;",
        "#endif")}
    curves = min(size // 2, 25)
    return write(folder, files, {"graded": {
        "INVERT": None, "CURVE": {"values": [i + 2.5 for i in range(curves)]},
        "LEVEL": {"values": list(range(1, size // 2 // curves + 1))}}})


def includes(folder: Path, size: int) -> Path:
    """Guarded headers, up to 40 deep, that each include three from the level below."""
    width = max(size // 40, 2)
    files = {}
    for i in range(size):
        below = [(i // width + 1) * width + (i * 7 + step) % width for step in range(3)]
        files[f"library/level{i // width}/h{i}.glsl"] = (
            f"#ifndef H{i}\n#define H{i}\n" +
            "".join(f"#include <level{j // width}/h{j}.glsl>\n" for j in below if j < size) +
            f"// What this part of the library is for.\n#ifdef F{i % 3}\n#define K{i} {i}.5\n"
            f"#else\n#define K{i} 1.0\n#endif\n#endif\n")
    files["deep.frag"] = (START + "".join(f"#include <level0/h{i}.glsl>\n" for i in range(width)) +
                          main(*(f"color = sin(color + K{size - 1 - i});" for i in range(3))))
    return write(folder, files, {"deep": dict.fromkeys(("F0", "F1", "F2"))})


def features(folder: Path, size: int) -> Path:
    """Switches that each require the one before."""
    names = [f"LAYER_{i}" for i in range(size)]
    files = {"library/empty.glsl": "", "layered.frag": START + main(*(
        f"#ifdef {name}\ncolor = sin(color + {i}.5);\n#endif" for i, name in enumerate(names)))}
    return write(folder, files, {"layered": {
        name: {"requires": names[i - 1]} if i else None for i, name in enumerate(names)}})
