"""Each limit of docs/limits.md is an error that says where and why, in 1 GiB of address space."""
import os
import random
import resource
import unittest

from project import Project

HEAD = "shaders:\n  s:\n    stages: {fragment: s.frag}\n"
GROWTH = "macros and includes grow past the limit of 8388608 tokens"
TANGLE = "the rules of 's' tie too many features to each other"
ITEMS = "with aliases and shared settings followed, the manifest has over 2000000 items"
CONFIG = "the config grows past 20000 lines or 16 MiB"
LONG = "x" * 100000


def repeat(template, count):
    return "".join(template.format(i=i, next=i + 1) for i in range(count))


def switches(count):
    return [f"F{i}" for i in range(count)]


def doubling(first, count, joint=" "):
    """Defines M0, and up to M<count> each as twice the one before."""
    return f"#define M0 {first}\n" + repeat("#define M{next} M{i}" + joint + "M{i}\n", count)


def tangle():
    rng = random.Random(1)
    return [f"F{rng.randrange(300)} || F{rng.randrange(300)} || !F{rng.randrange(300)}"
            for _ in range(600)]


def cap_memory():
    if not os.environ.get("SHADERKILN_LINK_FLAGS"):  # a sanitizer reserves terabytes
        resource.setrlimit(resource.RLIMIT_AS, (1 << 30, 1 << 30))


class Capped(Project):
    def kiln(self, *arguments, **options):
        return super().kiln(*arguments, preexec_fn=cap_memory, **options)


class Shaders(Capped):
    def refuses(self, source, place, cause, features=(), **settings):
        self.shader(features, settings=settings, fragment=source)
        self.assertRegex(self.expand(status=1), f"^{place}: error: .*{cause}")

    def gives(self, source, expected):
        self.shader(fragment=source)
        self.assertEqual(self.expand().strip(), expected)

    def chain(self, template, length, last):
        for i in range(length):
            self.write(f"{i}.h", template.format(next=i + 1))
        self.write(f"{length}.h", last)

    def test_include_depth(self):
        self.chain('#include "{next}.h"', 200, "deepest")
        self.gives('#include "1.h"', "deepest")
        self.refuses('#include "0.h"', "199.h:1", "includes are nested more than 200 deep")

    def test_includes_without_guards(self):
        self.write("empty.h", "")
        for last in ("", "#if 0\n" + "#if 1\nx\n#endif\n" * 20000 + "#endif",
                     f'#include "{"./" * 100000}empty.h"'):
            self.chain('#include "{next}.h"\n' * 2, 60, last)
            self.refuses('#include "0.h"', r"\d+.h:\d+", GROWTH)

    def test_includes_that_search_many_folders(self):
        self.chain("#include <{next}.h>\n" * 2, 60, "")
        self.refuses("#include <0.h>", r"\d+.h:\d+", GROWTH, include=switches(1000) + ["."])

    def test_includes_that_spell_a_path_in_ever_new_ways(self):
        self.write("a/file", "")
        self.write("b/file", "")
        self.chain('#include "a/../{next}.h"\n#include "b/../{next}.h"', 60, "//" + LONG)
        self.refuses('#include "0.h"', r"\d+.h:\d+", GROWTH)

    def test_macros_that_double(self):
        self.gives(doubling("x", 20) + "M20", " ".join("x" * 2**20))
        self.refuses(doubling("x", 60) + "M60", "s.frag:62", GROWTH)
        self.refuses("#define D(x) x x\n" + "D(" * 60 + "x" + ")" * 60, "s.frag:2", GROWTH)

    def test_long_tokens_count_as_many(self):
        self.refuses(doubling(LONG, 16) + "M16", "s.frag:18", GROWTH)
        self.refuses(doubling(LONG, 16) + "#include M16", "s.frag:18", GROWTH)
        self.refuses(doubling("0" * 100000, 19, "+") + "#if M19\n#endif", "s.frag:21", GROWTH)

    def test_pasting_and_quoting(self):
        self.refuses("#define P(x) x##x\n#define D(x) P(x)\n" + "D(" * 60 + "x" + ")" * 60,
                     "s.frag:3", "makes a token past the limit of 4096 bytes")
        self.refuses(f"#define D(x) {'x##x ' * 20000}\nD({'a ' * 20000})", "s.frag:2", GROWTH)
        self.refuses(f"#define D(x) {'#x ' * 200000}\nD({'a ' * 2000})", "s.frag:2", GROWTH)

    def test_nesting(self):
        self.gives("#if 1\n" * 1024 + "x\n" + "#endif\n" * 1024, "x")
        self.refuses("#if 1\n" * 1025, "s.frag:1025", "#if is nested more than 1024 deep")
        self.gives(f"#if {'(' * 255}1{')' * 255}\nx\n#endif", "x")
        self.refuses(f"#if {'(' * 100000}\n#endif", "s.frag:1", "at most 256 levels of nesting")
        self.gives("#define F(x) x\n" + "F(" * 256 + "x" + ")" * 256, "x")
        self.refuses("#define F(x) x\n" + "F(" * 257 + ")" * 257, "s.frag:2",
                     "macro calls are nested more than 256 deep")

    def test_parameters_have_no_limit(self):
        names = switches(200000)
        self.gives(f"#define F({','.join(names)}) {' '.join(names)}\nF(a{',' * 199999}z)", "a z")

    def test_the_size_of_a_file(self):
        self.refuses("\n" + ";" * (60 << 20), "s.frag:2", "passes the limit of 8388608 tokens")
        self.write("big.h", " " * (65 << 20))
        self.refuses('#include "big.h"', "s.frag:1", "cannot read big.h: it is over 64 MiB")

    def test_the_compiler_s_macros(self):
        self.refuses("#version 450\n" + repeat("#ifdef GL_{i}\n#endif\n", 100000), "s.frag:4098",
                     "limit of 2048 tests of different GL_ names")

    def test_conditions_that_combine_too_many_features(self):
        number = "+".join(f"F{i} * {1 << i}" for i in range(30))
        self.refuses(f"\n\n#if {number}\n#endif\nx", "s.frag:3", "combine too many features",
                     switches(30))

    def test_many_texts_of_many_conditions(self):
        source = "".join(f"#if {test}\nx\n#endif\n" for test in tangle())
        self.shader(switches(300), fragment=source)
        self.build("-j", 1, status=1)
        self.assertIn("more than 500000 distinct texts", self.said)


