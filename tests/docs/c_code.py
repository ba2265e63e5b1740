"""Compiles C snippets against the public headers.

A page is one function. Each block opens a scope inside the one before, so it sees what the page
has declared so far, and may declare it again. host.h has what the reader's own program brings.
"""
import os
import re
from pathlib import Path

from pages import HEADERS, ROOT, Block, hoist

FILE_SCOPE = r"^#.*|^\w[\w *]*[ *]\w+\([^;{}]*\) \{(?:.*\}$|(?s:.*?)^\}$)"
# Snippets leave results unused and reuse names; everything else is an error.
WARNINGS = """-Werror -Wall -Wextra -Wpedantic -Wconversion -Wvla -Wformat=2 -Wundef -Wwrite-strings
-Wstrict-prototypes -Wunused-macros -Wno-unused-variable -Wno-unused-but-set-variable
-Wno-unused-parameter -Wno-unused-function""".split()

# What turns the sketch at the top of a header into C.
SKETCH = (
    (r"^(?! \*     ).*|^ \*", ""),
    (r"^ +(once|each \w+):", ""),
    (r";   +\w.*", ";"),
    (r"^ +(\w+), _\w+.*", r"(void)\1;"),
    (r"(\w+)\(\.\.\.\)", r"(void)\1"),
    (r"\.\.\.([\w' ]+\.\.\.)?", "0"),
)


def sketch(header):
    """The example in a header's first comment, as a page's blocks."""
    text = header.read_text().partition("*/")[0]
    for pattern, replacement in SKETCH:
        text = re.sub(pattern, replacement, text, flags=re.MULTILINE)
    return [Block(str(header.relative_to(ROOT)), 1, "c", text)] if text.strip() else []


def source(blocks):
    macros, outside, inside = "", "", ""
    for block in blocks:
        place = f'\n#line {block.line} "{block.page}"\n'
        defined, rest = hoist(r"^#define .*", block.text)
        functions, statements = hoist(FILE_SCOPE, rest)
        macros += place + defined
        outside += place + functions
        inside += "{" + place + statements
    return f"{macros}{outside}\nvoid snippets(void) {inside}\n{'}' * len(blocks)}\n"


def check(project, blocks):
    project.build("--header", "shaders.h", "--embed")
    project.write("snippets.c", source(blocks))
    page = Path(blocks[0].page)
    flags = ["-DPAGE_" + re.sub(r"\W", "_", page.name).upper()]
    wgpu = Path(os.environ["WGPU_DIR"])
    for folder in (wgpu / "include", wgpu / "include/webgpu"):
        flags += ["-isystem", folder]
    for header in (*HEADERS, Path(__file__).with_name("host.h")):
        flags += ["-include", header]
    project.run_program(os.environ["CC"], "-std=c11", "-fsyntax-only", "-fno-builtin-log",
                        *WARNINGS, *flags, "-I", ROOT / "include", "snippets.c")
