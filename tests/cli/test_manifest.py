"""Manifests: counting, listing, and what is wrong with them."""
import itertools
import random
import subprocess
import unittest

from project import KILN, Project, adding, fragment

HEAD = "shaders:\n  s:\n    stages: {fragment: s.frag}\n"


class Counting(Project):
    def count(self, features, rules=()):
        self.shader(features, rules, fragment="")
        return self.json("count", "shaders.yaml")["shaders"]["s"]

    def test_worked_example(self):
        self.example("glsl")
        self.assertEqual(self.json("count", "shaders.yaml"),
                         {"shaders": {"lit": {"naive": 64, "reachable": 32}}})

    def test_no_features_is_one_variant(self):
        self.assertEqual(self.count([]), {"naive": 1, "reachable": 1})
        self.assertEqual(self.variants(), [""])

    def test_random_rules_against_trying_every_combination(self):
        domains = {**{name: [0, 1] for name in "ABCDE"}, "N": [4, 0, 1], "Q": ["LO", "MID", "HI"]}

        def rule(rng, depth):
            if depth and rng.random() < 0.8:
                left, right = rule(rng, depth - 1), rule(rng, depth - 1)
                return f"{rng.choice(['', '!'])}({left} {rng.choice(['&&', '||', '||'])} {right})"
            name = rng.choice(list(domains))
            comparison = rng.choice(["==", "!=", "<", "<=", ">", ">="])
            return f"({name} {comparison} {rng.choice(domains[name])})" if name in "NQ" else name

        for seed in range(40):
            rng = random.Random(seed)
            rules = [f"{rule(rng, 3)} || (A && B && N == 1)" for _ in range(3)]
            python = " and ".join(f"({text})" for text in rules).replace("&&", "and")
            python = python.replace("||", "or").replace("!(", "not (")
            expected = set()
            for values in itertools.product(*domains.values()):
                chosen = dict(zip(domains, values))
                numbers = {**chosen, "Q": domains["Q"].index(chosen["Q"])}
                if eval(python, {"LO": 0, "MID": 1, "HI": 2}, numbers):
                    expected.add(" ".join(f"{name}={value}" if name in "NQ" else name
                                          for name, value in chosen.items()
                                          if value or name in "NQ"))
            features = {name: {"values": values} if name in "NQ" else None
                        for name, values in domains.items()}
            self.assertEqual(self.count(features, rules)["reachable"], len(expected), rules)
            self.assertEqual(sorted(self.variants()), sorted(expected), rules)

    def test_counts_are_exact_past_64_bits(self):
        names = [f"F{i}" for i in range(200)]
        a, b = 1, 2
        for _ in range(199):
            a, b = b, a + b
        neighbours = [f"!({x} && {y})" for x, y in zip(names, names[1:])]
        self.assertEqual(self.count(names, neighbours), {"naive": 2**200, "reachable": b})
        random.Random(1).shuffle(names)
        self.assertEqual(self.count(names, neighbours)["reachable"], b)

    def test_rules_between_features_declared_far_apart(self):
        features = {f"F{i}": {"requires": f"F{i - 1000}"} if i >= 1000 else None
                    for i in range(2000)}
        self.assertEqual(self.count(features)["reachable"], 3**1000)

    def test_a_list_too_long_to_finish_starts_at_once(self):
        self.count([f"F{i}" for i in range(200)])
        with subprocess.Popen([KILN, "list", "shaders.yaml"], cwd=self.folder,
                              stdout=subprocess.PIPE) as process:
            lines = {process.stdout.readline() for _ in range(1000)}
            process.kill()
        self.assertEqual(len(lines), 1000)

    def test_requires_takes_a_name_a_list_or_an_expression(self):
        self.count({"A": None, "B": None, "C": {"requires": ["A", "B"]},
                    "D": {"requires": "A || B"}, "N": {"values": [0, 2], "requires": "C"}})
        self.assertEqual(sorted(self.variants()), sorted([
            "N=0", "A N=0", "B N=0", "A B N=0", "A D N=0", "B D N=0", "A B D N=0",
            "A B C N=0", "A B C N=2", "A B C D N=0", "A B C D N=2"]))

    def test_anchors_and_merge_keys(self):
        self.write("shaders.yaml", "shaders:\n  a: &a\n    stages: {fragment: s.frag}\n"
                   "    features: &f {A: , B: }\n"
                   "  b:\n    <<: *a\n    features: {<<: *f, B: {requires: A}, C: }\n")
        counts = self.json("count", "shaders.yaml")["shaders"]
        self.assertEqual((counts["a"]["reachable"], counts["b"]["reachable"]), (4, 6))

    def test_a_name_is_text_in_json(self):
        self.write("shaders.yaml", "shaders:\n  'a \"é\\':\n    stages: {fragment: s.frag}\n")
        self.assertEqual(list(self.json("count", "shaders.yaml")["shaders"]), ['a "é\\'])


