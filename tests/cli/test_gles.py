"""The gles target: GLSL ES whose stages link."""
import re
import unittest

from project import Project, fragment

GLES = {"targets": ["gles"]}


class Gles(Project):
    def link(self, variant="", shader="s"):
        texts = {}
        for stage in ("vertex", "fragment"):
            texts[stage] = self.extract(variant, stage, shader, "gles").decode()
            self.write(f"linked.{stage[:4]}", texts[stage])
        self.run_program("glslangValidator", "-l", "linked.vert", "linked.frag")
        return texts

    def test_worked_example_for_two_targets(self):
        self.example("glsl", targets="[vulkan, gles]")
        stats = self.build()
        self.assertEqual((stats["variants"], stats["compiled"], stats["modules"]), (32, 76, 76))
        for variant in self.variants()[::3]:
            self.assertTrue(self.link(variant, "lit")["fragment"].startswith("#version 300 es\n"))
            self.validate(self.extract(variant, shader="lit"))
        self.edit("shaders.yaml", " {requires: USE_UV}", "")
        self.assert_errors(self.failure(), "lit.frag:35: error: 'uv' is not declared")
        self.assertEqual(self.stats["failed"], 16)

    def test_source_written_for_es_300(self):
        self.shader("A", settings={**GLES, "auto_bind": True}, vertex="""#version 300 es
#ifdef A
in mat3 turn;
out vec3 early;
#endif
in vec4 position;
out vec2 uv;
uniform float scale;
void main() {
    uv = position.xy * float(gl_VertexID + gl_InstanceID);
    gl_Position = position * scale;
#ifdef A
    early = turn[2];
#endif
}""", fragment="""#version 300 es
#if __VERSION__ != 300 || defined(VULKAN)
#error this is not ES 3.00
#endif
precision mediump float;
in vec2 uv;
uniform sampler2D picture;
uniform vec4 tint;
out vec4 color;
void main() { color = texture(picture, uv) * tint; }""")
        self.build()
        for variant in self.variants():
            texts, found = self.link(variant), self.reflect(variant)
            self.assertIn("layout(location = 3) in vec4 position;", texts["vertex"])
            self.assertEqual(found["vertex"]["position"]["location"], 3)
            for stage, text in texts.items():
                self.assertRegex(text, r"vec2 kiln_varying_1;")
                self.assertEqual({name for name, v in found[stage].items() if "binding" in v},
                                 set(re.findall(r"uniform (?:\w+ sampler2D )?(?!int)(\w+)", text)))

    def test_varyings_link_by_location_whatever_their_names(self):
        self.shader(settings=GLES, fragment=fragment("color = b;", "layout(location=2) in vec4 b;"),
                    vertex="#version 450\nlayout(location = 2) out vec4 a;\n"
                    "void main() { a = vec4(1); gl_Position = a; }")
        self.build()
        self.assertIn("in vec4 kiln_varying_2;", self.link()["fragment"])
        self.edit("s.frag", "in vec4", "flat in vec4")
        self.assertIn("reads 'b' as flat vec4, but the vertex stage writes 'a' there as vec4",
                      self.failure())

    def test_a_shared_block_must_be_declared_alike(self):
        block = "layout(binding = 0) uniform U { vec4 u; };\n"
        self.shader(settings=GLES, fragment=fragment("color = u;", block.replace("u;", "u, v;")),
                    vertex=f"#version 450\n{block}void main() {{ gl_Position = u; }}")
        self.assertIn("s.frag:3: error: the vertex and fragment stages declare 'U' with different",
                      self.failure())

    def test_what_es_300_lacks(self):
        self.shader(settings=GLES, fragment=fragment(
            "color = data[0];", "layout(binding = 4) readonly buffer B { vec4 data[]; };"))
        self.assertIn("a higher 'gles_version' may allow it", self.failure())
        self.edit("shaders.yaml", '"targets"', '"gles_version": "3.1", "targets"')
        self.build()
        self.assertRegex(self.extract().decode(), r"(?s)^#version 310 es.*binding = 4\b")
        self.shader(settings=GLES, fragment=fragment(
            "color = texture(sampler2D(t, s), vec2(0));",
            "layout(binding = 0) uniform texture2D t; layout(binding = 1) uniform sampler s;"))
        self.assertIn("use a combined sampler", self.failure())

    def test_compute_with_automatic_bindings(self):
        self.shader(settings={**GLES, "auto_bind": True}, compute="#version 450\n"
                    "buffer A { float a; }; buffer B { float b; };\nvoid main() { a = b; }")
        self.build()
        text = self.extract(stage="compute").decode()
        self.assertEqual(sorted(re.findall(r"binding = (\d+).* buffer (\w)", text)),
                         [("0", "A"), ("1", "B")])


if __name__ == "__main__":
    unittest.main()
