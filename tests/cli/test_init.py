"""init: drafting a manifest from shaders."""
import re
import shutil
import unittest

from project import ROOT, Project, adding, fragment

VERTEX = "#version 450\nvoid main() { gl_Position = vec4(0); }\n"


class Init(Project):
    def init(self, *arguments, **options):
        self.said = self.kiln("init", *arguments, "-o", "shaders.yaml", "--force", **options).stderr
        if not options:
            return self.read("shaders.yaml").decode()

    def features(self, text):
        self.write("s.frag", fragment("", text))
        found = re.findall(r"^      (\w+):(?: \{values: \[(.*)\]\})? +#", self.init("s.frag"), re.M)
        return dict(found)

    def shaders(self):
        return list(self.json("count", "shaders.yaml")["shaders"])

    def test_the_examples_get_their_own_features_back(self):
        for language in ("glsl", "wgsl"):
            shutil.copytree(ROOT / "examples/shaders" / language, self.folder / language)
            (self.folder / language / "shaders.yaml").unlink()
            self.init(*(self.folder / language).iterdir())
            self.assertEqual(self.said, "")
            self.assertEqual(sorted(max(self.variants(), key=len).split()), [
                "ALPHA_TEST", "EMISSIVE", "NORMAL_MAP", "SHADOW_RECEIVE", "USE_UV", "USE_VCOLOR"])
            self.assertIn("main" if language == "glsl" else "fn place",
                          self.expand(stage="vertex", shader="lit"))
        self.assertIn("fragment: {file: wgsl/lit.wgsl, entry: shade}",
                      self.read("shaders.yaml").decode())

    def test_values_take_each_comparison_both_ways(self):
        tests = ["defined(A) && !defined B", "C", "D == 2", "D == 5 || D < -3", "E > 0", "4 <= F",
                 "Q == LOW", "Q == HIGH", "ONLY == FANCY", "MODE == MODE_B", "defined(N) && N >= 3",
                 "C < E"]
        text = "#define MODE_B 7\n" + "".join(f"#if {test}\n#endif\n" for test in tests)
        self.assertEqual(self.features(text), {
            "A": "", "B": "", "C": "0, 1", "D": "0, -3, 2, 5", "E": "0, 1", "F": "0, 4",
            "Q": "LOW, HIGH", "ONLY": "0, FANCY", "MODE": "0, MODE_B", "N": "0, 3"})

    def test_what_is_no_feature(self):
        self.write("guarded.glsl", '#ifndef GUARD\n#define GUARD\n#include "guarded.glsl"\n'
                                   "#ifdef DEEP\n#define DERIVED\n#endif\n#endif\n")
        self.assertEqual(self.features(
            '#include "guarded.glsl"\n#ifdef DERIVED\n#endif\n// #ifdef COMMENT\n'
            "#if defined(GL_ES) || defined(VULKAN) || __VERSION__ > 300\n#endif\n"
            "#if 0\n#ifdef DEAD\n#endif\n#elif defined(LIVE)\n#endif\n"
            "#ifndef PI\n#define PI 3.14\n#endif\n"
            "#ifndef TAPS\n#define TAPS 4\n#endif\n#if TAPS > 8\n#endif\n"),
            {"DEEP": "", "LIVE": "", "TAPS": "4, 0, 9"})
        self.assertEqual(self.build()["variants"], 12)
        self.assertNotIn("LIVE:   ", self.init("s.frag", "-DLIVE"))
        self.assertEqual(self.build()["variants"], 6)

    def test_nested_tests_suggest_a_requirement(self):
        nested = f"#ifdef FOG\n{adding('EXP2', 'BOTH')}#else\n{adding('CLEAR')}#endif\n"
        self.write("s.frag", fragment(nested + adding("BOTH")))
        self.assertEqual(re.findall(r"(\w+): .* perhaps requires: (\w+)", self.init("s.frag")),
                         [("EXP2", "FOG")])

    def test_files_are_grouped_by_name_and_stage(self):
        files = {"a/lit.vert": VERTEX, "a/lit.frag": fragment(""), "b/lit.FRAG": fragment(""),
                 "sky_vs.glsl": VERTEX, "sky.frag.glsl": fragment(""), "mesh.glsl": "",
                 "blur.comp": "#version 450\nlayout(local_size_x = 1) in;\nvoid main() {}\n",
                 'a: "b" #c.frag': fragment(""), "null.frag": fragment("")}
        for name, text in files.items():
            self.write(name, text)
        text = self.init(*files)
        self.assertEqual(self.said, "mesh.glsl: warning: left out, since it shows no stage and no "
                                    "shader includes it\n")
        self.assertEqual(self.shaders(), ['a: "b" #c', "blur", "lit", "lit_2", "null", "sky"])
        self.assertIn("vertex: sky_vs.glsl\n      fragment: sky.frag.glsl", text)
        self.assertNotIn("auto_bind", text)
        self.assertEqual(self.build()["variants"], 6)

    def test_other_languages(self):
        self.write("post_ps.hlsl", "#if BLOOM\n#endif\n")
        self.write("cull.wgsl", "@compute @workgroup_size(1) fn first() {}\n"
                                "@compute @workgroup_size(1) fn second() {}\n")
        self.assertIn("post:\n    compiler: dxc", self.init("post_ps.hlsl", "cull.wgsl"))
        self.assertEqual(self.shaders(), ["cull", "cull_second", "post"])

    def test_opengl_style_shaders_build(self):
        self.write("s.frag", "\ufeff#version 330\r\nuniform vec4 tint;\r\nout vec4 color;\r\n"
                             "void main() { color = tint; }\r\n")
        self.init("s.frag")
        self.assertEqual(self.build()["variants"], 1)

    def test_paths_are_relative_to_the_manifest(self):
        self.write("src/s.frag", fragment("#include <fog.glsl>"))
        self.write("lib/fog.glsl", adding("FOG"))
        self.init("src/s.frag")
        self.assertIn("src/s.frag:6: warning: cannot find 'fog.glsl'", self.said)
        for finding in (["-I", "lib"], ["lib/fog.glsl"]):
            self.kiln("init", "src/s.frag", *finding, "-o", "new/deep/m.yaml", "--force")
            self.assertIn(b"fragment: ../../src/s.frag", self.read("new/deep/m.yaml"))
            self.assertEqual(self.json("build", "new/deep/m.yaml", "-o", "out.pack")["modules"], 2)

    def test_refusals(self):
        self.write("s.frag", fragment(""))
        self.write("shaders.yaml", "mine")
        self.assertIn(b"fragment: s.frag", self.kiln("init", "s.frag").stdout)
        said = self.kiln("init", "s.frag", "-o", "shaders.yaml", status=2).stderr
        self.assertIn("shaders.yaml exists already", said)
        self.write("wide.frag", fragment("").encode("utf-16"))
        self.write("plain.glsl", "")
        for name, said in (("gone.frag", "gone.frag: error: cannot read it"),
                           ("wide.frag", "wide.frag:1: error: the file holds zero bytes"),
                           ("plain.glsl", "no file shows its stage")):
            self.init(name, status=2)
            self.assertIn(said, self.said)
        self.assertEqual(self.read("shaders.yaml"), b"mine")


if __name__ == "__main__":
    unittest.main()
