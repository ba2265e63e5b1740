"""A report's page, as Chromium lays it out."""
import html
import json
import os
import re
import unittest

from project import adding, fragment
from test_report import Reporting

FRAME = """<!doctype html><meta charset=utf-8>
<iframe src=r.html style="width:%dpx;height:800px"></iframe><pre></pre>
<script>
onload = () => {
  const page = frames[0].document, all = (css) => [...page.querySelectorAll(css)];
  const width = (element) => element.getBoundingClientRect().width;
  document.querySelector("pre").textContent = JSON.stringify({
    title: page.title,
    tags: [...new Set(all("*").map((element) => element.localName))],
    attributes: [...new Set(all("*").flatMap((element) => element.getAttributeNames()))],
    names: all("#shaders th bdi").map((element) => element.textContent),
    words: all("code").map((element) => element.textContent),
    funnel: all("#shaders .funnel").slice(0, 1).flatMap((funnel) =>
      [...funnel.querySelectorAll(".bar")].map((bar) => width(bar.firstChild) / width(bar))),
    tallest: all(".columns").map((chart) =>
      Math.max(...[...chart.children].map((column) => column.offsetHeight))),
    links: all("nav a").map((link) => page.querySelector(link.hash) !== null),
    fetched: frames[0].performance.getEntriesByType("resource").length,
    overflow: page.documentElement.scrollWidth - page.documentElement.clientWidth,
  });
};
</script>"""


class Browser(Reporting):
    def look(self, width=1200):
        self.write("frame.html", FRAME % width)
        dump = self.run_program(
            "chromium", "--headless", "--disable-gpu", "--disable-quic", "--no-first-run",
            "--disable-background-networking", "--disable-component-update", "--disable-sync",
            *(["--no-sandbox"] if os.geteuid() == 0 else []), f"--user-data-dir={self.top}/profile",
            "--allow-file-access-from-files", "--dump-dom", (self.folder / "frame.html").as_uri(),
            timeout=120).stdout.decode()
        return json.loads(html.unescape(re.search("<pre>(.*?)</pre>", dump, re.S)[1]))

    def test_charts_are_drawn_to_scale(self):
        self.example("glsl")
        self.edit("shaders.yaml", "EMISSIVE:", "EMISSIVE:\n      UNREAD:")
        self.log("lit", "", "USE_UV", "EMISSIVE", "ALPHA_TEST")
        self.report("--used", "play.log")
        seen = self.look()
        self.assertEqual(len(seen["funnel"]), 4)
        for drawn, count in zip(seen["funnel"], (128, 64, 32, 4)):
            self.assertAlmostEqual(drawn, count / 128, delta=0.01)
        self.assertEqual([height > 80 for height in seen["tallest"]], [True, True])
        self.assertEqual((seen["links"], seen["fetched"], seen["overflow"]), ([True] * 4, 0, 0))

    def test_names_stay_text_even_on_a_phone(self):
        names = ["<script>document.title=1</script>", '"><img src=x onerror=alert(1)>', "&lt;",
                 "</table><!--", "光 \u202eabc", "w" * 300]
        self.write("s.frag", fragment(adding("A") + "#ifdef V\n#endif"))
        shader = {"stages": {"fragment": "s.frag"},
                  "features": {"A": None, "V": {"values": ["<u>", "'&amp;"]}}}
        manifest = "<img src=y>&.yaml"
        self.write(manifest, json.dumps({"shaders": dict.fromkeys(["plain", *names], shader)}))
        self.log("plain", "A")
        self.kiln("report", manifest, "-o", "r.html", "--used", "play.log")
        seen = self.look(width=380)
        self.assertCountEqual(seen["names"], ["plain", *names])
        self.assertEqual(seen["title"], f"Shader report: {manifest}")
        self.assertLessEqual({"V=<u>", "V='&amp;"}, set(seen["words"]))
        self.assertFalse({"script", "img", "u"} & set(seen["tags"]))
        self.assertFalse({"src", "onerror"} & set(seen["attributes"]))
        self.assertEqual((seen["fetched"], seen["overflow"]), (0, 0))


if __name__ == "__main__":
    unittest.main()
