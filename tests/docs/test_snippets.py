"""Every snippet in the manual is compiled or run, and so is the example atop each header."""
import unittest

import build_files
import c_code
import commands
import shaders
from pages import HEADERS, PAGES, WEB_LANGUAGES, Block, blocks
from scratch import Scratch

# These take a block at a time. C takes a page's blocks together.
CHECKS = {"sh": commands.check, "yaml": shaders.yaml, "glsl": shaders.glsl, "wgsl": shaders.wgsl,
          "cmake": build_files.cmake, "make": build_files.make, "ninja": build_files.ninja,
          "nginx": Scratch.serve}

# A language, a snippet with a mistake, and what the failure must say.
MISTAKES = (
    ("rust", "fn main() {}", "no check for"),
    ("c", "kiln_draw_list_clean(list);", "kiln_draw_list_clean"),
    ("c", "kiln_draw_list_sort(pack, &error);", "incompatible"),
    ("c", "static void f(void) {\n    kiln_draw d = {.dept = 1};\n}", "page:2:.*dept"),
    ("c", '#define SHADERS_IMPLEMENTATION\n#include "shaders.h"', "not used"),
    ("sh", "true && shaderkiln count shaders.yaml --jsno | cat", "--jsno"),
    ("sh", "shaderkiln watch shader.yaml -o a.pack &", "shader.yaml"),
    ("sh", "shaderklin count shaders.yaml", "shaderklin"),
    ("sh", "build/bin/demo --pgn a.png", "--pgn"),
    ("sh", "make dmeo", "dmeo"),
    ("sh", "sudo examples/cluster/gone", "there is no"),
    ("yaml", "shaders:\n  lit:\n    keep: [FOG]", "FOG"),
    ("yaml", "jobs:\n  - run: shaderkiln build shaders.yaml --shrad 1/4", "--shrad"),
    ("glsl", "#version 450\nvoid main() { gl_Position = nothing; }", "nothing"),
    ("wgsl", "@compute @workgroup_size(1) fn main() { _ = nothing; }", "nothing"),
    ("cmake", "target_link_libraries(game PRIVATE shaderkiln::gone)", "shaderkiln::gone"),
    ("make", "shaders.pack:\n\tshaderkiln build shaders.yaml -o $@", "KILNPACK"),
    ("ninja", "rule r\n  command = shaderkiln biuld\nbuild shaders.pack: r", "biuld"),
    ("nginx", "dav_method PUT;", "dav_method"),
)


class Snippets(Scratch):
    def check(self, group):
        self.start_over()
        language = group[0].language
        if language == "c":
            return c_code.check(self, group)
        self.assertIn(language, CHECKS, "there is no check for this language")
        CHECKS[language](self, group[0].text)

    def check_each(self, groups):
        groups = list(filter(None, groups))
        self.assertTrue(groups)
        for group in groups:
            with self.subTest(f"{group[0].page}:{group[0].line}"):
                self.check(group)

    def test_c(self):
        self.check_each([block for block in blocks(page) if block.language == "c"]
                        for page in PAGES)

    def test_headers(self):
        self.check_each(map(c_code.sketch, HEADERS))

    def test_other_languages(self):
        self.check_each([block] for page in PAGES for block in blocks(page)
                        if block.language not in ("c", *WEB_LANGUAGES))

    def test_mistakes_are_caught(self):
        for language, text, said in MISTAKES:
            with self.subTest(text), self.assertRaisesRegex((AssertionError, RuntimeError), said):
                self.check([Block("page", 1, language, text + "\n")])


if __name__ == "__main__":
    unittest.main()
