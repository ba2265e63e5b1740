"""Disks that are full or read-only. Where the system lets a user have mounts of their own, these
are real ones. Elsewhere, limits and permissions bring about the same failures."""
import os
import shutil
import subprocess
import sys
import unittest

from project import KILN, Cached, file_size_limit, fragment

UNSHARE = ["unshare", "--user", "--map-root-user", "--mount"]
MOUNTS = "SHADERKILN_TEST_MOUNTS"
UNPRIVILEGED = [] if os.geteuid() else [  # root may write to anything
    "setpriv", "--bounding-set=-dac_override", "--inh-caps=-dac_override"]
PAGE = os.sysconf("SC_PAGESIZE")


class Disks(Cached):
    def setUp(self):
        super().setUp()
        self.disk = self.top / "disk"
        self.disk.mkdir()
        self.no_room = "file too large"
        if MOUNTS in os.environ:
            self.run_program("mount", "-t", "tmpfs", "-o", f"size={64 * PAGE}", "test", self.disk)
            self.addCleanup(subprocess.run, ["umount", self.disk], check=True)
            self.no_room = "no space left on device"
        self.build("--no-cache")
        self.clean = self.read("out.pack")

    def fill(self, pages=0):
        """Leave so much room on the disk, and return the options to run a build with."""
        if MOUNTS not in os.environ:
            return {"preexec_fn": file_size_limit(pages * PAGE)}
        self.free()
        (self.disk / "filler").write_bytes(bytes(shutil.disk_usage(self.disk).free - pages * PAGE))
        return {}

    def free(self):
        (self.disk / "filler").unlink(missing_ok=True)

    def warns_once(self, reason, prefix=(), **options):
        result = self.run_program(*prefix, KILN, "build", "shaders.yaml", "-o", "/dev/stdout", "-q",
                                  "--cache", self.cache, **options)
        self.assertEqual(result.stdout, self.clean)
        self.assertEqual(result.stderr, f"{self.cache}: warning: cannot write to the cache, so "
                         f"this work will be done again: {reason}\n")
        self.assertEqual(self.temporaries(), [])

    def test_a_full_cache(self):
        self.cache = self.disk / "cache"
        for pages in (0, 3) if MOUNTS in os.environ else (0,):
            self.warns_once(self.no_room, **self.fill(pages))
        kept = len(self.entries())
        self.free()
        self.rebuilds(10 - kept, "--cache", self.cache)
        self.assertEqual(self.said, "")

    def test_a_full_disk_leaves_every_output_as_it_was(self):
        # The pack takes two pages or more, so there is a point at which only the others would fit.
        self.write("t.frag", fragment("".join(
            f"color = sin(color + {i ** 7 % 99991}.0) * gl_FragCoord;\n"
            for i in range(PAGE // 4))))
        pack, depfile, header = paths = [self.disk / name for name in ("p", "p.d", "p.h")]
        command = ["build", "shaders.yaml", "-o", pack, "--depfile", depfile, "--header", header]
        self.kiln(*command)
        before = [path.read_bytes() for path in paths]
        self.edit("shaders.yaml", "  t:", "  renamed:")
        self.write("outer.h", "const float k = 1.0;\n")
        self.build()
        needed = -(-len(self.read("out.pack")) // PAGE)
        self.assertGreater(needed, 1)
        for pages in range(needed + 2 * (MOUNTS in os.environ)):
            said = self.kiln(*command, status=1, **self.fill(pages)).stderr
            self.assertRegex(said, f"error: cannot write {pack}(.d|.h)?: {self.no_room}\n")
            self.assertEqual([path.read_bytes() for path in paths], before)
            self.assertEqual(self.temporaries(), [])
        self.free()
        self.kiln(*command)
        self.assertEqual(pack.read_bytes(), self.read("out.pack"))

    def test_a_full_temporary_folder_fails_an_external_compiler_and_spoils_nothing(self):
        self.shader(settings={"compiler": "glslc"},
                    fragment=fragment("#ifdef VULKAN\ncolor.x = 1.0;\n#endif"))
        self.environment["TMPDIR"] = str(self.disk)
        self.build(status=1, **self.fill())
        self.assertEqual((self.read("out.pack"), self.temporaries()), (self.clean, []))
        self.free()
        self.build()
        self.assert_clean()

    def test_a_full_standard_output(self):
        self.write("big.yaml", "shaders: {s: {stages: {fragment: big.frag}, features: {" +
                   ", ".join(f"F{i}: " for i in range(50)) + "}}}")
        self.write("big.frag", fragment("color += gl_FragCoord;\n" * 1000))
        variant = ["--shader", "s", "--stage", "fragment"]
        for command in (["list", "shaders.yaml"], ["list", "big.yaml"], ["count", "shaders.yaml"],
                        ["expand", "shaders.yaml", *variant], ["expand", "big.yaml", *variant],
                        ["extract", "out.pack", *variant, "-o", "-"],
                        ["extract", "out.pack", *variant, "-o", "/dev/stdout"],
                        ["inspect", "out.pack"], ["inspect", "out.pack", "--json"],
                        ["verify", "out.pack"], ["cache", "stats"], ["manual"], ["--help"],
                        ["build", "shaders.yaml", "-o", "out.pack", "--json"]):
            with self.subTest(command):
                said = self.run_program("sh", "-c", 'exec "$@" >/dev/full', "sh", KILN, *command,
                                        status=1).stderr
                self.assertRegex(said, "^shaderkiln: error: cannot write .*: [Nn]o space left on "
                                 "device\n$")

    def read_only(self, reason, prefix=()):
        """With a cache on the disk that has two of the ten modules."""
        before = self.entries()
        self.warns_once(reason, prefix)
        stats = self.run_program(*prefix, KILN, "build", "shaders.yaml", "-o", "p", "--cache",
                                 self.cache).stdout
        self.assertIn(b"8 compiled, 2 from the cache", stats)
        said = self.run_program(*prefix, KILN, "cache", "clear", "--cache", self.cache,
                                status=1).stderr
        self.assertIn(f"{self.cache}: {reason}", said)
        self.assertEqual(self.entries(), before)
        self.cache = self.disk / "not/made/yet"
        self.warns_once(reason, prefix)
        self.cache = self.disk / "cache"
        said = self.run_program(*prefix, KILN, "build", "shaders.yaml", "-o", self.disk / "a/b/p",
                                status=1).stderr
        self.assertIn(f"cannot write {self.disk}/a/b/p: {reason}", said)

    def test_a_read_only_cache(self):
        self.cache = self.disk / "cache"
        self.edit("lib/inner.h", "1.0", "2.0")
        self.rebuilds(10, "--cache", self.cache)
        self.edit("lib/inner.h", "2.0", "1.0")
        self.run_program("chmod", "-R", "a-w", self.disk)
        try:
            self.read_only("permission denied", UNPRIVILEGED)
        finally:
            self.run_program("chmod", "-R", "u+w", self.disk)
        if MOUNTS in os.environ:
            self.run_program("mount", "-o", "remount,bind,ro", self.disk)
            self.read_only("read-only file system")

    def test_a_cache_whose_ledger_is_another_user_s_keeps_to_its_limit(self):
        self.build()
        limit = self.json("cache", "stats")["bytes"] + 100
        (self.cache / ".shaderkiln-ledger").chmod(0o444)
        self.edit("lib/inner.h", "1.0", "2.0")
        self.run_program(*UNPRIVILEGED, KILN, "build", "shaders.yaml", "-o", "p", "--cache-size",
                         limit)
        self.assertLessEqual(self.json("cache", "stats")["bytes"], limit)


def can_mount():
    return shutil.which(UNSHARE[0]) and not subprocess.run(
        [*UNSHARE, "mount", "-t", "tmpfs", "test", os.path.dirname(os.path.abspath(__file__))],
        capture_output=True).returncode


if __name__ == "__main__":
    if MOUNTS not in os.environ and can_mount():
        os.execvpe(UNSHARE[0], [*UNSHARE, sys.executable, "-B", *sys.argv],
                   {**os.environ, MOUNTS: "1"})
    unittest.main()
