"""The preprocessor, through `expand` and `build`."""
import unittest

from project import Project, adding, fragment

QUALITY = {"Q": {"values": ["LOW", "MID", "HIGH"]}}


class Expansion(Project):
    def gives(self, source, expected, variant="", features=(), **settings):
        self.shader(features, settings=settings, fragment=source)
        self.assertEqual(self.expand(variant).split(), expected.split())

    def fails(self, source, message, **settings):
        self.shader(settings=settings, fragment=source)
        self.assertIn(message, self.expand(status=1))

    def test_macros(self):
        self.gives("#define A B + 1\n#define B A\nA B", "A + 1 B + 1")
        self.gives("#define F(x, y) y x\nF((a, b), F(1, 2)) F", "2 1 (a, b) F")
        self.gives("#define F (x)\n#define G() g\nF G() G", "(x) g G")
        self.gives("#define F(a) a * G\n#define G(a) F(a)\nF(2)(9)", "2 * 9 * G")
        self.gives("#define J(a, b) a##b\n#define X 1\n#define K(a, b) J(a, b)\n"
                   "J(X, 2) K(X, 2) J(, z) J(y,) J(,) J(<, <)", "X2 12 z y <<")
        self.gives('#define S(x) #x\nS(a + "b")', r'"a + \"b\""')
        self.gives("#define A 1 + \\\n 2\nA lo\\\nng", "1 + 2 long")
        self.gives("#define A 1\n#undef A\n#define A 2\nA", "2")
        self.gives("\n\n__LINE__\n#line 40\n__LINE__", "3 40")

    def test_tokens_never_run_together(self):
        self.gives("#define N -1\n#define P +\n#define E\na-N; -N; b P+c; 1 .x; /E*",
                   "a - -1; - -1; b + +c; 1 .x; / *")

    def test_features(self):
        source = "#ifdef A\na A\n#endif\nN"
        features = {"A": None, "N": {"values": [4, 0]}}
        self.gives(source, "4", "", features)
        self.gives(source, "a 1 0", "A N=0", features)
        self.gives("X Y Z T", "64 1 true", defines={"X": 64, "Y": None, "Z": "", "T": True})

    def test_named_values_compare_as_they_say(self):
        source = ("#if Q == HIGH\nhigh\n#elif Q > LOW\nmid\n#else\nlow\n#endif\n"
                  "#ifdef HIGH\nleaked\n#endif")
        for before in ("", "#define LOW 10\n#define MID 20\n#define HIGH 30\n", "#define MID 0\n",
                       "#ifndef MID\n#define MID (1 + 1)\n#endif\n"):
            for value in ("LOW", "MID", "HIGH"):
                self.gives(before + source.replace("ifdef HIGH", "ifdef LEAK" if before else
                                                   "ifdef HIGH"), value.lower(), f"Q={value}",
                           QUALITY)

    def test_the_shader_s_own_value_names_stand(self):
        self.gives("x = Q;", "x = 2;", "Q=HIGH", QUALITY)
        self.gives("#define HIGH 7\nx = Q;", "x = 7;", "Q=HIGH", QUALITY)
        self.gives("x = Q; const int HIGH = 7;", "x = HIGH; const int HIGH = 7;", "Q=HIGH", QUALITY)
        self.gives("T x;", "vec4 x;", "T=vec4", {"T": {"values": ["vec3", "vec4"]}})

    def test_features_that_share_value_names(self):
        features = {"A": {"values": ["LOW", "HIGH"]}, "B": {"values": ["HIGH", "OFF", "LOW"]}}
        source = "".join(f"#if {name} == {value}\n{name}_{value}\n#endif\n"
                         for name, about in features.items() for value in about["values"])
        for a in features["A"]["values"]:
            for b in features["B"]["values"]:
                self.gives(source, f"A_{a} B_{b}", f"A={a} B={b}", features)

    def test_true_and_false(self):
        for value, expected in (("true", "yes"), ("false", "")):
            self.gives("#if F\nyes\n#endif", expected, f"F={value}",
                       {"F": {"values": [True, False]}})

    def test_include_search_order(self):
        for name in ("a.h", "common/a.h", "common/b.h", "sub/a.h"):
            self.write(name, name.replace("/", "_")[:-2])
        self.write("sub/c.h", '#include "a.h"\n#include "../a.h"')
        self.gives('#include "a.h"\n#include <a.h>\n#include "b.h"\n#include "sub\\c.h"\n'
                   "#define H <b.h>\n#include H", "a common_a common_b sub_a a common_b",
                   include=["common"])

    def test_pragma_once_follows_the_variant_and_the_file(self):
        self.write("sub/a.h", '#pragma once\nonce\n#include "a.h"')
        source = '#ifdef A\n#include "sub/a.h"\n#endif\nthen\n#include "sub/../sub/a.h"'
        self.gives(source, "once then", "A", ["A"])
        self.gives(source, "then once", "", ["A"])

    def test_the_compiler_s_own_macros(self):
        source = ("\n#ifdef GL_ES\nes\n#endif\n#if __VERSION__ >= 450 && VULKAN == 100\nnew\n#endif"
                  "\n#ifdef GL_EXT_no_such_thing\nwrong\n#endif")
        self.gives("#version 310 es" + source, "#version 310 es es")
        self.gives("#version 450" + source, "#version 450 new")

    def test_one_variant_s_change_to_the_compiler_s_macro_leaves_the_others(self):
        test = "#endif\n#if VULKAN == 100\nkept\n#endif\nVULKAN"
        for change, changed in (("#undef VULKAN", "VULKAN"), ("#define VULKAN 7", "7")):
            source = f"#version 450\n#ifdef A\n{change}\n{test}"
            self.gives(source, "#version 450 kept VULKAN", "", ["A"])
            self.gives(source, f"#version 450 {changed}", "A", ["A"])

    def test_only_glsl_es_rejects_an_undefined_name(self):
        source = "\n#if defined(X) && X\n#endif\n#if Y\ny\n#endif"
        self.gives("#version 450" + source, "#version 450")
        self.fails("#version 310 es" + source, "s.frag:4: error: 'Y' is not defined")

    def test_a_backslash_continues_a_comment_only_in_newer_glsl(self):
        self.gives("#version 450\n// c:\\\nx\ny", "#version 450 y")
        self.gives("#version 330\n// c:\\\nx\ny", "#version 330 x y")

    def test_mistakes(self):
        self.write("loop.h", '\n#include "loop.h"')
        for source, message in [
            ('\n#include "no.h"', "s.frag:2: error: cannot find the include 'no.h'"),
            ('#include "loop.h"', "loop.h:2: error: includes are nested more than 200 deep"),
            ("\n#if 1\n", "s.frag:2: error: this #if has no #endif"),
            ("#endif", "s.frag:1: error: #endif without #if"),
            ("#if 0\n#else\n#elif 1\n#endif", "s.frag:3: error: #elif after #else"),
            ("#ifdef A && B\n#endif", "#ifdef takes one name"),
            ("#if 1 +\n#endif", "expected a name or an integer at the end"),
            ("#if 1 / 0\n#endif", "divides by zero"),
            ("#define A 1\n#define A 2", "s.frag:2: error: 'A' is already defined"),
            ("#define F(a) a\n\nF(1, 2)", "s.frag:3: error: macro 'F' takes 1 arguments, not 2"),
            ("#define F(a) a\nF(1", "have no ')'"),
            ("#define F(a, a) a", "must be different names"),
            ("#error don't", "s.frag:1: error: #error don't"),
            ("#inclde <a>", "unknown directive #inclde"),
            ("\nfloat\u00a0x;", "s.frag:2: error: 'float\u00a0x' holds a no-break space"),
            ("// é\nfloat é;", "s.frag:2: error: 'é' holds a letter outside ASCII"),
            ("a\n/* b", "s.frag:2: error: this comment never ends"),
            ("#version 450".encode("utf-16"), "save it as UTF-8"),
        ]:
            self.fails(source, message)

    def test_an_unreachable_variant_is_refused(self):
        self.example("glsl")
        self.assertIn("breaks the rule: NORMAL_MAP requires USE_UV",
                      self.expand("NORMAL_MAP", shader="lit", status=2))


