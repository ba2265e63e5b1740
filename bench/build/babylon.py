"""Babylon.js's standard and PBR materials, from its npm package, as a manifest.

Babylon.js is Apache-2.0 licensed, by its authors. It is fetched on first use, and is no part of
shaderkiln.
"""
import json
import re
from pathlib import Path

from prepare import read_package

PACKAGE = "@babylonjs/core@9.37.1"
LIGHTS = 3
INCLUDE = re.compile(r"#include<(\w+)>(?:\((.*)\))?(?:\[(.*)\])?")
PRELUDE = """#version 450
#define WEBGL2
#define attribute in
#define texture2D texture
#define textureCube texture
#define texture2DLodEXT textureLod
#define textureCubeLodEXT textureLod
#if defined(DIFFUSE) || defined(ALBEDO) || defined(BUMP) || defined(EMISSIVE)
#define UV1
#define MAINUV1
#endif
#ifdef REFLECTION
#define REFLECTIONMAP_3D
#define REFLECTIONMAP_CUBIC
#endif
#ifdef SHADOWS
#define SHADOW0
#define SHADOWPCF0
#endif
"""
STAGE_PRELUDES = {
    "vertex": "#define varying out\n",
    "fragment": "#define varying in\n#define gl_FragColor color0\n"
                "layout(location = 0) out vec4 color0;\n",
}
PLUGIN_UNIFORMS = "vec2 vClearCoatParams; vec4 vClearCoatRefractionParams;"
SWITCHES = ["BUMP", "EMISSIVE", "REFLECTION", "SHADOWS", "FOG", "VERTEXCOLOR", "INSTANCES"]
SHARED = {"NORMAL": 1, "LIGHT0": 1, "DIRLIGHT0": 1, "LIGHT1": 1, "POINTLIGHT1": 1, "LIGHT2": 1,
          "SPOTLIGHT2": 1, "SPECULARTERM": 1, "BonesPerMesh": 32, "DIFFUSEDIRECTUV": 1,
          "ALBEDODIRECTUV": 1, "BUMPDIRECTUV": 1, "EMISSIVEDIRECTUV": 1}
MATERIALS: dict[str, tuple[list[str], dict[str, int]]] = {
    "default": (["DIFFUSE"], {}),
    "pbr": (["ALBEDO", "CLEARCOAT"],
            {"PBR": 1, "METALLICWORKFLOW": 1, "LODBASEDMICROSFURACE": 1, "ENVIRONMENTBRDF": 1,
             "BRDF_V_HEIGHT_CORRELATED": 1, "USEPHYSICALLIGHTFALLOFF": 1,
             "BASE_DIFFUSE_MODEL": 0, "DIELECTRIC_SPECULAR_MODEL": 0,
             "CONDUCTOR_SPECULAR_MODEL": 0}),
}


def resolve(text: str, chunks: dict[str, str]) -> str:
    """Replace Babylon's own form of include, which has substitutions and index ranges."""
    def replace(match: re.Match[str]) -> str:
        name, substitutions, indices = match.groups()
        if name.startswith("__decl__"):
            name = re.sub("Vertex|Fragment", "Ubo", name.removeprefix("__decl__")) + "Declaration"
        body = chunks.get(name, "")
        words = substitutions.split(",") if substitutions else []
        for old, new in zip(words[::2], words[1::2]):
            body = re.sub(old, new, body)
        if indices and ".." in indices:
            first, end = re.sub(r"maxSimultaneous\w+", str(LIGHTS), indices).split("..")
            body = "\n".join(body.replace("{X}", str(i)) for i in range(int(first), int(end)))
        return resolve(body.replace("{X}", indices or ""), chunks)

    return INCLUDE.sub(replace, text)


def prepare(folder: Path) -> Path:
    """Write the materials into a folder, and return their manifest."""
    folder.mkdir(parents=True, exist_ok=True)
    wanted = r"^package/Shaders/(ShadersInclude/\w+|(default|pbr)\.(vertex|fragment))\.js$"
    chunks = {Path(path).stem: found[1] for path, script in read_package(PACKAGE, wanted).items()
              if (found := re.search("const shader = `(.*?)`;", script, re.DOTALL))}
    shaders = {}
    for name, (switches, defines) in MATERIALS.items():
        for stage, prelude in STAGE_PRELUDES.items():
            text = resolve(chunks[f"{name}.{stage}"], chunks)
            text = re.sub(r"#define (inline|pbr_inline)\n|#extension .*", "", text)
            text = text.replace("#define ADDITIONAL_UBO_DECLARATION", PLUGIN_UNIFORMS)
            # Babylon's own preprocessor forgives a missing bracket.
            text = re.sub("#if .*", lambda m: m[0] + ")" * (m[0].count("(") - m[0].count(")")),
                          text)
            (folder / f"{name}.{stage[:4]}").write_text(PRELUDE + prelude + text + "\n")
        features: dict[str, object] = dict.fromkeys(switches + SWITCHES)
        features["NUM_BONE_INFLUENCERS"] = {"values": [0, 4]}
        shaders[name] = {
            "stages": {stage: f"{name}.{stage[:4]}" for stage in STAGE_PRELUDES},
            "defines": defines,
            "features": features,
            "rules": ["!(INSTANCES && NUM_BONE_INFLUENCERS > 0)"],
        }
    manifest = folder / "shaders.json"
    manifest.write_text(json.dumps({"auto_bind": True, "defines": SHARED, "shaders": shaders}))
    return manifest
