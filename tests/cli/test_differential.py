"""On generated sources, each module is byte for byte what glslang gives for the variant's defines.

SHADERKILN_SEEDS sets how many sources are tried.
"""
import os
import random
import subprocess
import unittest

from project import Project, defines

FEATURES = {"A": None, "B": {"requires": "A"}, "C": None, "N": {"values": [0, 3]},
            "Q": {"values": ["LOW", "HIGH"]}}
OBJECTS = ["M0", "M1", "M2"]
BUILTINS = ["GL_ES", "VULKAN", "GL_core_profile", "GL_FRAGMENT_SHADER", "GL_EXT_shader_io_blocks",
            "GL_ARB_gpu_shader5", "GL_KHR_shader_subgroup_basic", "GL_SPIRV"]
START = """#extension GL_GOOGLE_include_directive : require
precision highp float;
precision highp int;
layout(location = 0) out int result;
#define M0 1
#define M1 N
#define M2 (M0 + 2)
#define F(x, y) ((x) * 3 - (y))
#ifdef GL_ES
#define JOIN(x, y) (v1 * y)
#else
#define JOIN(x, y) x##y
#endif
void main() {
int v0 = 0, v1 = 1;
"""


class Generator:
    def __init__(self, seed):
        self.rng = random.Random(seed)
        self.version = self.rng.choice(["450", "460 core", "310 es", "320 es"])
        self.files = {}

    def value(self, depth, macros=OBJECTS, calls=True):
        pick = self.rng.choice
        if depth == 0 or self.rng.random() < 0.3:
            return pick([str(self.rng.randrange(9)), "0x1F", "010", "N", "Q", *macros])
        left, right = (self.value(depth - 1, macros, calls) for _ in range(2))
        return pick([f"{left} {pick('+-*&|^')} {right}", f"({left}) / 2", f"-({left})",
                     f"~({left})", f"({left}) /* note */ << 1", *[f"F({left}, {right})"] * calls])

    def condition(self, depth):
        pick = self.rng.choice
        name = pick(["A", "B", "C", "D", "A", "B", "C", pick(BUILTINS)])
        if depth == 0:
            return pick([f"defined({name})", f"!defined {name}", "Q == HIGH", "__VERSION__ > 400",
                         f"({self.value(2)}) {pick(['<', '>=', '==', '!='])} ({self.value(1)})",
                         f"(defined({name}) && {name} > 0)",
                         *([] if "es" in self.version else [name])])
        left, right = self.condition(depth - 1), self.condition(depth - 1)
        return pick([f"{left} && {right}", f"({left} || {right})", f"!({left})", left])

    def conditional(self, depth):
        name = self.rng.choice("ABCD")
        text = self.rng.choice([f"#ifdef {name}", f"#  ifndef {name} // note",
                                f"#if {self.condition(2)}"]) + "\n" + self.block(depth - 1)
        for _ in range(self.rng.randrange(2)):
            text += f"#elif {self.condition(1)}\n{self.block(depth - 1)}"
        return text + self.rng.choice(["", "#else\n" + self.block(depth - 1)]) + "#endif\n"

    def include(self, depth):
        if self.files and self.rng.random() < 0.4:
            return f'#include "{self.rng.choice(list(self.files))}"\n'
        text = self.block(depth - 1)
        name = f"h{len(self.files)}"
        guarded = f"#ifndef {name}_H\n#define {name}_H\n{text}#endif\n"
        self.files[f"{name}.h"] = self.rng.choice([text, guarded])
        return f'#include "{name}.h"\n'

    def line(self, depth):
        index = self.rng.randrange(len(OBJECTS))
        choices = [
            lambda: f"result = result * 5 + ({self.value(3)});\n",
            lambda: f"result ^= F({self.value(1)},\n  {self.value(1)}) + JOIN(v, {index % 2});\n",
            lambda: f"result -= 1 +\n#ifdef {self.rng.choice('ABCD')}\n2 *\n#endif\nM{index};\n",
            lambda: f"#undef M{index}\n#define M{index} \\\n"
                    f"{self.value(2, OBJECTS[:index], False)}\n",
            lambda: f"#undef F\n#define F(x, y) ((y) {self.rng.choice('+-^')} (x) * N)\n",
            lambda: self.rng.choice(["#undef D\n", "#undef D\n#define D 2\n", "#undef C\n"]),
            lambda: "/* #endif\n*/ result += __LINE__; // #else\n",
        ]
        nested = [lambda: self.conditional(depth)] * 4 + [lambda: self.include(depth)]
        return self.rng.choice(choices + nested * (depth > 0))()

    def block(self, depth):
        return "".join(self.line(depth) for _ in range(self.rng.randint(1, 3)))

    def source(self):
        body = "".join(self.block(3) for _ in range(3))
        return f"#version {self.version}\n{START}{body}}}\n"


class Differential(Project):
    def test_generated_sources(self):
        for seed in range(int(os.environ.get("SHADERKILN_SEEDS", 10))):
            generator = Generator(seed)
            self.shader(FEATURES, settings={"optimize": False}, fragment=generator.source())
            for name, text in generator.files.items():
                self.write(name, text)
            self.build()
            for variant in self.variants():
                macros = [word if "=" in word else word + "=1" for word in defines(variant)]
                subprocess.run(["glslangValidator", "--quiet", "-V", "-DLOW=0", "-DHIGH=1", *macros,
                                "s.frag", "-o", "expected.spv"], cwd=self.folder, check=True)
                self.assertEqual(self.extract(variant), self.read("expected.spv"),
                                 f"seed {seed}, variant {variant}")


if __name__ == "__main__":
    unittest.main()
