"""Runs the snippets for CMake, Make and Ninja."""
import os

from project import ROOT

CMAKE = """cmake_minimum_required(VERSION 3.22)
project(game C)
add_executable(game main.c)
add_executable(editor main.c)
"""


def cmake(project, text):
    (project.folder / "shaderkiln").symlink_to(ROOT)
    project.write("main.c", "")
    project.write("CMakeLists.txt", CMAKE + text)
    # The folder outlasts the snippet, so that compilers and libraries are looked for only once.
    project.run_program("cmake", "-S", ".", "-B", project.top / "cmake", "-G", "Ninja")


def follows_its_shaders(project, *tool):
    """The tool builds the pack, and builds it again after a shader is edited."""
    project.run_program(*tool)
    before = project.read("shaders.pack")
    project.edit("lit.frag", "sin", "cos")
    later = (project.folder / "shaders.pack").stat().st_mtime + 1
    os.utime(project.folder / "lit.frag", (later, later))
    project.run_program(*tool)
    project.assertNotEqual(project.read("shaders.pack"), before)


def make(project, text):
    project.write("Makefile", text)
    follows_its_shaders(project, "make")


def ninja(project, text):
    project.write("build.ninja", text)
    follows_its_shaders(project, "ninja")
