"""Incremental builds: what recompiles, and that the pack is always a clean build's."""
import os
import random
import shutil
import signal
import time
import unittest

from project import Cached, adding, fragment, let_time_pass


class Edits(Cached):
    def test_only_what_changed_compiles(self):
        self.rebuilds(10)
        self.rebuilds(0)
        for name, old, new, compiled in [
            ("s.frag", "void main() {", "// a\n\n/* b\n*/ void/*c*/main( /*d*/ ) { // e", 0),
            ("s.frag", "never", "still never", 0),
            ("shaders.yaml", "X: 2, Y: 3", "Y: 3, X: 2, UNUSED: 1", 0),
            ("shaders.yaml", "A: , B: , C: ", "C: , B: , A: ", 0),
            ("s.frag", "2.5", "9.5", 4),
            ("lib/inner.h", "1.0", "2.0", 8),
            ("shaders.yaml", "X: 2", "X: 5", 8),
            ("shaders.yaml", "X: 5", "X: 2", 0),
            ("shaders.yaml", "  t: {", "  t: {optimize: false, ", 2),
            ("shaders.yaml", "  t: {", "  t: {vulkan_version: 1.1, ", 2),
            ("shaders.yaml", "t.frag", "{file: t.frag, entry: other}", 2),
        ]:
            self.edit(name, old, new)
            self.rebuilds(compiled)

    def test_a_macro_redefined_under_a_switch_leaves_the_other_texts(self):
        self.edit("s.frag", "color = gl", "#define K 1.0\n//HERE\ncolor = -K.x * gl")
        self.edit("s.frag", "-K.x", "-K")
        self.rebuilds(10)
        self.edit("s.frag", "//HERE", "#ifdef B\n#undef K\n#define K -(k)\n#endif")
        self.rebuilds(4)

    def test_modification_times_play_no_part(self):
        self.rebuilds(10)
        before = os.stat(self.folder / "lib/inner.h")
        self.edit("lib/inner.h", "1.0", "7.0")
        os.utime(self.folder / "lib/inner.h", ns=(before.st_atime_ns, before.st_mtime_ns))
        self.rebuilds(8)

    def test_a_new_file_that_hides_an_include(self):
        self.rebuilds(10)
        self.write("inner.h", "const float k = 4.0;\n")
        self.rebuilds(8)
        (self.folder / "inner.h").unlink()
        self.rebuilds(0)

    def test_a_pack_that_was_changed_or_deleted(self):
        self.rebuilds(10)
        self.write("out.pack", self.read("out.pack")[:-1] + b"\xff")
        self.rebuilds(0)
        (self.folder / "out.pack").unlink()
        self.rebuilds(0)

    def test_any_folder_and_any_number_of_threads(self):
        self.rebuilds(10, "-j", "1")
        first = self.read("out.pack")
        self.folder = shutil.copytree(self.folder, self.top / "é other",
                                      ignore=shutil.ignore_patterns("*.pack"))
        self.rebuilds(0)
        self.kiln("build", self.folder / "shaders.yaml", "-o", "out.pack", "-j7", "--no-cache")
        self.assertEqual(self.read("out.pack"), first)

    def test_files_as_windows_saves_them(self):
        self.rebuilds(10)
        for name in ("shaders.yaml", "s.frag", "outer.h", "lib/inner.h"):
            self.write(name, b"\xef\xbb\xbf" + self.read(name).replace(b"\n", b"\r\n").rstrip())
        self.rebuilds(0)

    def test_a_failed_build_keeps_its_successes_and_never_its_failures(self):
        self.edit("s.frag", "2.5", "bad")
        for compiled in (10, 4):
            self.failure()
            self.assertEqual((self.stats["compiled"], self.stats["failed"]), (compiled, 4))
        self.assertFalse((self.folder / "out.pack").exists())
        self.edit("s.frag", "bad", "2.5")
        self.rebuilds(4)

    def test_the_default_cache_is_the_user_s(self):
        del self.environment["SHADERKILN_CACHE"]
        self.environment.update(HOME=str(self.top), XDG_CACHE_HOME="")
        self.rebuilds(10)
        self.assertEqual(self.json("cache", "stats")["folder"], f"{self.top}/.cache/shaderkiln")
        self.environment["XDG_CACHE_HOME"] = str(self.top / ".cache")
        self.environment["HOME"] = "/nowhere"
        self.rebuilds(0)

    def test_a_link_to_the_pack_stays_a_link(self):
        self.write("real.pack", "old")
        (self.folder / "out.pack").symlink_to("real.pack")
        self.rebuilds(10)
        (self.folder / "real.pack").unlink()
        self.rebuilds(0)
        self.assertTrue((self.folder / "out.pack").is_symlink())

    def test_no_output_is_written_over_another_or_over_an_input(self):
        (self.folder / "link").symlink_to("p")
        before = self.read("outer.h")
        for arguments, message in [
            (["-o", "p", "--depfile", "lib/../p"], "the pack and the depfile are one file"),
            (["-o", "link", "--header", "./p"], "the header needs a file of its own"),
            (["-o", "./outer.h"], "./outer.h is an input of the build"),
            (["-o", "p", "--depfile", "outer.h"], "outer.h is an input of the build"),
        ]:
            self.assertIn(message, self.kiln("build", "shaders.yaml", *arguments, status=2).stderr)
        self.assertEqual((self.read("outer.h"), self.temporaries()), (before, []))
        self.assertFalse((self.folder / "p").exists())


