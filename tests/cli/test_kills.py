"""Builds that are killed, or that share their cache with other builds and with `cache gc`."""
import json
import os
import random
import resource
import shutil
import signal
import subprocess
import time
import unittest

from project import Cached, file_size_limit, fragment

OUTPUTS = ("out.pack", "out.d", "out.h")
OPTIONS = ("--depfile", "out.d", "--header", "out.h", "--embed")


class Kills(Cached):
    def outputs(self):
        return [self.read(name) for name in OUTPUTS]

    def test_two_hundred_builds_killed_at_random(self):
        self.build(*OPTIONS)
        old = self.outputs()
        self.write("new.h", "const float k = 2.0;\n")
        self.write("outer.h", '#include "new.h"\n')
        self.build("--no-cache", *OPTIONS)
        new = self.outputs()
        names = set(self.folder.iterdir())

        def prepare(cold):
            for name, contents in zip(OUTPUTS, old):
                self.write(name, contents)
            if cold:
                shutil.rmtree(self.cache)

        # A build that finds its modules is quick, and spends most of its time on the outputs.
        chance = random.Random(1)
        for cold, kills in ((True, 40), (False, 160)):
            prepare(cold)
            start = time.monotonic()
            self.build(*OPTIONS)
            duration = time.monotonic() - start
            while kills:
                prepare(cold)
                build = self.start("out.pack", *OPTIONS)
                time.sleep(chance.random() * duration)
                build.kill()
                self.assertIn(build.wait(), (0, -signal.SIGKILL))
                kills -= build.returncode != 0
                duration *= 1.01 if build.returncode else 0.9  # follows the machine's load
                left = self.outputs()
                for found, before, after in zip(left, old, new):
                    self.assertIn(found, (before, after))
                if left[0] == new[0]:
                    self.assertEqual(left, new)
                self.build(*OPTIONS)
                self.assertEqual(self.outputs(), new)
                self.assertEqual(set(self.folder.iterdir()), names)
        self.kiln("cache", "gc")
        self.assertEqual(self.temporaries(), [])

    def die_writing(self, *arguments):
        """The system kills a process that writes past its limit, so this is always in mid-file."""
        def limit():
            resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
            file_size_limit(100, signal.SIG_DFL)()

        self.kiln("build", "shaders.yaml", "-o", "out.pack", "-j1", *arguments,
                  preexec_fn=limit, status=-signal.SIGXFSZ)

    def test_half_written_outputs_do_not_pile_up(self):
        self.rebuilds(10)
        self.write("out.pack", "the previous pack")
        for _ in range(3):
            self.die_writing()
            self.assertEqual(len(self.temporaries()), 1)
        self.assertEqual(self.read("out.pack"), b"the previous pack")
        self.rebuilds(0)
        self.assertEqual(self.temporaries(), [])

    def test_half_written_entries_do_not_pile_up(self):
        for mend in (["build", "shaders.yaml", "-o", "p"], ["cache", "gc"], ["cache", "clear"]):
            shutil.rmtree(self.cache, ignore_errors=True)
            for _ in range(2):
                self.die_writing()
                self.kiln("cache", "stats")
                self.assertEqual(len(self.temporaries()), 1)
            self.kiln(*mend)
            self.assertEqual(self.temporaries(), [])

    def test_what_a_running_build_is_writing_is_left_alone(self):
        self.rebuilds(10)
        clean = self.read("out.pack")
        self.write("out.pack", "the previous pack")
        os.mkfifo(self.folder / "pipe")
        waiting = self.start("out.pack", "--depfile", "pipe")
        while not self.temporaries() and waiting.poll() is None:
            time.sleep(0.001)
        held = self.temporaries()
        self.kiln("cache", "clear", "--cache", self.folder)
        self.rebuilds(0)
        self.assertEqual((len(held), self.temporaries()), (1, held))
        self.read("pipe")
        self.assertEqual((waiting.wait(), self.read("out.pack")), (0, clean))

    def test_an_external_compiler_s_folders_do_not_pile_up(self):
        self.environment["TMPDIR"] = str(self.top)
        self.script('if [ -e fatal ]; then kill -KILL $PPID; else exec glslc "$@"; fi')
        self.shader(settings={"compiler": ["./tool", "-fshader-stage=frag", "{input}", "-o",
                                           "{output}"]}, fragment=fragment(""))
        self.write("fatal", "")
        for _ in range(3):
            self.assertEqual(self.start("out.pack").wait(), -signal.SIGKILL)
            self.assertEqual(len(self.temporaries()), 1)
        (self.folder / "fatal").unlink()
        self.build()
        self.assertEqual(self.temporaries(), [])


class Crowds(Cached):
    def test_eight_builds_at_once_while_the_cache_is_trimmed_and_cleared(self):
        self.build("--no-cache")
        clean = self.read("out.pack")
        for turn, action in enumerate(("gc", "gc", "clear")):
            # Half of them also share their pack, and half trim the cache themselves.
            packs = [f"{turn}-{min(i, 4)}.pack" for i in range(8)]
            builds = [self.start(pack, "--json", "--cache-size", ("4K", "1G")[i % 2],
                                 stdout=subprocess.PIPE, stderr=subprocess.PIPE)
                      for i, pack in enumerate(packs)]
            while any(build.poll() is None for build in builds):
                self.kiln("cache", action, "--cache-size", "2K")
            for pack, build in zip(packs, builds):
                stats, said = build.communicate()
                self.assertEqual((build.returncode, said, self.read(pack)), (0, b"", clean))
                self.assertEqual(json.loads(stats)["pack_bytes"], len(clean))
            self.write("out.pack", "")
            self.build()
            self.assertEqual((self.read("out.pack"), self.temporaries()), (clean, []))


if __name__ == "__main__":
    unittest.main()
