"""Checks shell snippets. shaderkiln is run, and other programs are only looked up."""
import os
import re
import shlex
import subprocess

from project import KILN, ROOT


def split(script):
    """The words of each simple command, without redirections."""
    for line in script.replace("\\\n", " ").splitlines():
        lexer = shlex.shlex(line, posix=True, punctuation_chars=True)
        lexer.whitespace_split = True
        words = []
        for word in lexer:
            if word in (">", ">>", "<"):
                next(lexer)
            elif word.strip(lexer.punctuation_chars):
                words.append(word)
            elif words:
                yield words
                words = []
        if words:
            yield words


def watch(project, arguments):
    """Up to the end of its first build, which the log keeps short."""
    with subprocess.Popen([KILN, *arguments, "--used", "play.log", "--json"], cwd=project.folder,
                          env=project.environment, stdout=subprocess.PIPE,
                          stderr=subprocess.PIPE, text=True) as process:
        result = process.stdout.readline()
        process.terminate()
        project.assertIn('"failed": 0', result, process.stderr.read())


def shaderkiln(project, words):
    arguments = []
    for before, word in zip(words, words[1:]):
        if before == "--remote-cache":
            word = project.serve()
        elif before == "-o":
            (project.folder / word).unlink(missing_ok=True)
        project.assertNotIn("://", word.replace("http://127.0.0.1:", ""))
        arguments += sorted(project.folder.glob(word)) if "*" in word else [word]
    if arguments[0] == "watch":
        return watch(project, arguments)
    project.kiln(*arguments)
    if arguments[0] == "import":
        # No test has DXC.
        manifest = project.read("shaders.yaml").decode()
        project.write("shaders.yaml",
                      re.sub(r"compiler:\n(  .*\n)+", "compiler: glslc\n", manifest))


def demo(project, words):
    known = project.run_program(os.environ["DEMO"], "--help").stdout.decode().split()
    for word in words:
        if word.startswith("--"):
            project.assertIn(word, known)


def make(project, words):
    project.run_program("make", "--dry-run", "-C", ROOT, *words[1:])


def threejs(project, words):
    """tests/cli/test_threejs.py builds the real material; here a small one takes its place."""
    project.put_sources(words[1])


PROGRAMS = {"shaderkiln": shaderkiln, "build/bin/shaderkiln": shaderkiln, "build/bin/demo": demo,
            "make": make, "examples/threejs/prepare.py": threejs}


def check(project, script):
    project.run_program("bash", "-n", input=script.encode())
    for words in split(script):
        if words[0] in ("sudo", "python3") and not words[1].startswith("-"):
            words = words[1:]
        if "/" not in words[0]:
            project.run_program("bash", "-c", 'type -- "$0"', words[0])
        elif not (words[0].startswith("build/") and words[0] in PROGRAMS):
            project.assertTrue((ROOT / words[0]).is_file(), f"there is no {words[0]}")
        if words[0] in PROGRAMS:
            PROGRAMS[words[0]](project, words)
