"""import: from a ShaderMake config to a manifest with the same variants."""
import itertools
import random
import re
import unittest

from project import Project

PIXEL = "float4 %s() : SV_Target { return float4(A, 0, 0, 1); }\n"


def permutations(line):
    """The sets of defines that a line stands for, by expanding every brace as text."""
    pieces = [part.split(",") if i % 2 else [part] for i, part in enumerate(re.split("[{}]", line))]
    for choice in itertools.product(*pieces):
        words = re.findall(r"-D ?(\S+)", "".join(choice))
        yield frozenset(word if "=" in word else word + "=1" for word in words)


class Import(Project):
    def convert(self, config, *arguments, **options):
        self.write("a.hlsl", PIXEL % "main")
        self.write("shaders.cfg", config)
        self.said = self.kiln("import", "shaders.cfg", "-o", "shaders.yaml", "--force", *arguments,
                              **options).stderr
        if not options:
            return self.read("shaders.yaml").decode()

    def listed(self):
        return sorted(self.kiln("list", "shaders.yaml").stdout.decode().splitlines())

    def definitions(self, manifest):
        """For each variant of each shader, all that it defines."""
        shaders = re.findall(r"^  (\w+):  # line.*\n((?:    .*\n)*)", manifest, re.M)
        fixed = {name: re.findall(r"^      (\w+): (\S+)$", body.partition("defines:")[2]
                                  .partition("features:")[0], re.M)
                 for name, body in shaders}
        return [frozenset([word if "=" in word else word + "=1" for word in words] +
                          [f"{key}={value}" for key, value in fixed[name]])
                for name, *words in map(str.split, self.listed())]

    def test_random_configs_keep_their_variants(self):
        chance = random.Random(7)
        forms = ["", "-D %s", "-D %s=1", "-D%s={0,1}", "-D %s={0,1,2}", "-D %s={-1,2}", "-D %s=2",
                 "{,-D %s}", "-D %s={LOW,HIGH}", "-D %s=1{0,5}", "-D %s={0.5,1}"]
        for _ in range(60):
            usual = {name: chance.choice(forms) for name in "ABCD"}
            lines = ["a.hlsl -T ps " + " ".join(
                (form if chance.random() < 0.6 else chance.choice(forms)).replace("%s", name)
                for name, form in usual.items()) for _ in range(chance.randint(1, 5))]
            expected = {defines for line in lines for defines in permutations(line)}
            self.assertCountEqual(self.definitions(self.convert("\n".join(lines))), expected, lines)

    def test_names_stages_and_options(self):
        self.write("my dir/b.cs.hlsl", "")
        text = self.convert(
            'a.hlsl -T ps -E {main,glow} -D A={0,1} -D B\n'
            '"my dir\\b.cs.hlsl" --profile=cs -O0 -m 6_1 -s _low --noRegShifts -X "-HV 2021"\n'
            '"my dir/b.cs.hlsl" -T cs -o out --compilerSPIRV Slang\n'
            + "".join(f"a.hlsl -T {p} -s _{p}\n" for p in "vs hs ds gs as ms".split()))
        self.assertEqual(self.said, "")
        self.assertEqual(self.listed(), [
            "a A=0", "a A=1", "a_as", "a_ds", "a_glow A=0", "a_glow A=1", "a_gs", "a_hs", "a_ms",
            "a_vs", "my dir/b_low.cs", "out/b.cs"])
        self.assertEqual(re.findall(r"(\w+): \{file: .*, entry: (\w+)\}", text), [
            ("fragment", "main"), ("fragment", "glow"), *((stage, "main") for stage in (
                "compute compute vertex tess_control tess_evaluation geometry task mesh".split()))])
        self.assertIn('dxc\n      shader_model: "6_1"\n      arguments: ["-Od", "-HV", 2021]',
                      text)
        self.assertIn("preset: slang", text)
        self.assertIn('["-O3", "-fvk-s-shift", 100, all, "-fvk-t-shift", 200, all,', text)

    def test_the_manifest_builds(self):
        self.write("src/a.hlsl", '#include "entry.hlsli"\n')
        self.write("lib/entry.hlsli", PIXEL % "glow")
        text = self.convert("a.hlsl -T ps -E glow -D A={0,1,2}", "--source-dir=src", "-Ilib")
        self.write("shaders.yaml", re.sub(r"compiler:\n(  .*\n)+", "compiler: glslc\n", text))
        self.assertEqual(self.build()["modules"], 3)
        self.validate(self.extract("A=2", shader="a_glow"), "vulkan1.3")

    def test_conditions(self):
        config = ("// one\n#if 0\nrubbish {\n#if 1\n#else\nrubbish\n#endif\n#else\na.hlsl -T ps\n"
                  "#endif\n#ifdef RT\na.hlsl -T cs -s _rt\n#else\na.hlsl -T cs -s _flat\n#endif\n"
                  "#ifdef __spirv__\na.hlsl -T vs -s _vk // two\n#endif\n")
        self.convert(config)
        self.assertEqual(self.listed(), ["a", "a_flat", "a_vk"])
        self.assertIn("shaders.cfg:11: warning: the lines under #ifdef RT are left out", self.said)
        self.assertIn("defines:\n  RT: 1\n", self.convert(config, "-DRT"))
        self.assertEqual((self.listed(), self.said), (["a", "a_rt", "a_vk"], ""))

    def test_what_is_not_carried_over_is_named_by_line(self):
        text = self.convert("a.hlsl -T ps -O2\na.hlsl -T lib -D A={0,1} -s {x,y}\ngone.hlsl -T vs\n"
                            "a.hlsl -T vs --compilerOptionsDXIL -Zi\na.hlsl -T ps -O2 -D N={1,2}\n"
                            'a.hlsl -T cs -s _c -D "C={float3(1; 1),0}"\n')
        for line, words in ((2, "a.hlsl is left out"), (3, "cannot find gone"),
                            (4, "--compilerOptionsDXIL is left out"),
                            (4, "these variants become the shader 'a_vs'"),
                            (5, "these variants become the shader 'a_N'")):
            self.assertEqual(self.said.count(f"shaders.cfg:{line}: warning: {words}"), 1, words)
            self.assertIn(f"# shaders.cfg:{line}: {words}", text)
        self.assertIn('C: "float3(1; 1)"', text)

    def test_mistakes_are_named_by_line(self):
        for line, words in (
                ("a.hlsl -E main", "the line has no profile"), ("a.hlsl -T px", "unknown profile"),
                ("a.hlsl -T ps -D A={0,1", "a '{' is never closed"),
                ("a.hlsl -T ps -Z", "unknown option '-Z'"), ("a.hlsl -T", "'-T' needs a value"),
                ("my a.hlsl -T ps", "unexpected 'a.hlsl'"), ("a.hlsl -T ps -m 6.5", "-m needs"),
                ("a.hlsl -T ps -D 1=2", "-D needs"), ("#ifndef A", "ShaderMake knows"),
                ("#endif", "#endif has no #if"), ('"a.hlsl -T ps', "a '\"' is never closed"),
                ("-T ps", "the line must start"),
                ("a.hlsl -T ps -s " + "{a,b}" * 40, "the config")):
            self.convert(f"a.hlsl -T vs\n\n{line}\n", status=2)
            self.assertIn(f"shaders.cfg:3: error: {words}", self.said)
            self.assertFalse((self.folder / "shaders.yaml").exists())

    def test_forty_switches_are_not_spelt_out(self):
        self.convert("a.hlsl -T ps " + " ".join(f"-D F{i}={{0,1}}" for i in range(40)))
        self.assertEqual(self.json("count", "shaders.yaml")["shaders"]["a"]["reachable"], 2 ** 40)

    def test_files_as_people_save_them(self):
        config = "// café\nsub/../a.hlsl -T ps -D A={0,1}\n#if 1\na.hlsl -T vs -s _v\n#endif\n"
        (self.folder / "sub").mkdir()
        expected = self.convert(config)
        for saved in ("\ufeff" + config.replace("\n", " \r\n"), config.replace(" ", "\t "),
                      config.replace("sub/../", "sub\\..\\"), config.encode("cp1252"), config[:-1]):
            self.assertEqual(self.convert(saved), expected)
        self.convert(config.encode("utf-16"), status=2)
        self.assertIn("save it as UTF-8", self.said)


if __name__ == "__main__":
    unittest.main()
