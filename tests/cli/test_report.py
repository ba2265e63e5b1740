"""report: its figures, against those of builds that leave things out."""
import json
import re
import unittest

from project import Project, adding, fragment

LOG = "shaderkiln usage 1\n"


def figures(html):
    return [int(value) for value in re.findall(r'<data value="(\d+)"', html)]


class Reporting(Project):
    def report(self, *arguments, **options):
        result = self.kiln("report", "shaders.yaml", "-o", "r.html", *arguments, **options)
        self.said = result.stderr
        if not options:
            self.page = self.read("r.html").decode()

    def log(self, shader, *variants):
        self.write("play.log", LOG + "".join(f"{shader} | {v} | opaque | one\n" for v in variants))


class Report(Reporting):
    def part(self, name):
        return re.search(f"id={name}>(.*?)(?:</section>|<div id=)", self.page, re.S)[1]

    def rows(self, name):
        """The figures of each row, by its first name."""
        found = re.findall(r"<tr><th><bdi>(.*?)</bdi>(.*)", self.part(name))
        return {title: figures(rest) for title, rest in found}

    def tiles(self):
        return figures(re.search("<div class=tiles>.*?<section", self.page, re.S)[0])

    def test_figures_are_those_of_real_builds(self):
        self.example("glsl")
        self.log("lit", "USE_UV", "USE_UV NORMAL_MAP", "USE_UV")
        whole = self.build()
        sizes = {variant: len(self.extract(variant, shader="lit")) for variant in self.variants()}
        stripped = self.build("--used", "play.log")
        self.report("--used", "play.log")
        reachable, texts, time, pack_bytes, used = self.tiles()
        self.assertEqual((reachable, texts, pack_bytes, used),
                         (32, whole["compiled"], whole["pack_bytes"], 2))
        modules, *_ = parts = figures(self.part("pack"))
        self.assertEqual(sum(parts), pack_bytes)
        self.assertEqual(self.rows("shaders"), {"lit": [64, 32, 32, 2, time, modules]})
        self.assertEqual(self.rows("unused")["lit"][0], whole["modules"] - stripped["modules"])
        idle = re.findall("<code>(\\w+)</code>", self.part("unused").partition("<tbody>")[2])
        self.assertEqual(idle, ["USE_VCOLOR", "ALPHA_TEST", "EMISSIVE", "SHADOW_RECEIVE"])

        self.assertEqual(figures(self.part("largest")), sorted(sizes.values())[:-11:-1])
        for row in self.part("largest").split("<tr>")[1:]:
            self.assertEqual(figures(row), [sizes[" ".join(re.findall("<code>(\\w+)", row))]])
        slowest = figures(self.part("slowest"))
        self.assertEqual(slowest, sorted(slowest, reverse=True))
        self.assertTrue(0 < sum(slowest) < time)

        manifest = self.read("shaders.yaml").decode()
        costs = self.rows("features")
        self.assertEqual(len(costs), 6)
        for feature, (shed_modules, shed_time, _) in costs.items():
            self.write("shaders.yaml", f'{manifest}    rules: ["!{feature}"]\n')
            self.report()
            self.assertEqual(self.tiles()[2], time - shed_time, feature)
            self.assertEqual(self.build()["modules"], whole["modules"] - shed_modules, feature)

    def test_distinct_counts_the_most_varied_stage(self):
        vertex = "#version 450\nvoid main() {\n#ifdef C\ngl_Position = vec4(1);\n#endif\n}\n"
        self.shader("ABCD", ["!(A && B)"], vertex=vertex, fragment=fragment(adding("A", "B")))
        self.report()
        self.assertEqual(self.rows("shaders")["s"][:3], [16, 12, 3])
        self.assertEqual({name: cost[0] for name, cost in self.rows("features").items()},
                         {"A": 1, "B": 1, "C": 1, "D": 0})

    def test_times_are_measured_and_kept_out_of_the_pack(self):
        self.shader(["A", "SLOW"], fragment=fragment(adding("A", "SLOW")), settings={"compiler": [
            "sh", "-c", 'grep -q "2.5" "$0" && sleep 0.3; glslc -fshader-stage=frag "$0" -o "$1"',
            "{input}", "{output}"]})
        self.report()
        self.assertGreater(self.rows("features")["SLOW"][1], 600000)
        self.assertGreater(min(figures(self.part("slowest"))[:2]), 300000)
        first = self.page
        self.assertEqual(self.build()["compiled"], 0)
        self.assert_clean()
        self.report()
        self.assertEqual(self.page, first)

    def test_a_space_too_large_to_build_is_reported_as_stripped(self):
        names = [f"F{i}" for i in range(70)]
        self.shader(names, fragment=fragment(adding(*names)))
        self.report("--max-texts", "1000", status=1)
        self.assertIn("--used", self.said)
        self.log("s", "F1", "F2 F3", "GONE")
        self.report("--max-texts", "1000", "--used", "play.log")
        self.assertEqual(self.said.count("no longer exists"), 1)
        self.assertEqual(self.rows("shaders")["s"][:4], [2 ** 70, 2 ** 70, 2, 2])
        self.assertIn("those of the 2 variants that are logged or kept", self.page)
        self.log("s")
        self.report("--max-texts", "1000", "--used", "play.log")
        self.assertEqual(self.rows("shaders")["s"][2:], [0, 0, 0, 0])

    def test_many_shaders_make_a_small_page(self):
        self.write("s.frag", fragment(adding("A", "B")))
        shader = {"stages": {"fragment": "s.frag"}, "features": {"A": None, "B": None}}
        self.write("shaders.yaml", json.dumps({"shaders": {f"s{i}": shader for i in range(1000)}}))
        self.log("s7", "A")
        self.report("--used", "play.log")
        self.assertEqual(self.tiles()[:2], [4000, 4])
        self.assertIn("Not listed: 800 shaders", self.part("shaders"))
        self.assertIn("Not listed: 1,800 features", self.part("features"))
        self.assertLess(len(self.page), 500000)

    def test_refusals(self):
        self.shader(fragment=fragment("nonsense;"))
        self.report(status=1)
        self.assertIn("s.frag:6: error", self.said)
        self.shader(fragment=fragment(""))
        self.report("--used", "gone.log", status=2)
        self.assertIn("gone.log", self.said)
        self.assertFalse((self.folder / "r.html").exists())
        self.write("r.html", "<p>mine")
        self.report(status=2)
        self.assertEqual(self.read("r.html"), b"<p>mine")


if __name__ == "__main__":
    unittest.main()
