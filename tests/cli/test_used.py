"""Usage logs: merging them, and building only what they list."""
import json
import unittest

from project import Project, adding, fragment

HEADER = "shaderkiln usage 1\n"


class Used(Project):
    def log(self, *variants, name="play.log", shader="s"):
        self.write(name, HEADER + "".join(f"{shader} | {v} | opaque | level\n" for v in variants))

    def test_only_logged_and_kept_variants_are_built(self):
        self.example("glsl")
        self.build()
        whole = self.extract("USE_UV EMISSIVE", shader="lit")
        self.write("shaders.yaml", self.read("shaders.yaml").decode() +
                   '    keep: ["SHADOW_RECEIVE && USE_VCOLOR && EMISSIVE"]\n    fallback: [""]\n')
        self.log("EMISSIVE USE_UV", shader="lit")
        self.log("ALPHA_TEST", "ALPHA_TEST", name="more.log", shader="lit")
        stats = self.build("--used", "play.log", "--used", "more.log", "--no-cache")
        self.assertEqual((stats["variants"], stats["compiled"], self.said), (5, 8, ""))
        self.assertEqual(self.extract("USE_UV EMISSIVE", shader="lit"), whole)
        for variant in ("", "ALPHA_TEST", "USE_UV NORMAL_MAP SHADOW_RECEIVE USE_VCOLOR EMISSIVE"):
            self.validate(self.extract(variant, shader="lit"))
        for stage in ("vertex", "fragment"):
            self.assertIn("variant [USE_UV] of 'lit' is not in this pack",
                          self.extract("USE_UV", stage, "lit", status=1))

    def test_a_trillion_variants(self):
        names = [f"F{i}" for i in range(40)]
        variants = [" ".join(names[i::3]) for i in range(3)]
        self.log(*variants)
        for auto_bind in (False, True):
            self.shader(names, settings={"auto_bind": auto_bind}, fragment=fragment(adding(*names)))
            self.assertEqual(self.build("--used", "play.log")["compiled"], 3)
            self.assertEqual(len({self.extract(variant) for variant in variants}), 3)
            self.assertIn("is not in this pack", self.extract("F0", status=1))

    def test_automatic_slots_are_those_of_the_whole_pack(self):
        self.shader("AB", settings={"auto_bind": True}, fragment=fragment(
            "color = texture(late, vec2(0));\n" + adding("B"),
            "#ifdef A\nuniform sampler2D early;\n#endif\nuniform sampler2D late;"))
        self.log("B")
        stats = self.build("--used", "play.log")
        self.assertEqual((stats["compiled"], stats["outlined"]), (1, 2))
        stripped = self.extract("B")
        self.build()
        self.assertEqual(self.extract("B"), stripped)

    def test_a_log_outlives_edits_and_says_what_is_gone(self):
        self.shader({"NEW": None, "B": None, "A": None, "C": {"requires": "A"}},
                    fragment=fragment(adding("A", "B", "C", "NEW")))
        self.log("A B", "OLD", "C")
        self.write("play.log", self.read("play.log") + b"gone | | opaque |\ns | A")
        self.assertEqual(self.build("--used", "play.log")["variants"], 1)
        self.assertEqual(self.said.splitlines(), [
            "play.log:3: warning: this entry no longer exists: 's' has no feature 'OLD'",
            "play.log:4: warning: this entry no longer exists: variant [C] of 's' breaks the rule: "
            "C requires A",
            "play.log:5: warning: this entry no longer exists: unknown shader 'gone'"])

    def test_a_changed_log_changes_the_pack(self):
        self.shader("AB", fragment=fragment(adding("A", "B")))
        for variants in (["A"], ["A", "B"], []):
            self.log(*variants)
            self.assertEqual(self.build("--used", "play.log", "--depfile", "d")["modules"],
                             len(variants))
            self.assertIn(b"play.log", self.read("d"))
        self.assertEqual(self.build()["modules"], 4)

    def test_errors_count_only_in_the_variants_that_are_built(self):
        self.shader("ABC", fragment=fragment("#ifdef A\nbad;\n#endif\n" + adding("B", "C")))
        self.log("B", "C")
        self.build("--used", "play.log")
        self.log("B", "A C")
        self.build("--used", "play.log", status=1)
        self.assertIn("fails in 1 of 2 variants", self.said)

    def test_what_is_no_log_is_refused(self):
        self.shader("A", fragment=fragment(adding("A")))
        for text, message in [("s | A | x | y\n", "play.log:1: not a usage log"),
                              (HEADER + "s A\n", "play.log:2: expected 'shader | features"),
                              ("shaderkiln usage 2\n", "needs a newer shaderkiln"),
                              (HEADER.encode("utf-16"), "play.log:1: not a usage log")]:
            self.write("play.log", text)
            self.build("--used", "play.log", status=1)
            self.assertIn(message, self.said)

    def test_a_fallback_must_exist(self):
        self.write("shaders.yaml", json.dumps({"shaders": {"s": {
            "stages": {"fragment": "s.frag"}, "features": {"FOG": None}, "fallback": "FGO"}}}))
        self.assertIn("did you mean 'FOG'?", self.kiln("count", "shaders.yaml", status=2).stderr)

    def test_merging_keeps_each_entry_once_at_its_earliest(self):
        self.write("a.log", HEADER + "s | B A | x | one\ns | C | x | one\ns | | x%7Cy | two\n")
        self.write("b.log", ("\ufeff" + HEADER + "# by hand\ns||x%7Cy|two\n\n s | A B | x | one\n"
                             "s | D | x | one\ns | E").replace("\n", "\r\n"))
        expected = (HEADER + "s | A B | x | one\ns | | x%7Cy | two\n"
                    "s | C | x | one\ns | D | x | one\n")
        for logs in (["a.log", "b.log"], ["b.log", "a.log", "a.log"]):
            self.kiln("usage", "merge", *logs, "-o", "merged.log")
            self.assertEqual(self.read("merged.log").decode(), expected)
        self.kiln("usage", "merge", "merged.log", "-o", "merged.log")
        self.assertEqual(self.read("merged.log").decode(), expected)


if __name__ == "__main__":
    unittest.main()
