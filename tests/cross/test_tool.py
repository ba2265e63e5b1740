"""The tool of another platform, FOREIGN, run through EMULATOR beside this machine's own."""
import json
import os
import shlex
import shutil
import subprocess
import unittest
from concurrent.futures import ThreadPoolExecutor

from project import ROOT, Project, adding, fragment

FOREIGN = [*shlex.split(os.environ["EMULATOR"]), os.environ["FOREIGN"]]
WINDOWS = FOREIGN[-1].endswith(".exe")
GLSLANG = ["glslangValidator", "-V", "-S", "{stage}", "{defines}", "{includes}", "{input}",
           "-o", "{output}", "--depfile", "{depfile}"]
ART = "mes effets/é 日本"


def native(path):
    """As that platform's users write it. Wine has the root as the drive Z."""
    path = str(path)
    return ("Z:" * path.startswith("/") + path).replace("/", "\\") if WINDOWS else path


class Foreign(Project):
    def setUp(self):
        super().setUp()
        self.environment.update(LC_ALL="C.UTF-8", SHADERKILN_CACHE=native(self.top / "caché"))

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

    def art(self):
        self.write(f"{ART}/shaders.yaml", "include: [common]\r\nshaders:\r\n  lit:\r\n"
                   "    stages: {fragment: lit.frag}\r\n    features: {FOG: , RAIN: }\r\n")
        self.write(f"{ART}/lit.frag", fragment("#include <parts\\weather.glsl>"))
        self.write(f"{ART}/common/parts/weather.glsl", adding("FOG", "RAIN"))
        self.kiln("build", f"{ART}/shaders.yaml", "-o", "out.pack", "--no-cache")

    def build_art(self, pack, *options, start=""):
        result = self.foreign("build", native(f"{start}{ART}/shaders.yaml"), "-o",
                              native(f"{start}{pack}"), "--json", *options)
        return json.loads(result.stdout)["compiled"]

    def test_paths_edits_and_the_cache(self):
        self.art()
        for start, compiled in (("", 4), (f"{self.folder}/", 0)):
            self.assertEqual(self.build_art("new/é/a.pack", "--depfile", "a.d", start=start),
                             compiled)
            self.assertEqual(self.read("new/é/a.pack"), self.read("out.pack"))
            drive = "Z:" * (WINDOWS and bool(start))
            self.assertIn(f" {drive}{start}mes\\ effets/é\\ 日本/common/parts/weather.glsl",
                          self.read("a.d").decode())
        self.edit(f"{ART}/common/parts/weather.glsl", "2.5", "3.5")
        self.assertEqual(self.build_art("new/é/a.pack"), 2)
        self.assertEqual([path.name for path in (self.folder / "new/é").iterdir()], ["a.pack"])
        self.assertGreater(json.loads(self.foreign("cache", "clear", "--json").stdout)
                           ["removed_entries"], 6)
        self.assertEqual([path for path in (self.top / "caché").rglob("*") if path.is_file()], [])

    def test_an_external_compiler(self):
        self.art()
        self.edit(f"{ART}/lit.frag", "<parts\\weather.glsl>", '"parts/weather.glsl"')
        self.edit(f"{ART}/lit.frag", "450\n",
                  "450\n#extension GL_GOOGLE_include_directive : enable\n")
        manifest = self.read(f"{ART}/shaders.yaml").decode()
        for expand in ("true", "false"):
            compiler = f"compiler: {{command: {json.dumps(GLSLANG)}, expand: {expand}}}\n"
            self.write(f"{ART}/shaders.yaml", compiler + manifest)
            self.kiln("build", f"{ART}/shaders.yaml", "-o", "out.pack", "--no-cache")
            self.assertEqual(self.build_art("theirs.pack"), 4)
            self.assertEqual(self.read("theirs.pack"), self.read("out.pack"))
            self.assertEqual(self.build_art("theirs.pack"), 0)

    def test_watching(self):
        self.art()
        command = [*FOREIGN, "watch", native(f"{ART}/shaders.yaml"), "-o", "out.pack", "--json"]
        with subprocess.Popen(command, cwd=self.folder, env=self.environment,
                              stdout=subprocess.PIPE) as process:
            try:
                self.assertEqual(json.loads(process.stdout.readline())["compiled"], 4)
                self.write("saved", adding("FOG", "RAIN").replace("2.5", "3.5"))
                (self.folder / "saved").replace(self.folder / ART / "common/parts/weather.glsl")
                self.assertEqual(json.loads(process.stdout.readline())["compiled"], 2)
            finally:
                process.kill()

    def test_builds_at_once(self):
        self.art()
        with ThreadPoolExecutor(4) as pool:
            list(pool.map(self.build_art, ["one.pack"] * 4))
        self.assertEqual(self.read("one.pack"), self.read("out.pack"))

    def test_what_is_printed_is_the_same(self):
        self.art()
        variant = ["--shader", "lit", "--stage", "fragment", "-DFOG"]
        for command in (["extract", "out.pack", *variant, "-o", "-"], ["inspect", "out.pack"],
                        ["list", f"{ART}/shaders.yaml"],
                        ["expand", f"{ART}/shaders.yaml", *variant],
                        ["init", f"{self.folder}/{ART}/lit.frag", "-I", f"{ART}/common"]):
            self.assertEqual(self.foreign(*map(native, command)).stdout, self.kiln(*command).stdout)


if __name__ == "__main__":
    unittest.main()
