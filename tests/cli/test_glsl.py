"""GLSL to SPIR-V: modules, reflection, automatic slots, and explained failures."""
import os
import pty
import re
import subprocess
import unittest

from project import KILN, Project, adding, decorations, defines, fragment

LOCATION, BINDING = 30, 33
AUTO = {"auto_bind": True}


class WorkedExample(Project):
    def test_every_variant_is_valid_and_different(self):
        self.example("glsl")
        stats = self.build()
        self.assertEqual(stats, {"variants": 32, "compiled": 38, "cache_hits": 0, "modules": 38,
                                 "remote_hits": 0, "outlined": 0, "failed": 0,
                                 "pack_bytes": len(self.read("out.pack"))})
        self.assertEqual(self.said, "")
        modules = {self.extract(variant, shader="lit") for variant in self.variants()}
        self.assertEqual(len(modules), 32)
        for module in modules:
            self.validate(module)
        self.assertIn(b"ok, 38 modules", self.kiln("verify", "out.pack").stdout)

    def test_modules_are_as_small_as_glslc_s(self):
        self.example("glsl")
        self.build()
        for variant in self.variants()[::5]:
            for stage in ("vertex", "fragment"):
                reference = self.run_program("glslc", "-O", *defines(variant), f"lit.{stage[:4]}",
                                             "-o", "-").stdout
                self.assertLess(len(self.extract(variant, stage, "lit")), len(reference) * 1.05)

    def test_a_variant_outside_the_rules_is_refused(self):
        self.example("glsl")
        self.build()
        for variant, message in [("NORMAL_MAP", "breaks the rule: NORMAL_MAP requires USE_UV"),
                                 ("USE_VU", "did you mean 'USE_UV'?")]:
            self.assertIn(message, self.extract(variant, shader="lit", status=2))

    def test_without_its_rule_the_build_suggests_it(self):
        self.example("glsl")
        self.build()
        before = self.read("out.pack")
        self.edit("shaders.yaml", " {requires: USE_UV}", "")
        self.assertEqual(self.failure(), (
            "lit.frag:35: error: 'uv' is not declared\n"
            "  fails in 16 of 48 variants of 'lit': whenever NORMAL_MAP && !USE_UV\n"
            "  if that is never wanted, add to shaders.yaml:  NORMAL_MAP: {requires: USE_UV}\n"
            "16 of 48 variants failed, so out.pack is left as it was\n"))
        self.assertEqual(self.read("out.pack"), before)

    def test_progress_shows_on_a_terminal(self):
        self.example("glsl")
        ours, theirs = pty.openpty()
        subprocess.run([KILN, "build", "shaders.yaml", "-o", "out.pack"], cwd=self.folder,
                       env=self.environment, stdout=subprocess.DEVNULL, stderr=theirs, check=True)
        self.assertIn(b"] 0/38 texts", os.read(ours, 4096))
        os.close(ours)
        os.close(theirs)

    def test_a_damaged_pack_is_named(self):
        self.example("glsl")
        self.build()
        self.write("out.pack", self.read("out.pack")[:-1] + b"\xff")
        self.assertIn("out.pack: the pack's modules fail their checksum",
                      self.kiln("verify", "out.pack", status=1).stderr)


