"""WGSL, validated by wgpu-native."""
import unittest

from project import Project
from test_windows import Saving

SHADE = "@fragment fn shade({}) -> @location(0) vec4f {{ return vec4f(0); }}\n"


class Wgsl(Project):
    def module(self, text, stages=("fragment",), features=()):
        self.shader(features, extension="wgsl", **dict.fromkeys(stages, text))

    def test_worked_example(self):
        self.example("wgsl")
        stats = self.build()
        self.assertEqual((stats["variants"], stats["modules"], stats["failed"]), (32, 32, 0))
        self.assertEqual(self.said, "")
        for variant in self.variants():
            self.assertEqual(self.extract(variant, shader="lit").decode(),
                             self.expand(variant, shader="lit"))
        self.assertIn("NORMAL_MAP requires USE_UV",
                      self.extract("NORMAL_MAP", shader="lit", status=2))

    def test_without_its_rule_the_build_suggests_it(self):
        self.example("wgsl")
        self.edit("shaders.yaml", " {requires: USE_UV}", "")
        said = self.failure()
        self.assert_errors(said, "lit.wgsl:70: error: invalid field accessor `uv`")
        self.assertIn("fails in 16 of 48 variants of 'lit': whenever NORMAL_MAP && !USE_UV\n"
                      "  if that is never wanted, add to shaders.yaml:  NORMAL_MAP: {requires: "
                      "USE_UV}\n", said)

    def test_a_validation_error_is_one_error_in_every_variant(self):
        self.module("fn f(i: f32) {\n#ifdef A\nlet more = i * 2.0;\n#endif\n"
                    "let c = vec3f(i) + vec2f(i);\n}\n" + SHADE.format(""), features="A")
        self.assertRegex(self.failure(), "^s.wgsl:5: error: .*can't work with.*\n  fails in 2 of 2")

    def test_without_the_library_nothing_passes_as_validated(self):
        self.example("wgsl")
        self.build()
        self.write("broken.so", "not a library")
        for library in ("absent.so", "./broken.so"):
            self.environment["SHADERKILN_WGPU"] = library
            self.assertIn("It needs wgpu-native 27, from", self.failure())
            self.assertIn("then set SHADERKILN_WGPU", self.said)
        self.assertIn("@fragment", self.expand(shader="lit"))
        self.example("glsl")
        self.build()

    def test_comments_nest_and_never_continue(self):
        self.module("/* a /* b */ c */ x // d \\\ny: array<vec2<f32>>= a<b;")
        self.assertEqual(self.expand(), "x\ny: array<vec2<f32 >>= a < b;\n")

    def test_entry_points(self):
        self.module(SHADE.format(""), ("vertex", "fragment"))
        self.assertIn("s.wgsl: error: there is no @vertex function", self.failure())
        self.module(SHADE.format("") + SHADE.format("").replace("shade", "other"))
        self.assertIn("there are 2 @fragment functions; choose one with 'entry'", self.failure())
        self.edit("shaders.yaml", '"s.wgsl"', "{file: s.wgsl, entry: other}")
        self.build()
        stage = self.json("inspect", "out.pack", "--shader", "s")["stages"]["fragment"]
        self.assertEqual(stage["entry"], "other")

    def test_stages_must_fit(self):
        vertex = ("alias Uv = vec2f;\nstruct Out { @builtin(position) p: vec4f, "
                  "@location(1) uv: Uv }\n@vertex fn place() -> Out { return Out(); }\n")
        for parameter, message in [
            ("@location(1) @interpolate(perspective, center) uv: vec2<f32>", None),
            ("@location(2) uv: vec2f",
             "s.wgsl:4: error: the fragment stage reads 'uv' at location"),
            ("@location(1) uv: vec3f", "as vec3<f32>, but the vertex stage writes"),
            ("@location(1) @interpolate(flat) uv: vec2f", "as @interpolate(flat) vec2<f32>, but"),
        ]:
            self.module(vertex + SHADE.format(parameter), ("vertex", "fragment"))
            if message:
                self.assertIn(message, self.failure())
            else:
                self.build()

    def test_reflection(self):
        self.module("""
const COUNT = max(2, 1) * u32(HALF); const HALF: i32 = 2;
@id(7) override gain: f32 = 1.0;
struct Inner { u: f32, v: f32, w: vec2<f32>, x: f32 }
struct Outer {
    a: vec2f, b: vec3f, c: f32, @align(32) d: f32, @size(64) e: Inner, f: mat3x2f,
    g: array<Inner, COUNT>, h: array<vec3<u32>>,
};
@group(1) @binding(COUNT) var<storage, read_write> data: Outer;
@group(0) @binding(0) var picture: texture_storage_2d<rgba8unorm, write>;
@group(0) @binding(1) var<storage> unused: array<f32>;
fn store(value: f32) { textureStore(picture, vec2i(0), vec4f(value)); }
@compute @workgroup_size(COUNT, 2) fn run() { if data.c < 1.0 { store(data.d * gain); } }
""", ("compute",))
        self.build()
        found = self.reflect()["compute"]
        self.assertEqual([(name, v["kind"], v.get("set"), v.get("binding", v.get("id")))
                          for name, v in found.items()],
                         [("gain", "constant", None, 7), ("picture", "storage_texture", 0, 0),
                          ("data", "storage_buffer", 1, 4)])
        self.assertEqual({member["name"]: (member["offset"], member["size"], member["array_stride"])
                          for member in found["data"]["members"] if "." not in member["name"]},
                         {"a": (0, 8, 0), "b": (16, 12, 0), "c": (28, 4, 0), "d": (32, 4, 0),
                          "e": (40, 24, 0), "f": (104, 24, 0), "g": (128, 96, 24),
                          "h": (224, 0, 16)})
        stage = self.json("inspect", "out.pack", "--shader", "s")["stages"]["compute"]
        self.assertEqual(stage["workgroup_size"], [4, 2, 1])

    def test_the_depth_of_types_is_limited(self):
        def aliases(count):
            chain = "".join(f"alias A{i + 1} = A{i}; " for i in range(count))
            self.module(f"alias A0 = f32; {chain}\n" + SHADE.format(f"@location(0) a: A{count}"))

        aliases(1000)
        self.build()
        self.assertEqual(self.reflect()["fragment"]["a"]["type"], "f32")
        aliases(100000)
        self.assert_errors(self.failure(), "s.wgsl:2: error: the types nest too deeply to reflect")


class Windows(Saving):
    def test_the_pack_is_the_same(self):
        self.assert_one_pack("wgsl")


if __name__ == "__main__":
    unittest.main()