class Faults(Cached):
    def test_damaged_entries_are_rebuilt(self):
        self.rebuilds(10)
        for damage in (lambda data, other: b"", lambda data, other: data[:-1],
                       lambda data, other: data[:9] + bytes([data[9] ^ 1]) + data[10:],
                       lambda data, other: other):
            contents = [entry.read_bytes() for entry in self.entries()]
            for i, entry in enumerate(self.entries()):
                entry.write_bytes(damage(contents[i], contents[i - 1]))
            self.rebuilds(10)

    def test_a_killed_build_leaves_the_pack_and_what_it_compiled(self):
        self.rebuilds(10)
        before = self.read("out.pack")
        names = [f"F{i}" for i in range(10)]
        self.shader(names, fragment=fragment("color = gl_FragCoord;\n" + adding(*names)))
        for extra in random.Random(1).sample(range(1, 60), 4):
            enough = len(self.entries()) + extra
            build = self.start("out.pack", "-j1")
            while len(self.entries()) < enough and build.poll() is None:
                time.sleep(0.001)
            build.kill()
            self.assertEqual(build.wait(), -signal.SIGKILL)
            self.assertEqual(self.read("out.pack"), before)
        self.assertGreater(self.build()["cache_hits"], 0)
        self.assert_clean()

    def test_a_cache_that_cannot_be_written_costs_one_warning(self):
        self.cache.write_text("a file")
        self.rebuilds(10)
        self.assertEqual(self.said.count("warning"), 1)


class Size(Cached):
    def test_the_least_recently_used_go_first(self):
        self.rebuilds(10)
        self.edit("lib/inner.h", "1.0", "2.0")
        self.rebuilds(8)
        for entry in self.entries():
            os.utime(entry, (0, 0))
        self.edit("lib/inner.h", "2.0", "1.0")
        self.rebuilds(0)
        stats = self.json("cache", "stats")
        self.assertEqual((stats["entries"], stats["bytes"]),
                         (19, sum(entry.stat().st_size for entry in self.entries())))
        limit = stats["bytes"] * 3 // 4
        self.assertLessEqual(self.json("cache", "gc", "--cache-size", limit)["bytes"], limit)
        (self.folder / "out.pack").unlink()
        self.rebuilds(0)

    def test_builds_keep_to_the_limit(self):
        self.environment["SHADERKILN_CACHE_SIZE"] = "20K"
        for i in range(6):
            self.write("lib/inner.h", f"const float k = {i}.25;\n")
            self.build()
            self.assertLessEqual(sum(entry.stat().st_size for entry in self.entries()), 20480)
        self.assertGreater(len(self.entries()), 8)


class Depfiles(Cached):
    ODD = "lib/a b#$(x)=é.h"

    def follow(self, tool):
        self.write_rule(tool, "shaders.yaml", "out.pack")

        def ran():
            return self.ran(tool)

        def change(name, text):
            let_time_pass()
            self.write(name, text)

        self.write(self.ODD, "const float k = 1.0;\n")
        self.write("lib/inner.h", f'#include "{self.ODD[4:]}"\n')
        self.assertEqual([ran(), ran()], [10, None])
        change(self.ODD, "const float k = 2.0;\n")
        self.assertEqual([ran(), ran()], [8, None])
        change("outer.h", self.read("outer.h"))
        self.assertEqual([ran(), ran()], [0, None])
        change("outer.h", "const float k = 3.0;\n")
        (self.folder / "lib/inner.h").unlink()
        self.assertEqual([ran(), ran()], [8, None])

    def test_make(self):
        self.follow("make")

    def test_ninja(self):
        self.follow("ninja")

    def test_a_name_that_make_would_run_is_refused(self):
        self.write("a;touch x", "const float k = 1.0;\n")
        self.write("outer.h", '#include "a;touch x"\n')
        said = self.kiln("build", "shaders.yaml", "-o", "p", "--depfile", "d", status=2).stderr
        self.assertIn("a depfile cannot name 'a;touch x'", said)


if __name__ == "__main__":
    unittest.main()