class Mistakes(Project):
    def rejects(self, text, message):
        self.write("shaders.yaml", text)
        result = self.kiln("count", "shaders.yaml", status=2)
        self.assertIn("shaders.yaml:" + message, result.stderr)
        self.assertEqual(result.stdout, b"")

    def test_unknown_names(self):
        self.rejects("optimise: true\n" + HEAD,
                     "1:1: error: unknown key 'optimise'; did you mean 'optimize'?")
        self.rejects(HEAD + "    features:\n      USE_UV:\n      B: {requires: USE_VU}\n",
                     "6:21: error: unknown feature 'USE_VU'; did you mean 'USE_UV'?")
        self.rejects(HEAD + '    features: {FOG: }\n    rules: ["FOG || FOGG"]\n',
                     "5:21: error: unknown feature 'FOGG'; did you mean 'FOG'?")
        self.rejects(HEAD + "    features: {Q: {values: [LOW, HIGH]}}\n    rules: [Q == HIHG]\n",
                     "5:18: error: unknown value 'HIHG'; did you mean 'HIGH'?")
        self.rejects(HEAD + "    features: {Q: {values: [A, B]}, R: {values: [X, Y]}}\n"
                     "    rules: [Q == Y]\n", "5:18: error: unknown value 'Y'")
        self.rejects("shaders:\n  s:\n    stages: {fragmnet: a}\n",
                     "3:14: error: unknown stage 'fragmnet'; did you mean 'fragment'?")
        self.rejects("targets: [vulcan]\n" + HEAD, "1:11: error: unknown target 'vulcan'")

    def test_duplicates(self):
        self.rejects(HEAD + "    features:\n      A:\n      A:\n",
                     "6:7: error: duplicate 'A' in 'features'; the first is on line 5")
        self.rejects(HEAD + HEAD[9:], "4:3: error: duplicate 's'")
        self.rejects(HEAD + "    features: {N: {values: [1, 1]}}\n", "4:32: error: duplicate value")
        self.rejects("defines: {A: 1}\n" + HEAD + "    features: {A: }\n", "5:16: error: duplicate")

    def test_rules_that_nothing_satisfies(self):
        self.rejects(HEAD + "    features: {A: , B: }\n    rules:\n    - A\n    - B\n"
                     "    - '!A'\n    - A || B\n",
                     "8:8: error: no variant of 's' satisfies the rule '!A' together with")

    def test_malformed(self):
        self.rejects("", "1:1: error: the manifest lists no 'shaders'")
        self.rejects("shaders:\n  s:\n", "2:3: error: 's' has no 'stages'")
        self.rejects("optimize: maybe\n" + HEAD, "1:11: error: 'optimize' must be true or false")
        self.rejects(HEAD + "    features: {A: }\n    rules: ['A &&']\n", "5:14: error: expected")
        self.rejects(HEAD + "    features: {A: }\n    rules:\n    - !A\n",
                     "6:7: error: YAML reads a leading '!' as a tag")
        self.rejects(HEAD + "    features: {A-B: }\n", "4:16: error: 'A-B' cannot name a feature")
        self.rejects(HEAD + "    features: {N: {values: []}}\n", "4:28: error: 'N' must have")
        self.rejects("shaders:\n\ts:\n", "2:1: error: while scanning for the next token: found "
                     "character that cannot start any token; indent with spaces")
        self.rejects(HEAD.encode() + b"# caf\xe9\n", "4: error: ")
        self.rejects("shaders:\n  s:\n    targets: [webgpu]\n    stages: {fragment: s.frag}\n",
                     "2:3: error: 's' is GLSL, which builds for vulkan and gles only")

    def test_what_yaml_forbids(self):
        self.rejects(HEAD + "    features: *f\n", "4:15: error: no anchor &f comes before")
        self.rejects(HEAD + "    rules: [&a 1, &a 2]\n", "4:19: error: duplicate anchor &a")
        self.rejects(HEAD + "---\n" + HEAD, "5:1: error: a second YAML document")
        self.write("shaders.yaml", "---\n" + HEAD + "---\n")
        self.assertEqual(self.variants(), [""])

    def test_a_missing_stage_file_is_the_manifest_s_mistake(self):
        self.write("shaders.yaml", HEAD)
        said = self.kiln("build", "shaders.yaml", "-o", "out.pack", status=2).stderr
        self.assertIn("shaders.yaml:3:24: error: cannot read s.frag: no such file", said)

    def test_wrong_calls(self):
        self.example("glsl")
        for arguments, message in [
            ([], "usage:"),
            (["bulid"], "unknown command 'bulid'"),
            (["build", "shaders.yaml"], "missing -o"),
            (["build", "shaders.yaml", "-o", "p", "-j", "0"], "-j needs a number"),
            (["build", "shaders.yaml", "-o", "lit.frag"], "lit.frag is an input"),
            (["count", "shaders.yaml", "--jsn"], "unknown option '--jsn'"),
            (["count", "none.yaml"], "cannot read the manifest none.yaml"),
            (["cache", "wipe"], "stats, gc or clear"),
            (["list", "shaders.yaml", "--shader", "lot"], "did you mean 'lit'?"),
        ]:
            self.assertIn(message, self.kiln(*arguments, status=2).stderr)
        self.assertIn(b"void main", self.read("lit.frag"))

    def test_warnings_come_with_every_build(self):
        self.shader(["A", "UNREAD", "NEVER"], ["!NEVER"], fragment=fragment(adding("A", "NEVER")))
        for compiled in (2, 0):
            self.assertEqual(self.build()["compiled"], compiled)
            self.assertRegex(self.said, r"^shaders.yaml:1:\d+: warning: no variant of 's' can "
                             r"enable NEVER.*\n.*:\d+: warning: no stage of 's' reads UNREAD\n$")


if __name__ == "__main__":
    unittest.main()
