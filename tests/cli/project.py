"""A scratch project for each test, and the command line to run on it."""
import json
import os
import re
import resource
import shlex
import shutil
import signal
import struct
import subprocess
import tempfile
import time
import unittest
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
KILN = os.environ["SHADERKILN"]
FRAGMENT = "#version 450\nlayout(location = 0) out vec4 color;\n"
BUILD_TOOLS = ("make", "ninja")


def fragment(body, before=""):
    return f"{FRAGMENT}{before}\nvoid main() {{\ncolor = vec4(0);\n{body}\n}}\n"


def adding(*switches):
    """Code in which each switch changes the result."""
    return "".join(f"#ifdef {name}\ncolor = sin(color + {i + 1}.5);\n#endif\n"
                   for i, name in enumerate(switches))


def defines(variant):
    return [f"-D{word}" for word in variant.split()]


def decorations(module, decoration):
    """The values of one kind of OpDecorate in a SPIR-V module."""
    words = struct.unpack(f"<{len(module) // 4}I", module)
    at, found = 5, []
    while at < len(words):
        if words[at] & 0xffff == 71 and words[at + 2] == decoration:
            found.append(words[at + 3])
        at += words[at] >> 16
    return sorted(found)


def let_time_pass():
    """So that files written before and after have different times."""
    time.sleep(0.02)


def file_size_limit(size, handler=signal.SIG_IGN):
    """For `preexec_fn`: writing past the size fails, or with SIG_DFL kills the program."""
    def limit():
        signal.signal(signal.SIGXFSZ, handler)
        resource.setrlimit(resource.RLIMIT_FSIZE, (size, size))
    return limit