class Failures(Project):
    def condition(self, test, features, rules=()):
        self.shader(features, rules, fragment=fragment(f"#if {test}\nbad;\n#endif"))
        return self.failure().split("whenever ")[1].split("\n")[0]

    def test_conditions_are_the_smallest(self):
        values = {"N": {"values": [0, 1, 2, 4, 8]}, "Q": {"values": ["LOW", "MID", "HIGH"]}}
        for test, features, rules, expected in [
            ("A && B && (C || !C)", "ABC", [], "A && B"),
            ("A || (B && !C)", "ABC", [], "(B && !C) || A"),
            ("B && A", "ABC", ["!B || A"], "B"),
            ("B", "ABC", ["A + B + C == 1"], "B"),
            ("N > 1 && Q != MID", values, [], "N >= 2 && Q != MID"),
            ("N == 1 || N == 4", values, [], "(N == 1 || N == 4)"),
        ]:
            self.assertEqual(self.condition(test, features, rules), expected)
            suggested = self.said.split("shaders.yaml:  ")[1].split("\n")[0]
            self.assertEqual(suggested, f'rules: ["!({expected})"]')
            self.shader(features, [*rules, f"!({expected})"], fragment=self.read("s.frag"))
            self.build()

    def test_each_error_is_printed_once_at_its_own_line(self):
        self.write("inner.h", "// one\n/* two\nthree */\n#ifdef A\ncolor = first.xyzw;\n"
                   "color += sin(first).xyzw;\n#endif\n")
        self.write("outer.h", '#include "inner.h"\n')
        self.shader("ABC", fragment=fragment(
            '#include "outer.h"\n' + adding("C") +
            "#ifdef B\ncolor = vec4(1,\n2, second);\n#endif"))
        said = self.failure()
        self.assert_errors(said, "inner.h:5: error: 'first' is not declared",
                           "s.frag:12: error: 'second' is not declared")
        self.assertIn("fails in 4 of 8 variants of 's': whenever A\n", said)
        self.assertIn("fails in 4 of 8 variants of 's': whenever B\n", said)
        self.assertEqual(self.stats["failed"], 6)

    def test_an_error_that_hides_another_is_not_in_its_condition(self):
        for stop in ("#error no", "if if"):
            self.shader("AB",
                        fragment=fragment(f"#ifdef A\n{stop}\n#endif\n#ifdef B\nbad;\n#endif"))
            self.assertIn("'bad' is not declared\n  fails in 1 of 4 variants of 's': whenever B\n",
                          self.failure())

    def test_an_error_in_a_shared_include_is_one_error(self):
        self.write("s.frag", fragment("bad;"))
        self.write("shaders.yaml", "shaders:\n" + "".join(
            f"  s{i}: {{stages: {{fragment: s.frag}}, features: {{A: }}}}\n" for i in range(6)))
        said = self.failure()
        self.assert_errors(said, "s.frag:6: error: 'bad' is not declared")
        self.assertIn("and in 2 more shaders", said)

    def test_opengl_style_is_pointed_to_auto_bind(self):
        for declaration in ("uniform vec4 tint;", "in vec4 tint;", "uniform sampler2D tint;"):
            self.shader(fragment=fragment("", declaration))
            self.assertIn("set 'auto_bind: true'", self.failure())

    def test_the_length_of_an_expression_is_limited(self):
        self.shader(fragment=fragment("color = color" + " + color" * 4096 + ";"))
        self.build()
        self.shader(fragment=fragment("color = color" + " + color" * 200000 + ";"))
        self.assertIn("s.frag:6: error: an expression may have at most 4096", self.failure())

    def test_a_missing_main(self):
        self.shader(fragment="#version 450\n")
        self.assertRegex(self.failure(), "^s.frag: error: .*entry point")


class Fit(Project):
    def pair(self, output, declaration, use="color.x = v.x;", **settings):
        self.shader("AB", settings=settings, fragment=fragment(use, declaration),
                    vertex=f"#version 450\n{output}\nvoid main() {{ gl_Position = vec4(0); }}")

    def test_an_input_that_some_variants_lack(self):
        self.pair("#ifdef A\nlayout(location = 1) out vec2 v;\n#endif",
                  "layout(location = 1) in vec2 v;", "#ifdef B\ncolor.xy = v;\n#endif")
        self.assertIn("s.frag:3: error: the fragment stage reads 'v' at location 1, but the vertex "
                      "stage has no output there\n  fails in 1 of 4 variants of 's': whenever "
                      "B && !A\n", self.failure())

    def test_types_must_agree(self):
        self.pair("layout(location = 0) out vec2 v;", "layout(location = 0) in vec3 v;")
        self.assertIn("reads 'v' as vec3, but the vertex stage writes 'v' there as vec2",
                      self.failure())

    def test_a_block_fits_its_members(self):
        self.pair("layout(location = 2) out Block { vec2 a; mat2 b; } block;",
                  "layout(location = 3) in vec2 v[2];", "color.xy = v[1];")
        self.build()

    def test_an_input_that_is_never_read_needs_no_output(self):
        self.pair("", "layout(location = 0) in vec3 v;", "", optimize=False)
        self.build()

    def test_with_auto_bind_inputs_go_by_name(self):
        self.pair("out vec2 other;", "in vec2 v;", auto_bind=True)
        self.assertIn("reads 'v', but the vertex stage has no such output", self.failure())

    def test_one_binding_cannot_be_two_kinds(self):
        self.shader(vertex="#version 450\nlayout(binding = 1) uniform U { vec4 u; };\n"
                    "void main() { gl_Position = u; }",
                    fragment=fragment("color = texture(t, vec2(0));",
                                      "layout(binding = 1) uniform sampler2D t;"))
        self.assertIn("set 0, binding 1 is the combined_sampler 't' in the fragment stage, but the "
                      "uniform_buffer 'U' in the vertex stage", self.failure())


