"""Files as editors on Windows save them give the same pack, or an error that names the cause."""
import unittest

from project import Project

ESCAPE = "a backslash starts an escape, so write paths with /"
MANIFEST = """# Café
include: [shared/new]
shaders:
  s:
    stages:
      fragment: src/s.{extension}
    features:
      A:
      B: {{requires: A}}
    rules:
      - >-
        A ||
        !B
"""
HEADER = """/* Café,
   thé */
#pragma once
#ifdef A // déjà vu
    #define LEVEL 0.25 + \\
        0.5
#else
    #define LEVEL 0.125
#endif
"""
INCLUDES = '#include <sub/level.h>\n#include "../shared/new/sub/level.h"\n'
SHADERS = {
    "frag": f"#version 450\n{INCLUDES}layout(location = 0) out vec4 color;\n"
            "void main() {\n    color = vec4(LEVEL, __LINE__, 0, 1); // é\n}\n",
    "wgsl": f"{INCLUDES}@fragment fn main() -> @location(0) vec4f {{\n"
            "    return vec4f(LEVEL, __LINE__, 0, 1); // é\n}\n",
}


def crlf(text):
    return text.replace("\n", "\r\n")


def backslashes(text):
    for folder in ("shared", "new", "sub", "src", ".."):
        text = text.replace(folder + "/", folder + "\\")
    return text


EVERY_FILE = {
    "CRLF": crlf,
    "byte-order mark": lambda text: "\ufeff" + text,
    "no final newline": str.rstrip,
    "trailing spaces": lambda text: text.replace("\n", "  \n"),
    "backslashes": backslashes,
    "all of those": lambda text: "\ufeff" + crlf(backslashes(text)).rstrip(),
}


class Saving(Project):
    def save(self, extension, manifest=str, sources=str):
        self.write("shaders.yaml", manifest(MANIFEST.format(extension=extension)))
        self.write("shared/new/sub/level.h", sources(HEADER))
        self.write(f"src/s.{extension}", sources(SHADERS[extension]))

    def pack(self, *arguments, **options):
        self.save(*arguments, **options)
        self.assertEqual(self.build("--no-cache")["modules"], 2)
        return self.read("out.pack")

    def assert_one_pack(self, extension):
        expected = self.pack(extension)
        for name, way in EVERY_FILE.items():
            self.assertEqual(self.pack(extension, way, way), expected, name)
        for way in (lambda text: text.replace(" ", "\t"), lambda text: text.encode("cp1252"),
                    lambda text: crlf(text.replace("\n", " \t\n"))):
            self.assertEqual(self.pack(extension, sources=way), expected)
        for way in (lambda text: crlf(text).encode("utf-16"),
                    lambda text: text.replace(": ", ":\t")):
            self.assertEqual(self.pack(extension, manifest=way), expected)


class Glsl(Saving):
    def test_the_pack_is_the_same(self):
        self.assert_one_pack("frag")

    def test_a_backslash_and_a_space_end_a_comment_as_in_glslang(self):
        self.shader(fragment="#version 450\n// c:\\ \nx")
        self.assertEqual(self.expand().split(), ["#version", "450", "x"])

    def test_sources_in_utf_16(self):
        self.save("frag")
        self.write("shared/new/sub/level.h", HEADER.encode("utf-16"))
        self.assertRegex(self.failure(), "level.h:1: error: .*UTF-16.*save it as UTF-8")

    def test_manifests_that_yaml_forbids_or_reads_otherwise(self):
        for way, status, message in [
            (lambda text: text.encode("cp1252"), 2, "shaders.yaml:1: error: .*as UTF-8"),
            (lambda text: text.replace("  ", "\t"), 2, "shaders.yaml:4:1: .*spaces, not tabs"),
            (lambda text: text.replace("src/s.frag", r'"src\s.frag"'), 2, f"yaml:6:.*{ESCAPE}"),
            (lambda text: text.replace("src/s.frag", r'"src\ui.frag"'), 2, f"yaml:6:.*{ESCAPE}"),
            (lambda text: text.replace("src/s.frag", r'"src\Lit.frag"'), 2, f"yaml:6:.*{ESCAPE}"),
            (lambda text: text.replace("shared/new", r'"shared\new"'), 1, f"(?s)frag:2:.*{ESCAPE}"),
        ]:
            self.save("frag", manifest=way)
            said = self.kiln("build", "shaders.yaml", "-o", "out.pack", status=status).stderr
            self.assertRegex(said, message)


if __name__ == "__main__":
    unittest.main()
