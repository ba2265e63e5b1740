"""Files that are saved while a build runs: the next build is right, and Make and Ninja run it."""
import os
import subprocess
import unittest

from project import BUILD_TOOLS, KILN, Cached, fragment, let_time_pass

EDITS = [("s.frag", "2.5", "9.5"), ("lib/inner.h", "1.0", "2.0"), ("shaders.yaml", "X: 2", "X: 5")]


class Saves(Cached):
    def save_unseen(self, name, old, new):
        """Neither the size nor the modification time changes."""
        before = os.stat(self.folder / name)
        self.edit(name, old, new)
        os.utime(self.folder / name, ns=(before.st_atime_ns, before.st_mtime_ns))

    def during(self, command, save, *edit):
        """t.frag is read last, and as a pipe it holds the build up until the edit is made."""
        last = self.folder / "t.frag"
        text = last.read_bytes()
        last.unlink()
        os.mkfifo(last)
        # With no pack, the last build's record is of no use, and the pipe is read only once.
        (self.folder / "out.pack").unlink(missing_ok=True)
        with subprocess.Popen(command, cwd=self.folder, env=self.environment,
                              stdout=subprocess.DEVNULL) as build:
            with last.open("wb") as pipe:
                last.unlink()
                last.write_bytes(text)
                os.utime(last, (1, 1))
                save(*edit)
                let_time_pass()
                pipe.write(text)
        self.assertEqual(build.returncode, 0)

    def test_the_build_has_what_it_read_and_the_next_has_the_edit(self):
        command = [KILN, "build", "shaders.yaml", "-o", "out.pack", "-j1"]
        self.build()
        for edit in EDITS:
            before = self.read("out.pack")
            self.during(command, self.save_unseen, *edit)
            self.assertEqual(self.read("out.pack"), before)
            self.build()
            self.assertNotEqual(self.read("out.pack"), before)
            self.assert_clean()

    def test_make_and_ninja_build_again(self):
        for tool in BUILD_TOOLS:
            self.write_rule(tool, "shaders.yaml", "out.pack", "-j1")
            for name, old, new in EDITS:
                with self.subTest(tool=tool, name=name):
                    self.during([tool], self.edit, name, *((old, new), (new, old))[tool == "ninja"])
                    self.assertEqual([self.ran(tool) is not None for _ in range(2)], [True, False])
                    self.assert_clean()

    def external(self, script, command, **settings):
        """The script runs once, before the compiler does."""
        self.script(f'if rm once 2>/dev/null; then {script}; fi\nexec glslc "$@"')
        self.write("once", "")
        self.write("k.h", "const float k = 1.0;\n")
        self.write("flags", "-DX=1.0\n")
        self.shader(fragment=fragment("color = gl_FragCoord * k * X;", '#include "k.h"'), settings={
            "compiler": {"command": [*command, "-fshader-stage=frag", "{input}", "-o", "{output}"],
                         **settings}})
        let_time_pass()

    def test_an_external_compiler_s_result_is_not_stored_under_what_it_did_not_read(self):
        self.external("sed -i s/1.0/2.0/ k.h", ["./tool", "-DX=1.0", "-MD", "-MF", "{depfile}"],
                      expand=False)
        self.build()
        self.edit("k.h", "2.0", "1.0")
        self.build()
        self.assert_clean()

    def test_nor_under_arguments_that_it_did_not_get(self):
        self.external('sed -i s/1.0/2.0/ flags; fi\nflags=$(cat "$1"); shift\n'
                      'if true; then set -- "$flags" "$@"', ["./tool", "flags"])
        self.build("--depfile", "out.d")
        self.assertIn(b"flags", self.read("out.d"))
        self.edit("flags", "2.0", "1.0")
        self.build()
        self.assert_clean()


if __name__ == "__main__":
    unittest.main()