class AutoBind(Project):
    VERTEX = """#version 330 core
#ifdef A
in mat4 instance;
out vec3 first[2];
#endif
in vec4 position;
out vec2 second;
uniform mat4 transform;
uniform Shared { vec4 offset; };
void main() {
    gl_Position = transform * position + offset;
    second = position.xy;
#ifdef A
    first[1] = (instance * position).xyz;
#endif
}
"""
    FRAGMENT = """#version 330 core
#extension GL_ARB_shading_language_420pack : require
in vec2 second;
#ifdef A
in vec3 first[2];
#endif
#ifdef B
uniform sampler2D extra;
#endif
uniform sampler2D base;
layout(binding = 0) uniform sampler2D fixed_map;
uniform Shared { vec4 offset; };
uniform bool flag;
out vec4 zeroth;
out vec4 another;
void main() {
    another = offset;
    zeroth = flag ? texture(base, second) : texture(fixed_map, second);
#ifdef A
    zeroth.xyz += first[1];
#endif
#ifdef B
    zeroth += texture(extra, second);
#endif
}
"""

    def test_slots_agree_between_stages_and_variants(self):
        for optimize in (True, False):
            self.shader("AB", settings={**AUTO, "optimize": optimize}, vertex=self.VERTEX,
                        fragment=self.FRAGMENT)
            self.build()
            slots = {}
            for variant in self.variants():
                for stage, variables in self.reflect(variant).items():
                    module = self.extract(variant, stage)
                    self.validate(module)
                    for key, decoration in (("location", LOCATION), ("binding", BINDING)):
                        own = {name: v[key] for name, v in variables.items() if key in v}
                        self.assertEqual(decorations(module, decoration), sorted(own.values()))
                        for name, slot in own.items():
                            name = stage if name == "gl_DefaultUniformBlock" else name
                            self.assertEqual(slots.setdefault(name, slot), slot, name)
            self.assertEqual(slots, {
                "instance": 0, "position": 4, "first": 0, "second": 2, "zeroth": 0, "another": 1,
                "fixed_map": 0, "vertex": 1, "Shared": 2, "fragment": 3, "extra": 4, "base": 5})

    def test_a_new_uniform_recompiles_only_the_texts_that_have_it(self):
        self.shader("AB", settings=AUTO, vertex=self.VERTEX, fragment=self.FRAGMENT)
        self.build()
        self.edit("s.frag", "uniform sampler2D extra;", "uniform sampler2D added, extra;")
        self.assertEqual(self.build()["compiled"], 2)
        self.assertEqual(self.reflect()["fragment"]["base"]["binding"], 6)
        self.assert_clean()

    def test_a_uniform_keeps_its_offset_when_others_are_never_read(self):
        self.shader(settings=AUTO, fragment=fragment("color = c;", "uniform vec4 a, b, c, d;"))
        self.build()
        members = self.reflect()["fragment"]["gl_DefaultUniformBlock"]["members"]
        self.assertEqual([member["offset"] for member in members], [0, 16, 32, 48])
        text = self.run_program("spirv-dis", "-", input=self.extract()).stdout
        self.assertEqual(re.findall(rb"Offset (\d+)", text), [b"32"])

    def test_outputs_that_never_meet_share_a_location(self):
        self.shader("A", settings=AUTO, fragment="#version 450\n#ifdef A\nout vec4 a;\n#else\n"
                    "out vec4 b;\n#define a b\n#endif\nvoid main() { a = vec4(1); }")
        self.build()
        for variant in ("", "A"):
            self.assertEqual(decorations(self.extract(variant), LOCATION), [0])

    def test_a_location_given_in_one_stage_holds_in_the_next(self):
        self.shader(settings=AUTO, fragment=fragment("color = v;", "in vec4 v;"),
                    vertex="#version 450\nlayout(location = 5) out vec4 v;\n"
                    "void main() { v = vec4(1); }")
        self.build()
        self.assertEqual(self.reflect()["fragment"]["v"]["location"], 5)


