"""The tool of another platform, FOREIGN, run through EMULATOR beside this machine's own."""
import os
import shlex
import shutil
import unittest

from project import ROOT, Project

FOREIGN = [*shlex.split(os.environ["EMULATOR"]), os.environ["FOREIGN"]]


class Foreign(Project):
    def foreign(self, *arguments, **options):
        return self.run_program(*FOREIGN, *arguments, **options)

    def test_the_same_packs(self):
        for folder in ("examples/shaders/glsl", "examples/demo/shaders", "tests/pack",
                       "tests/vulkan/shaders", "tests/gles/shaders"):
            with self.subTest(folder):
                shutil.copytree(ROOT / folder, self.folder / folder)
                build = ["build", f"{folder}/shaders.yaml", "--no-cache", "-o"]
                self.kiln(*build, "ours.pack")
                self.foreign(*build, "theirs.pack")
                self.assertEqual(self.read("theirs.pack"), self.read("ours.pack"))


if __name__ == "__main__":
    unittest.main()
