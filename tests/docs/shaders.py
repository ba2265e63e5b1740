"""Gives manifests and shaders to the command-line tool."""
import json
import re

import commands
from project import ROOT
from scratch import LIT


def workflow(project, text):
    """A CI service's YAML: it must parse, and its commands must work."""
    project.write("workflow.yaml", text)
    project.assertIn("unknown key 'jobs'", project.kiln("count", "workflow.yaml", status=2).stderr)
    steps = re.findall(r"run: (.*)", re.sub(r"\$\{\{.*?\}\}", "1", text))
    project.assertTrue(steps)
    commands.check(project, "\n".join(steps))


def yaml(project, text):
    if text.startswith("jobs:"):
        return workflow(project, text)
    for schema in re.findall(r"\$schema=\S*/(\S+)", text):
        project.assertTrue((ROOT / "share" / schema).is_file(), f"there is no {schema}")
    # What an excerpt leaves out comes from the scratch project.
    if "shaders:" not in text:
        text += "shaders:\n  lit:\n"
    if "stages:" not in text:
        text += f"    <<: {json.dumps(LIT)}\n"
    project.write("shaders.yaml", text)
    project.assertEqual(project.kiln("count", "shaders.yaml").stderr, "")


def build(project, name, text):
    project.write(name, text)
    project.kiln("init", name, "-o", "shaders.yaml", "--force")
    project.build()


def glsl(project, text):
    stage = "vert" if "gl_Position" in text else "comp" if "local_size" in text else "frag"
    build(project, f"snippet.{stage}", text)


def wgsl(project, text):
    build(project, "snippet.wgsl", text)