class Stages(Project):
    def test_reflection(self):
        self.shader(compute="""#version 450
layout(local_size_x = 8, local_size_y = 4) in;
layout(constant_id = 3) const int STEPS = 2;
struct Light { vec3 direction; float power; };
layout(set = 1, binding = 2) uniform Scene {
    float time; layout(row_major) mat3x2 warp; Light lights[3]; float weights[2][2];
} scene;
layout(binding = 0, std430) readonly buffer Data { uint count; vec2 points[]; };
layout(binding = 1, rgba8) writeonly uniform image2D target;
layout(binding = 2) uniform usampler2DArray maps[4];
layout(binding = 3) uniform sampler2D unused;
layout(push_constant) uniform Push { layout(offset = 16) ivec2 at; };
void main() {
    imageStore(target, at, scene.time * STEPS * points[count].xyxy + texture(maps[1], vec3(0)));
}
""")
        self.build()
        found = self.reflect()["compute"]
        self.assertEqual(
            [(name, v["kind"], v["type"], v.get("set"), v.get("binding", v.get("id")), v["count"],
              v["size"]) for name, v in found.items()],
            [("Push", "push_constants", "Push", None, None, 1, 24),
             ("STEPS", "constant", "int", None, 3, 1, 4),
             ("Data", "storage_buffer", "Data", 0, 0, 1, 8),
             ("target", "storage_texture", "image2D", 0, 1, 1, 0),
             ("maps", "combined_sampler", "usampler2DArray", 0, 2, 4, 0),
             ("Scene", "uniform_buffer", "Scene", 1, 2, 1, 160)])
        self.assertTrue(found["Data"]["read_only"])
        self.assertEqual(
            [tuple(member.values()) for name in ("Scene", "Data")
             for member in found[name]["members"]],
            [("time", "float", 0, 4, 1, 0, 0, False),
             ("warp", "mat3x2", 16, 32, 1, 0, 16, True),
             ("lights", "Light", 48, 48, 3, 16, 0, False),
             ("lights[0].direction", "vec3", 48, 12, 1, 0, 0, False),
             ("lights[0].power", "float", 60, 4, 1, 0, 0, False),
             ("weights", "float", 96, 64, 4, 16, 0, False),
             ("count", "uint", 0, 4, 1, 0, 0, False),
             ("points", "vec2", 8, 0, 0, 8, 0, False)])
        whole = self.json("inspect", "out.pack")["shaders"]["s"]["stages"]["compute"]
        self.assertEqual([stage["workgroup_size"] for stage in whole], [[8, 4, 1]])
        self.assertIn(b"48  lights: Light[3], stride 16", self.kiln("inspect", "out.pack").stdout)

    def test_tessellation_and_geometry(self):
        stages = {
            "vertex": "out vec3 a; void main() { a = vec3(1); }",
            "tess_control": "layout(vertices = 3) out; in vec3 a[]; out vec3 b[];"
                            "patch out float p;"
                            "void main() { b[gl_InvocationID] = a[0]; p = 1.0; }",
            "tess_evaluation": "layout(triangles) in; in vec3 b[]; patch in float p; out vec3 c;"
                               "void main() { c = b[0] * p; }",
            "geometry": "layout(triangles) in; layout(points, max_vertices = 1) out; in vec3 c[];"
                        "out vec3 d; void main() { d = c[0]; EmitVertex(); }",
            "fragment": "in vec3 d; out vec4 e; void main() { e = d.xyzz; }"}
        for stage, text in stages.items():
            self.write(stage, "#version 450\n" + text)
        self.write("shaders.yaml", "auto_bind: true\nshaders:\n  s:\n    stages:\n" +
                   "".join(f"      {stage}: {stage}\n" for stage in stages))
        self.build()
        for stage in stages:
            self.validate(self.extract("", stage))

    def test_stages_and_extensions_that_need_a_later_vulkan(self):
        for stage, environment, text in [
            ("ray_generation", "vulkan1.2", "GL_EXT_ray_tracing : require\nvoid main() {}"),
            ("mesh", "vulkan1.2", "GL_EXT_mesh_shader : require\nlayout(points, max_vertices = 1, "
             "max_primitives = 1) out;\nvoid main() { SetMeshOutputsEXT(0, 0); }"),
            ("compute", "vulkan1.1", "GL_KHR_shader_subgroup_basic : require\n"
             "void main() { subgroupBarrier(); }"),
        ]:
            self.shader(**{stage: "#version 460\n#extension " + text})
            self.build()
            self.validate(self.extract("", stage), environment)

    def test_entry_points(self):
        self.write("s.frag", fragment("", "void other() { color = vec4(7); }"))
        self.write("shaders.yaml", "shaders:\n" + "".join(
            f"  {name}: {{stages: {{fragment: {{file: s.frag, entry: {name}}}}}}}\n"
            for name in ("main", "other", "renamed")))
        self.build()
        for name, value in (("main", 0), ("other", 7), ("renamed", 0)):
            text = self.run_program("spirv-dis", "-", input=self.extract(shader=name)).stdout
            self.assertRegex(text.decode(),
                             f'(?s)OpEntryPoint Fragment %\\w+ "{name}".*%float {value}')

    def test_a_shader_s_settings_join_the_manifest_s(self):
        self.write("s.frag", "A B")
        self.write("shaders.yaml", "defines: {A: 1, B: 2}\nshaders:\n"
                   "  s: {stages: {fragment: s.frag}, defines: {B: 3}}\n"
                   "  t: {stages: {fragment: s.frag}}\n")
        self.assertEqual((self.expand(), self.expand(shader="t")), ("1 3\n", "1 2\n"))


if __name__ == "__main__":
    unittest.main()
