"""The manual's pages, split into prose and fenced blocks."""
import re
from pathlib import Path
from typing import NamedTuple

ROOT = Path(__file__).resolve().parents[2]
PAGES = sorted([*ROOT.glob("*.md"), *ROOT.glob("docs/*.md"), ROOT / "web/README.md"])
HEADERS = sorted(ROOT.glob("include/shaderkiln/*.h"))
FENCE = re.compile(r"^( *)(```+|~~~+) *(.*)\n((?s:.*?))^ *\2$", re.MULTILINE)

# tests/install runs this page's blocks against an installed copy.
INSTALL_PAGE = ROOT / "docs/install.md"
WEB_LANGUAGES = ("js", "ts")


class Block(NamedTuple):
    page: str
    line: int
    language: str
    text: str


def prose(page):
    return FENCE.sub("", page.read_text())


def blocks(page):
    """A page's snippets. A block with no language is output, not a snippet."""
    text = page.read_text()
    return [Block(str(page.relative_to(ROOT)), text.count("\n", 0, fence.start(4)) + 1, fence[3],
                  re.sub(f"(?m)^{fence[1]}", "", fence[4]))
            for fence in FENCE.finditer(text) if fence[3] and page != INSTALL_PAGE]


def hoist(pattern, text):
    """The text's matches and the rest of it, each keeping its line numbers."""
    parts = re.split(f"({pattern})", text, flags=re.MULTILINE)
    return ["".join(part if i % 2 == wanted else "\n" * part.count("\n")
                    for i, part in enumerate(parts)) for wanted in (1, 0)]