class Project(unittest.TestCase):
    maxDiff = None

    def setUp(self):
        self.top = Path(tempfile.mkdtemp(prefix="shaderkiln-test-"))
        self.addCleanup(shutil.rmtree, self.top)
        self.folder = self.top / "project"
        self.folder.mkdir()
        self.cache = self.top / "cache"
        self.environment = {**os.environ, "SHADERKILN_CACHE": str(self.cache)}

    def write(self, name, text):
        path = self.folder / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(text if isinstance(text, bytes) else text.encode())

    def read(self, name):
        return (self.folder / name).read_bytes()

    def edit(self, name, old, new):
        text = self.read(name).decode()
        self.assertIn(old, text)
        self.write(name, text.replace(old, new))

    def script(self, text, name="tool"):
        self.write(name, "#!/bin/sh\n" + text + "\n")
        os.chmod(self.folder / name, 0o755)

    def example(self, language, targets="[vulkan]"):
        shutil.copytree(ROOT / "examples/shaders" / language, self.folder, dirs_exist_ok=True)
        if language == "glsl":
            self.edit("shaders.yaml", "[vulkan, gles]", targets)

    def shader(self, features=(), rules=(), settings=None, extension=None, **stages):
        """Write a manifest with the one shader `s`, and its stages."""
        files = {stage: f"s.{extension or stage[:4]}" for stage in stages}
        for stage, text in stages.items():
            self.write(files[stage], text)
        if not isinstance(features, dict):
            features = dict.fromkeys(features)
        shader = {"stages": files, "features": features, "rules": list(rules)}
        self.write("shaders.yaml", json.dumps({**(settings or {}), "shaders": {"s": shader}}))

    def run_program(self, *command, status=0, **options):
        result = subprocess.run([str(word) for word in command], cwd=self.folder,
                                env=self.environment, capture_output=True, **options)
        result.stderr = result.stderr.decode(errors="replace")
        self.assertNotRegex(result.stderr, "Sanitizer|runtime error")
        self.assertEqual(result.returncode, status, result.stderr + repr(result.stdout[-2000:]))
        return result

    def kiln(self, *arguments, **options):
        return self.run_program(KILN, *arguments, **options)

    def json(self, *arguments, **options):
        result = self.kiln(*arguments, "--json", **options)
        self.said = result.stderr
        return json.loads(result.stdout)

    def build(self, *arguments, **options):
        return self.json("build", "shaders.yaml", "-o", "out.pack", *arguments, **options)

    def start(self, pack, *arguments, **options):
        """A build that is not waited for."""
        build = subprocess.Popen([KILN, "build", "shaders.yaml", "-q", "-o", pack, *arguments],
                                 cwd=self.folder, env=self.environment, **options)
        self.addCleanup(build.wait)
        self.addCleanup(build.kill)
        return build

    def write_rule(self, tool, manifest, pack, *arguments, depfile="out.d"):
        """Have Make or Ninja build the pack."""
        self.environment.pop("MAKEFLAGS", None)
        command = shlex.join([KILN, "build", manifest, "-o", pack, "--depfile", depfile, "--json",
                              *arguments]).replace("$", "$$")
        if tool == "make":
            target, included = (re.sub(special, r"\\\g<0>", name).replace("$", "$$")
                                for name, special in ((pack, "[ #:]"), (depfile, "[ #]")))
            self.write("Makefile", f"{target}:\n\t@{command}\n-include {included}\n")
        else:
            target, included = (re.sub("([ $:])", r"$\1", name) for name in (pack, depfile))
            self.write("build.ninja", f"rule kiln\n  command = {command}\n  deps = gcc\n"
                       f"  depfile = {included}\nbuild {target}: kiln\n")

    def ran(self, tool):
        """How many texts the tool had compiled, or None if it saw nothing to do."""
        output = self.run_program(tool).stdout.decode()
        stats = [line for line in output.splitlines() if line.startswith("{")]
        return json.loads(stats[0])["compiled"] if stats else None

    def temporaries(self):
        return sorted(self.top.rglob("*.tmp*"))

    def failure(self):
        """What a build that must fail says."""
        self.stats = self.build(status=1)
        return self.said

    def variants(self):
        lines = self.kiln("list", "shaders.yaml").stdout.decode().splitlines()
        return [line.partition(" ")[2] for line in lines]

    def expand(self, variant="", stage="fragment", shader="s", **options):
        result = self.kiln("expand", "shaders.yaml", "--shader", shader, "--stage", stage,
                           *defines(variant), **options)
        return result.stderr if result.returncode else result.stdout.decode()

    def extract(self, variant="", stage="fragment", shader="s", target=None, **options):
        result = self.kiln("extract", "out.pack", "--shader", shader, "--stage", stage, "-o", "-",
                           *defines(variant), *(["--target", target] if target else []), **options)
        return result.stderr if result.returncode else result.stdout

    def reflect(self, variant="", shader="s"):
        """For each stage, its variables by name."""
        stages = self.json("inspect", "out.pack", "--shader", shader, *defines(variant))["stages"]
        return {stage: {variable["name"]: variable for variable in about["variables"]}
                for stage, about in stages.items()}

    def validate(self, module, environment="vulkan1.0"):
        self.run_program("spirv-val", "--target-env", environment, "-", input=module)

    def assert_clean(self):
        """The pack is what a build from nothing gives."""
        self.kiln("build", "shaders.yaml", "-o", self.top / "clean.pack", "--no-cache")
        self.assertEqual(self.read("out.pack"), (self.top / "clean.pack").read_bytes())

    def assert_errors(self, said, *expected):
        self.assertEqual(re.findall(r"^\S+ error: .*", said, re.MULTILINE), list(expected))


class Cached(Project):
    """Two shaders; only `s` includes inner.h, by way of outer.h."""

    def setUp(self):
        super().setUp()
        self.write("lib/inner.h", "const float k = 1.0;\n")
        self.write("outer.h", '#include "inner.h"\n')
        self.write("s.frag", fragment("color = gl_FragCoord * k * X + Y;\n" +
                                      adding("A", "B", "C") + "#ifdef NEVER\nnever\n#endif",
                                      '#include "outer.h"'))
        self.write("t.frag", fragment(adding("A")))
        self.write("shaders.yaml", "include: [lib]\ndefines: {X: 2, Y: 3}\nshaders:\n"
                   "  s: {stages: {fragment: s.frag}, features: {A: , B: , C: }}\n"
                   "  t: {stages: {fragment: t.frag}, features: {A: }}\n")

    def rebuilds(self, compiled, *arguments):
        stats = self.build(*arguments)
        self.assertEqual((stats["compiled"], stats["cache_hits"]), (compiled, 10 - compiled))
        self.assert_clean()

    def entries(self):
        return sorted(self.cache.glob("?/*"))