class Outcomes(Project):
    """Work follows the distinct texts. These would never end if it followed the variants."""

    def test_stages_that_each_read_8_of_40_switches(self):
        names = [f"F{i}" for i in range(40)]
        vertex = "#version 450\nvoid main() {\nvec4 color = vec4(gl_VertexIndex);\n"
        self.shader(names, vertex=vertex + adding(*names[:40:5]) + "gl_Position = color;\n}",
                    fragment=fragment("color = gl_FragCoord;\n" + adding(*names[1:40:5])))
        stats = self.build()
        self.assertEqual((stats["variants"], stats["compiled"]), (2**40, 512))
        self.assertEqual(self.extract("F1 F36"), self.extract("F0 F1 F2 F36 F39"))
        self.assertNotEqual(self.extract("F1 F36"), self.extract("F1"))
        self.assertNotEqual(self.extract("F35", "vertex"), self.extract("F36", "vertex"))

    def test_a_header_that_touches_every_switch(self):
        names = [f"F{i}" for i in range(100)]
        header = "".join(f"#ifndef {name}\n#define {name} 0\n#else\n#define HAS_{name}\n#endif\n"
                         for name in names)
        body = f"#if {' + '.join(names)} > 50\ncolor.x = 1.0;\n#endif\n" + adding("HAS_F7")
        self.shader(names, fragment=fragment(body, header))
        self.assertEqual(self.build()["compiled"], 4)
        self.assertEqual(self.extract(" ".join(names[:50])), self.extract("F7"))
        self.assertNotEqual(self.extract(" ".join(names[:51])), self.extract("F7"))

    def test_switches_that_exclude_each_other(self):
        names = [f"F{i}" for i in range(60)]
        self.shader(names, [" + ".join(names) + " == 1"], fragment=fragment(adding(*names)))
        self.assertEqual(self.build()["compiled"], 60)

    def test_too_many_texts_are_refused(self):
        names = [f"F{i}" for i in range(60)]
        self.shader({**dict.fromkeys(names), "N": {"values": [1, 2, 3]}},
                    fragment=fragment(adding(*names) + "color *= N;"))
        self.assertRegex(self.failure(), "more than 500000 distinct texts.\n  The fragment stage "
                         "of 's' multiplies most: N x3, F0 x2, .* and 51 more")
        self.assertEqual(self.expand("F59").count("sin"), 1)


if __name__ == "__main__":
    unittest.main()
