"""The manual's links lead somewhere, and the names that it gives exist."""
import re
import unittest

from pages import HEADERS, PAGES, ROOT, prose

NAME = r"\b(?:kiln|KILN|SHADERKILN)_\w+"


def anchors(page):
    """As GitHub makes them."""
    seen = []
    for heading in re.findall(r"^#+ (.*)", prose(page), re.MULTILINE):
        anchor = re.sub(r"[^\w\- ]", "", heading.lower()).replace(" ", "-")
        yield f"{anchor}-{seen.count(anchor)}" if anchor in seen else anchor
        seen.append(anchor)


def broken_links(page, text):
    broken = []
    for link in re.findall(r"\]\((?!\w+:)([^)\s]+)", re.sub(r"`[^`\n]*`", "", text)):
        path, _, anchor = link.partition("#")
        target = page.parent / path if path else page
        if not target.exists() or anchor and anchor not in anchors(target):
            broken.append(link)
    return broken


class Prose(unittest.TestCase):
    def test_links(self):
        self.assertEqual(broken_links(ROOT / "README.md", "[a](docs) [b](gone.md) [c](#gone)"),
                         ["gone.md", "#gone"])
        for page in PAGES:
            with self.subTest(page.name):
                self.assertEqual(broken_links(page, prose(page)), [])

    def test_every_fence_is_closed(self):
        for page in PAGES:
            self.assertNotRegex(prose(page), r"(?m)^[ >]*(```|~~~)", page.name)

    def test_names(self):
        sources = [*HEADERS, ROOT / "CMakeLists.txt", *ROOT.glob("cmake/*.*"),
                   *ROOT.glob("src/**/*.*")]
        known = {name for path in sources for name in re.findall(NAME, path.read_text())}
        known |= {f"kiln_{stage}_{kind}" for stage in ("vertex", "fragment")
                  for kind in ("uniforms", "constants")}  # made up when GLSL ES is written
        for page in PAGES:
            # The changelog may name what is gone. A name that ends in _ is a prefix.
            if page.name != "CHANGELOG.md":
                with self.subTest(page.name):
                    names = set(re.findall(NAME, prose(page))) - known
                    self.assertEqual([name for name in names if not name.endswith("_")], [])


if __name__ == "__main__":
    unittest.main()
