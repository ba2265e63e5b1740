"""Where a project sits and what its files are called make no difference to the pack."""
import json
import shutil
import unittest

from project import BUILD_TOOLS, Project, adding, fragment, let_time_pass

ODD = ["a b c", "é日本İ", "#1 $HOME $(x)", "Program Files (x86)", "[old] a:b, {c}"]
QUOTED = "o'brien \"x\" & `y`"


class Paths(Project):
    def lay_out(self, name, **settings):
        """A project in which every path has the name in it. Returns the manifest."""
        self.folder = self.top / f"work {name}"
        self.cache = self.top / f"cache {name}"
        self.scratch = self.top / f"tmp {name}"
        self.scratch.mkdir(exist_ok=True)
        self.environment.update(SHADERKILN_CACHE=str(self.cache), TMPDIR=str(self.scratch))
        self.include = f"{name}/lib {name}/{name}.h"
        self.write(self.include, "const float k = 1.0;\n")
        self.write(f"{name}/{name}.frag", fragment("color = gl_FragCoord * k;\n" + adding("A"),
                                                   f"#include <{name}.h>"))
        self.write(f"{name}/{name}.yaml", json.dumps({
            "include": [f"lib {name}"], **settings,
            "shaders": {"s": {"stages": {"fragment": f"{name}.frag"}, "features": {"A": None}}}},
            ensure_ascii=False))
        return f"{name}/{name}.yaml"

    def pack(self, name, *arguments, **settings):
        manifest, out = self.lay_out(name, **settings), f"out {name}/{name}"
        command = ["build", self.folder / manifest, "-o", f"{out}.pack", "--depfile", f"{out}.d",
                   "--header", f"out {name}/shaders.h", "--embed", *arguments]
        let_time_pass()
        self.assertEqual([self.json(*command)["compiled"] for _ in range(2)], [2, 0])
        self.assertEqual(self.json("cache", "clear")["folder"], str(self.cache))
        return self.read(f"{out}.pack"), self.read(f"out {name}/shaders.h")

    def test_any_name_locale_and_number_of_threads(self):
        expected = self.pack("plain", optimize=False)
        locales = ["C", "C.UTF-8", "POSIX", "tr_TR.UTF-8", "de_DE.UTF-8", "ja_JP.eucJP"]
        for threads, (name, locale) in enumerate(zip([*ODD, QUOTED], locales), 1):
            with self.subTest(name):
                self.environment["LC_ALL"] = locale
                self.assertEqual(self.pack(name, "-j", threads, optimize=False), expected)

    def test_an_external_compiler_that_reads_the_files_itself(self):
        compiler = {"preset": "glslc", "expand": False}
        names = ["plain", f"{ODD[1]} {ODD[2]} o'brien"]  # glslc itself fails on a double quote
        self.assertEqual(*[self.pack(name, compiler=compiler) for name in names])

    def test_debug_information_names_no_temporary_folder(self):
        settings = {"compiler": {"preset": "glslc", "arguments": ["-g"]}, "optimize": False}
        self.assertEqual(self.pack("plain", **settings), self.pack(ODD[1], **settings))
        module = self.kiln("extract", f"out {ODD[1]}/{ODD[1]}.pack", "--shader", "s", "--stage",
                           "fragment", "-o", "-").stdout
        self.validate(module)
        self.assertIn(b"input.frag\0", module)

    def follow(self, tool, name, idle=None):
        manifest = self.lay_out(name)
        self.write_rule(tool, manifest, f"{name}.pack", depfile=f"deps {name}.d")
        self.assertEqual([self.ran(tool), self.ran(tool)], [2, idle])
        let_time_pass()
        self.edit(self.include, "1.0", "2.0")
        self.assertEqual([self.ran(tool), self.ran(tool)], [2, idle])
        shutil.rmtree(self.folder)
        shutil.rmtree(self.cache)

    def test_make_and_ninja(self):
        for tool in BUILD_TOOLS:
            with self.subTest(tool):
                self.follow(tool, " ".join(ODD))

    def test_quotes(self):
        # Before 1.12 Ninja takes a quote for the end of a name, however it is escaped. It then
        # runs the command each time, which is never wrong.
        version = self.run_program("ninja", "--version").stdout.split(b".")
        self.follow("ninja", "o'brien \"x\"", None if [*map(int, version[:2])] >= [1, 12] else 0)
        self.follow("make", QUOTED)

    def test_a_name_that_as_a_wildcard_matches_another_file(self):
        self.write("k[1].h", "const float k = 1.0;\n")
        self.write("k1.h", "")
        self.shader(fragment=fragment("color = gl_FragCoord * k;", '#include "k[1].h"'))
        self.write_rule("make", "shaders.yaml", "out.pack")
        self.assertEqual([self.ran("make"), self.ran("make")], [1, None])
        let_time_pass()
        self.edit("k[1].h", "1.0", "2.0")
        self.assertEqual([self.ran("make"), self.ran("make")], [1, None])

    def test_the_longest_name_that_a_file_may_have(self):
        self.shader(fragment=fragment(""))
        self.kiln("build", "shaders.yaml", "-o", "p" * 255)
        self.kiln("verify", "p" * 255)


if __name__ == "__main__":
    unittest.main()
