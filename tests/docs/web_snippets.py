"""Type-checks the manual's JavaScript and TypeScript against the package. web/test runs it.

As with C, each block opens a scope inside the one before. host.d.ts has the reader's variables.
"""
import json
import subprocess
import tempfile
import unittest
from pathlib import Path

from pages import PAGES, ROOT, WEB_LANGUAGES, Block, blocks, hoist

WEB = ROOT / "web"
CONFIGURATION = {
    "extends": str(WEB / "tsconfig.json"),
    "compilerOptions": {"rootDir": "/", "types": ["@webgpu/types"],
                        "typeRoots": [str(WEB / "node_modules")]},
    "include": ["*.mts", str(Path(__file__).resolve().with_name("host.d.ts"))],
}
MISTAKE = 'import { Kiln } from "shaderkiln";\n(await Kiln.load()).openPack(device);\n'


def source(snippets):
    """A module in which each line has the number that it has on its page."""
    imports, text = set(), ""
    for block in snippets:
        imported, rest = hoist(r"^import .*", block.text)
        imports.update(imported.splitlines())
        text += "\n" * (block.line - 2 - text.count("\n")) + "{\n" + rest
    return text + "}" * len(snippets) + "\n".join(sorted(imports)) + "\nexport {};\n"


class WebSnippets(unittest.TestCase):
    def test_only_the_planted_mistake_fails(self):
        modules = {"-".join(page.relative_to(ROOT).parts): snippets for page in PAGES
                   if (snippets := [b for b in blocks(page) if b.language in WEB_LANGUAGES])}
        self.assertTrue(modules)
        modules["mistake"] = [Block("mistake", 2, "js", MISTAKE)]
        with tempfile.TemporaryDirectory() as folder:
            Path(folder, "tsconfig.json").write_text(json.dumps(CONFIGURATION))
            for name, snippets in modules.items():
                Path(folder, f"{name}.mts").write_text(source(snippets))
            said = subprocess.run([WEB / "node_modules/.bin/tsc"], cwd=folder, text=True,
                                  stdout=subprocess.PIPE).stdout
        places = [line.partition(",")[0] for line in said.splitlines() if "error TS" in line]
        self.assertEqual(places, ["mistake.mts(3"], said)


if __name__ == "__main__":
    unittest.main()
