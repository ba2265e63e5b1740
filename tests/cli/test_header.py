"""build --header, with real C and C++ compilers and the real run time."""
import json
import os
import shlex
import unittest

from project import ROOT, Project, adding, fragment

WARNINGS = ["-Wall", "-Wextra", "-Wpedantic", "-Wconversion", "-Wshadow", "-Werror"]
LANGUAGES = (["cc", "-std=c11", "-xc"], ["c++", "-std=c++11", "-xc++"])
RUNTIME = [os.environ["SHADERKILN_RUNTIME"], "-lzstd",
           *shlex.split(os.environ["SHADERKILN_LINK_FLAGS"])]
PROGRAM = """
#include "shaders.h"
#include <stdio.h>

static kiln_pack *pack;
static kiln_variant v;
void show(void) {
    char text[4096];
    kiln_variant_format(pack, &v, text, sizeof text);
    printf("%s|%s\\n", kiln_pack_shader(pack, v.shader)->name, text);
}
int main(void) {
    kiln_error error;
#ifdef SHADERS_PACK_IMPLEMENTATION
    pack = shaders_pack_open(shaders_pack_data, shaders_pack_size, &error);
#else
    static char data[1 << 20];
    pack = shaders_pack_open(data, fread(data, 1, sizeof data, stdin), &error);
#endif
    if (!pack) {
        fprintf(stderr, "%s\\n", error.message);
        return error.code == KILN_ERROR_STALE ? 3 : 4;
    }
    BODY
    kiln_pack_close(pack);
    return 0;
}
"""


