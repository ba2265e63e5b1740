"""The man page, completion in bash, and the JSON Schema, each against the program itself."""
import json
import re
import subprocess
import sys
import unittest

from project import KILN, ROOT, Project, fragment

SCHEMA = ROOT / "share/shaderkiln.schema.json"
VALIDATE = """
import json, jsonschema, sys, yaml
schema = json.load(open(sys.argv[1]))
jsonschema.Draft7Validator.check_schema(schema)
validator = jsonschema.Draft7Validator(schema)
print(json.dumps([validator.is_valid(yaml.safe_load(text)) for text in json.load(sys.stdin)]))
"""


class Completing(Project):
    """The same questions for each shell. `complete` gives what a line's last word may become."""

    def commands(self):
        return re.findall(r"^  (\w+)", self.kiln("--help").stdout.decode(), re.M)

    def options(self, command):
        return re.findall(r"^  (?:-\w, |    )(--[\w-]+)",
                          self.kiln(command, "--help").stdout.decode(), re.M)

    def check_completion(self, complete):
        self.write("my file.yaml", "")
        self.write("more/x", "")
        for line, expected in (
                ("", self.commands()), ("build --", self.options("build")),
                ("init --", self.options("init")), ("build m", ["more", "my file.yaml"]),
                ("build x --cache m", ["more"]), ("build x -o my", ["my file.yaml"]),
                ("expand x --stage c", ["callable", "closest_hit", "compute"]),
                ("extract x --target ", ["gles", "vulkan", "webgpu"]),
                ("extract x --target=w", ["webgpu"]), ("cache ", ["clear", "gc", "stats"]),
                ("usage merge my", ["my file.yaml"]), ("build x -j m", [])):
            found = [word.rpartition("=")[2].rstrip("/").replace("\\", "")
                     for word in complete(f"shaderkiln {line}")]
            self.assertEqual(sorted(set(found)), sorted(expected), line)


class Reference(Completing):
    def test_bash(self):
        (self.top / "script").write_bytes(self.kiln("completion", "bash").stdout)

        def complete(line):
            words = line.replace("=", " = ").split(" ")
            program = ('source "$0"; COMP_WORDS=("$@") COMP_CWORD=$(($# - 1)); '
                       '_shaderkiln "$1" "${@: -1}" "${@: -2:1}"; printf "%s\\n" "${COMPREPLY[@]}"')
            result = self.run_program("bash", "-c", program, self.top / "script", *words)
            return filter(None, result.stdout.decode().split("\n"))
        self.check_completion(complete)
        self.kiln("completion", "csh", status=2)

    def test_man_page(self):
        self.write("shaderkiln.1", self.kiln("manual").stdout)
        self.environment.update(MANWIDTH="100", LC_ALL="C")
        shown = self.run_program("man", "--warnings=w", "-l", "shaderkiln.1")
        self.assertEqual(shown.stderr, "")
        commands, options = shown.stdout.decode().split("\nOPTIONS")
        for command in self.commands():
            self.assertRegex(commands, f"\n       {command}\\b")
            for option in self.options(command):
                self.assertRegex(options, f"\n       (-\\w, )?{option}\\b")
        read = {name for path in (ROOT / "src/build").rglob("*.[ch]")
                for name in re.findall(r"SHADERKILN_[A-Z_]+", path.read_text())}
        self.assertEqual(set(re.findall(r"^       (SHADERKILN_\w+)$", options, re.M)), read)


class Schema(Project):
    def valid(self, texts):
        """By the jsonschema package, which may be the system's alone."""
        python = next((python for python in (sys.executable, "/usr/bin/python3") if not
                       subprocess.run([python, "-c", "import jsonschema, yaml"],
                                      capture_output=True).returncode), sys.executable)
        return json.loads(self.run_program(python, "-c", VALIDATE, SCHEMA,
                                           input=json.dumps(texts).encode()).stdout)

    def accepted(self, text):
        self.write("shaders.yaml", text)
        result = subprocess.run([KILN, "count", "shaders.yaml"], cwd=self.folder,
                                capture_output=True, text=True)
        self.assertIn(result.returncode, (0, 2), result.stderr)
        self.said = result.stderr
        return not result.returncode

    def manifest(self, lines):
        stages = "" if lines.startswith("stages") else "stages: {vertex: a.vert}\n    "
        return f"shaders:\n  s:\n    {stages}{lines}\n"

    def test_its_keys_and_choices_are_the_parsers(self):
        schema = json.loads(SCHEMA.read_text())
        parts = {**schema["definitions"], "root": schema}
        for part, lines in {
                "root": None, "shader": "%s: 1", "stages": "stages: {%s: a}",
                "stage": "stages: {vertex: {%s: a}}", "feature": "features: {A: {%s: 1}}",
                "compiler_details": "compiler: {%s: 1}", "preset": "compiler: %s",
                "target": "targets: %s", "vulkan_version": "vulkan_version: %s",
                "gles_version": "gles_version: %s"}.items():
            unknown = "q" * 20
            self.assertFalse(self.accepted(self.manifest(lines % unknown) if lines else
                                           f"{unknown}: 1"))
            listed = re.findall(r"[\w.]+", self.said.partition("choose from")[2])
            ours = parts[part].get("properties") or parts[part]["enum"]
            self.assertEqual(set(listed), set(map(str, ours)), self.said)

    def test_it_agrees_with_the_parser(self):
        good = ["targets: gles", "targets: [vulkan, gles]", "optimize: no", "vulkan_version: 1.0",
                'gles_version: "3.1"', "include: a", "include: [a, b]", "defines: {A: , B: 1.5}",
                "features:",
                "features: {A: , B: {requires: A}, C: {values: [0, X], requires: [A]}}",
                'fallback: [""]', "compiler: dxc", 'compiler: [cc, "{input}", "{output}"]',
                "compiler: {preset: dxc, shader_model: 6_5, arguments: [-HV, 2021], timeout: 9}",
                "stages: {compute: {file: a, entry: b}}"]
        bad = ["targets: [metal]", "targets: []", "targets: [gles, gles]", "optimize: maybe",
               "vulkan_version: 2.0", "defines: [A]", "defines: {1A: 1}", "features: {GL_X: }",
               "features: {A: true}", "features: {A: {values: []}}", "features: {A: {value: [1]}}",
               "features: {A: {values: [a b]}}", "rules: {A: B}", "stages: {}",
               "stages: {pixel: a}",
               "stages: {vertex: {entry: a}}", "compiler: fxc", "compiler: {timeout: 1}",
               "compiler: {preset: dxc, arguments: -O3}", "compiler: {preset: dxc, timeout: 0}"]
        texts = [self.manifest(lines) for lines in good + bad] + ["shaders: {}", "optimize: true"]
        for i, (text, valid) in enumerate(zip(texts, self.valid(texts))):
            self.assertEqual((valid, self.accepted(text)), (i < len(good),) * 2, text)

    def test_it_accepts_the_examples_and_drafts(self):
        self.write("a.frag", fragment("#if A > 1 || defined(B)\n#endif"))
        self.write("a.cfg", "a.frag -T ps -D A={0,1} -D B -m 6_2\na.frag -T ps -D A=1 -m 6_2\n")
        texts = [path.read_text() for folder in ("examples", "tests")
                 for path in (ROOT / folder).rglob("shaders.yaml")]
        self.assertGreater(len(texts), 5)
        texts += [self.kiln(*call).stdout.decode()
                  for call in (["init", "a.frag"], ["import", "a.cfg"])]
        self.assertEqual([text for text, valid in zip(texts, self.valid(texts)) if not valid], [])


if __name__ == "__main__":
    unittest.main()