class Manifests(Capped):
    def refuses(self, text, line, cause):
        if text:
            self.write("shaders.yaml", text)
        self.assertRegex(self.kiln("count", "shaders.yaml", status=2).stderr,
                         rf"^shaders.yaml:{line}:\d+: error: .*{cause}")

    def counts(self, text, expected):
        self.write("shaders.yaml", text)
        self.assertEqual(self.json("count", "shaders.yaml")["shaders"]["s"]["reachable"], expected)

    def test_nesting(self):
        self.refuses("[" * 100000, 1, "nested more than 32 deep")
        self.refuses(HEAD + "    features: &f {<<: *f}\n", 4, "a mapping merges itself")
        self.refuses(HEAD + f"    rules: ['{'(' * 5000}']\n", 4, "at most 256 levels of nesting")

    def test_aliases_that_multiply(self):
        self.refuses(HEAD + "    features:\n      <<:\n      - &a0 {X: }\n" +
                     repeat("      - &a{next} {{<<: [*a{i}, *a{i}, *a{i}, *a{i}]}}\n", 30),
                     r"\d+", ITEMS)
        rules = HEAD + f"    rules:\n    - &a {'1+' * 500000}1\n"
        self.refuses(rules + "    - *a\n" * 100000, 5, ITEMS)
        self.refuses(rules + "    - *a\n" * 100, 5, "have over 4000000 tokens")

    def test_settings_that_many_shaders_share(self):
        shaders = "shaders:\n  s: &s {stages: {fragment: a}}\n" + repeat("  s{i}: *s\n", 50000)
        self.refuses("defines:\n" + repeat("  D{i}:\n", 50000) + shaders, 50003, ITEMS)
        self.refuses("include:\n" + "- a\n" * 50000 + shaders, 50003, ITEMS)

    def test_long_lists(self):
        self.refuses(HEAD + f"    rules: [{'1,' * 8000000}]", 4, "over 2000000 keys and values")
        self.refuses("shaders:\n" + repeat("  s{i}:\n", 100001), 100002, "at most 100000 shaders")
        self.refuses(HEAD + "    features:\n" + repeat("      F{i}:\n", 4097), 4101,
                     "at most 4096 features")
        self.counts(HEAD + f"    features: {{N: {{values: {list(range(4096))}}}}}", 4096)
        self.refuses(HEAD + f"    features: {{N: {{values: {list(range(4097))}}}}}", 4,
                     "from 1 to 4096 values")
        self.refuses(repeat("%TAG !a{i}! x\n", 300000) + "---\n" + HEAD, r"\d+", "over 64 %TAG")

    def test_anchors_and_defines_have_no_limit_of_their_own(self):
        self.counts("defines:\n" + repeat("  D{i}: &a{i} {i}\n", 100000) + HEAD + "    defines:\n" +
                    repeat("      E{i}: *a{i}\n", 100000) + "    features: {A: }\n    rules:\n" +
                    repeat("    - A + D{i} > E{i}\n", 100000), 1)

    def test_a_wide_rule_above_many_free_switches(self):
        self.counts(HEAD + f"    rules: [A > B]\n    features:\n      A: &a {{values: "
                    f"{list(range(1000))}}}\n      B: *a\n" + repeat("      F{i}:\n", 4000),
                    1000 * 999 // 2 * 2**4000)

    def test_rules_that_are_too_hard(self):
        self.shader(switches(300), tangle(), fragment="")
        self.refuses(None, 1, TANGLE)
        self.refuses(HEAD + "    features:\n" + repeat("      F{i}:\n", 30) + "    rules:\n    - " +
                     "+".join(f"F{i} * {1 << i}" for i in range(30)), 36, TANGLE)
        self.refuses(HEAD + f"    rules: [{'1,' * 100000}]\n    fallback: [" + "''," * 100000 + "]",
                     5, TANGLE)

    def test_the_rules_of_all_shaders_count_together(self):
        names = switches(200)
        shader = (f"shaders:\n  s: &s {{stages: {{fragment: a}}, features: {{{', '.join(names)}}}, "
                  f"rules: [{'+'.join(names)} == 1]}}\n")
        self.counts(shader, 200)
        self.refuses(shader + repeat("  s{i}: *s\n", 1000), 2, "limit of 7000000 steps")


class Drafts(Capped):
    def refuses(self, config, line, cause):
        self.write("a.hlsl", "")
        self.write("a.cfg", config)
        self.assertRegex(self.kiln("import", "a.cfg", status=2).stderr[-2000:],
                         f"(?m)^a.cfg:{line}: error: .*{cause}")

    def test_products_of_braces(self):
        line = "\na.hlsl -T ps -s " + "{a,b}" * 14
        self.refuses(line + "{a,b}" * 46, 2, CONFIG)
        self.refuses(line + repeat(" -D A{i}={{0,1}}", 500), 2, CONFIG)
        self.refuses(line + "{}" * 4000, 2, CONFIG)
        self.refuses(line + " -Xa" * 1900, 2, CONFIG)

    def test_lines(self):
        self.refuses("a" * 8193, 1, "longer than 8192 bytes")
        self.refuses("{\n" * 8000000, 20001, CONFIG)
        self.refuses("#ifdef A\n#endif\n" * 1000000, 40001, CONFIG)

    def test_a_draft_too_large_for_a_manifest(self):
        self.refuses(repeat("a.hlsl -T ps -D A{i}\n", 1400), 1, "it is over 16 MiB")
        self.refuses(repeat("a.hlsl -T ps -D A{i}\n", 2000), 1, "their product may be 4194304")

    def test_deep_folders_that_do_not_exist(self):
        self.write("a.cfg", "a/" * 4000 + "a.hlsl -T ps -o x -s " + "{a,b}" * 8)
        self.assertEqual(self.kiln("import", "a.cfg").stdout.count(b"a/" * 4000 + b"a.hlsl,"), 256)

    def test_init(self):
        for source, message in [
            ("#ifdef A\n" * 300000, "s.frag:1025: error: #if is nested more than 1024 deep"),
            ("\n" + repeat("#if A == {i}\n#endif\n", 200000), "s.frag:2: error: .* 4096 values"),
        ]:
            self.write("s.frag", source)
            self.assertRegex(self.kiln("init", "s.frag", status=2).stderr, message)


if __name__ == "__main__":
    unittest.main()