class Header(Project):
    def setUp(self):
        super().setUp()
        self.write("s.frag", fragment(adding("FOG", "UV") + "color *= float(LIGHTS);"))
        self.features = {"FOG": None, "UV": None, "LIGHTS": {"values": [0, -1, 1, 0.5]}}
        self.manifest("lit", "sky")

    def manifest(self, *names, **more):
        shader = {"stages": {"fragment": "s.frag"}, "features": self.features, **more}
        self.write("shaders.yaml", json.dumps({"shaders": dict.fromkeys(names, shader)}))

    def header(self, *arguments, **options):
        return self.kiln("build", "shaders.yaml", "-o", "out.pack", "--header", "shaders.h",
                         *arguments, **options)

    def compile(self, body, *flags, language=LANGUAGES[0], status=0):
        self.write("main.c", PROGRAM.replace("BODY", body))
        return self.run_program(*language, f"-I{ROOT}/include", *flags, "main.c", "-xnone",
                                *RUNTIME, "-o", "program", status=status).stderr

    def play(self, **options):
        result = self.run_program("./program", input=self.read("out.pack"), **options)
        return result.stdout.decode().splitlines() + result.stderr.splitlines()

    def test_constants_name_the_right_variants(self):
        spare = [f"SPARE{i}" for i in range(40)]
        self.features = {**dict.fromkeys(spare), **self.features}
        self.manifest("lit", "sky")
        self.header()
        steps = ["FOG", "LIGHTS_1", "LIGHTS_minus_1", "SPARE3", "LIGHTS_0_5", "FOG_off"]
        body = "v = shaders_lit; show(); v = shaders_sky;" + "".join(
            f"shaders_sky_set(&v, shaders_sky_{step}); show();" for step in steps)
        for language in LANGUAGES:
            self.compile(body, *WARNINGS, language=language)
            self.assertEqual(self.play(), [
                "lit|LIGHTS=0", "sky|FOG LIGHTS=0", "sky|FOG LIGHTS=1", "sky|FOG LIGHTS=-1",
                "sky|SPARE3 FOG LIGHTS=-1", "sky|SPARE3 FOG LIGHTS=0.5", "sky|SPARE3 LIGHTS=0.5"])

    def test_mistakes_do_not_compile(self):
        self.header()
        for language in LANGUAGES:
            self.compile("shaders_lit_set(&v, shaders_lit_FOG);", language=language)
            for wrong in ("shaders_lit_FGO", "shaders_lit_LIGHTS_2", "shaders_sky_FOG", "1",
                          "shaders_lit_FOG | shaders_lit_UV"):
                said = self.compile(f"shaders_lit_set(&v, {wrong});", language=language, status=1)
                self.assertRegex(said, r"main\.c:\d+:\d+: error")

    def test_a_pack_with_another_layout_is_refused(self):
        self.header()
        self.compile("v = shaders_sky; show();")
        self.edit("s.frag", "sin", "cos")
        self.build()
        self.assertEqual(self.play(), ["sky|LIGHTS=0"])
        first = self.features
        for names, self.features in (
                (["lit", "sky"], dict(reversed(first.items()))),
                (["lit", "sky"], {**first, "LIGHTS": {"values": [0, 1, -1, 0.5]}}),
                (["lit", "sky"], {**first, "NEW": None}),
                (["air", "lit", "sky"], first), (["lit", "sea"], first)):
            self.manifest(*names)
            self.build()
            self.assertIn("not those of the header", self.play(status=3)[0])

    def test_embedding(self):
        self.header("--embed")
        whole = "fwrite(shaders_pack_data, 1, shaders_pack_size, stdout);"
        self.write("other.c", '#include "shaders.h"\n')
        self.run_program("c++", "-c", f"-I{ROOT}/include", *WARNINGS, "other.c")
        for language in LANGUAGES:
            self.compile(whole, "-DSHADERS_PACK_IMPLEMENTATION", *WARNINGS, "-xnone", "other.o",
                         language[2], language=language)
            self.assertEqual(self.run_program("./program").stdout, self.read("out.pack"))
        said = self.kiln("build", "shaders.yaml", "-o", "out.pack", "--embed", status=2).stderr
        self.assertIn("name a header", said)

    def test_written_only_when_it_changes_and_also_when_the_pack_is_fresh(self):
        path = self.folder / "shaders.h"
        self.build()
        self.header()
        text = self.read("shaders.h")
        os.utime(path, (1, 1))
        self.edit("s.frag", "sin", "cos")
        self.header()
        self.header()
        self.assertEqual(path.stat().st_mtime, 1)
        self.header("--embed")
        self.assertIn(b"shaders_pack_data", self.read("shaders.h"))
        self.header()
        self.assertEqual(self.read("shaders.h"), text)

    def test_any_name_survives(self):
        names = {"post/blur h": "post_blur_h", "*/ #error \\": "error", "2d": "2d",
                 "光": "xe5x85x89", "影": "xe5xbdxb1", '"??/': "shader", "class": "class",
                 "lit": "lit", "Lit": "Lit", "lit_fog": "lit_fog"}
        self.manifest(*names)
        self.header()
        for language in LANGUAGES:
            self.compile("".join(f"v = shaders_{name}; show();" for name in names.values()),
                         *WARNINGS, language=language)
            self.assertEqual(self.play(), [f"{name}|LIGHTS=0" for name in names])

    def test_prefix_follows_the_file(self):
        for name, constant in (("gen/my-game.gen.h", "my_game_lit"), ("3d.h", "shaders_3d_lit")):
            self.build("--header", name)
            self.assertIn(f"kiln_variant {constant} =", self.read(name).decode())

    def test_collisions_are_errors(self):
        for names, said in (
                (["a-b", "a/b"], "the shader 'a-b' and the shader 'a/b' would both be called"),
                (["lit", "lit_FOG"], "FOG=1 of 'lit' and the shader 'lit_FOG' would both"),
                (["pack_open"], "a part of the header and the shader 'pack_open'")):
            self.manifest(*names)
            self.assertIn(said, self.header(status=2).stderr)
            self.assertEqual(sorted(os.listdir(self.folder)), ["s.frag", "shaders.yaml"])

    def test_other_files_are_not_written_over(self):
        self.write("mine.h", "int mine;\n")
        for name in ("mine.h", "s.frag", "shaders.yaml"):
            before = self.read(name)
            self.assertIn("not written over", self.header("--header", name, status=2).stderr)
            self.assertEqual(self.read(name), before)
        self.assertIn("a file of its own", self.header("--header", "out.pack", status=2).stderr)


if __name__ == "__main__":
    unittest.main()
