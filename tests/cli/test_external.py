"""External compilers, with glslc on HLSL and GLSL, and scripts around it for what it never does."""
import json
import re
import shutil
import unittest

from project import Project, adding, fragment, let_time_pass

HLSL = """#include "tint.hlsli"
[[vk::binding(2, 1)]] cbuffer Material { float4 base; };
float4 Shade(float2 uv : TEXCOORD0) : SV_Target {
    float4 color = base * uv.x;
#ifdef TINTED
    color *= TINT;
#endif
#if QUALITY == HIGH
    color = sqrt(color);
#endif
    return color;
}
"""
COMMAND = ["-fshader-stage={stage}", "{defines}", "{includes}", "{input}", "-o", "{output}"]


class External(Project):
    def hlsl(self, compiler="glslc"):
        self.write("s.hlsl", HLSL)
        self.write("my lib/tint.hlsli", "#define TINT float4(1, 2, 3, 4)\n")
        self.write("shaders.yaml", json.dumps({
            "compiler": compiler, "include": ["my lib"], "shaders": {"s": {
                "stages": {"fragment": {"file": "s.hlsl", "entry": "Shade"}},
                "features": {"TINTED": None, "OTHER": None,
                             "QUALITY": {"values": ["LOW", "HIGH"]}}}}}))

    def modules(self):
        return [self.extract(variant) for variant in self.variants()]

    def rebuilds(self, compiled):
        let_time_pass()
        self.assertEqual(self.build()["compiled"], compiled)
        self.assert_clean()

    def test_hlsl_is_deduplicated_cached_and_reflected(self):
        self.hlsl()
        self.rebuilds(4)
        self.assertEqual(len(set(self.modules())), 4)
        self.validate(self.extract("TINTED"))
        block = self.reflect()["fragment"]["Material"]
        self.assertEqual((block["set"], block["binding"], block["members"][0]["name"]),
                         (1, 2, "base"))
        self.edit("s.hlsl", "float4 Shade", "// a note\nfloat4 Shade")
        self.rebuilds(0)
        self.edit("my lib/tint.hlsli", "3", "5")
        self.rebuilds(2)

    def test_failures_are_explained_at_the_user_s_line(self):
        for compiler in ("glslc", {"preset": "glslc", "expand": False}):
            self.hlsl(compiler)
            self.edit("s.hlsl", "*= TINT", "*= missing")
            self.assertRegex(self.failure(), r"s.hlsl:6: error: .*missing.*\n  fails in 4 of 8 "
                             r"variants of 's': whenever TINTED\n")

    def test_glsl_gives_what_the_built_in_compiler_does(self):
        self.example("glsl")
        self.build()
        expected = {variant: self.reflect(variant, "lit") for variant in self.variants()[::7]}
        self.write("shaders.yaml", b"compiler: glslc\n" + self.read("shaders.yaml"))
        self.assertEqual(self.build()["compiled"], 38)
        self.assertEqual({variant: self.reflect(variant, "lit") for variant in expected}, expected)

    def test_the_compiler_s_own_macros_are_asked_for(self):
        self.shader("AB", settings={"compiler": {"preset": "glslc", "arguments": ["-DMINE=70000"]}},
                    fragment=fragment("#if VULKAN == 100 && MINE == 70000 && __VERSION__ == 450\n" +
                                      adding("A") + "#else\n#error wrong\n#endif\n" +
                                      adding("GL_ES")))
        self.rebuilds(2)
        self.assertEqual(self.expand("A").count("sin"), 1)

    def test_what_the_expander_is_unsure_of_goes_by_the_compiler_s_depfile(self):
        self.hlsl({"preset": "glslc", "arguments": ["-I", "more"]})
        self.rebuilds(4)
        expanded = self.modules()
        self.write("more/unknown.hlsli", "#ifdef OTHER\n#endif\n")
        self.edit("s.hlsl", "[[vk", '#include "unknown.hlsli"\n[[vk')
        self.rebuilds(8)
        self.assertEqual(self.modules(), expanded)
        self.rebuilds(0)
        self.write("more/unknown.hlsli", "#ifdef OTHER\n#define sqrt sin\n#endif\n")
        self.rebuilds(8)
        self.assertEqual(len(set(self.modules())), 6)
        self.write("tint.hlsli", "#define TINT 9\n")
        self.rebuilds(8)
        self.build("--depfile", "out.d")
        self.assertIn(b"more/unknown.hlsli", self.read("out.d"))
        self.folder = shutil.copytree(self.folder, self.top / "elsewhere")
        self.rebuilds(0)

    def test_an_import_is_left_to_the_compiler(self):
        self.hlsl()
        self.edit("s.hlsl", "[[vk", "import lighting;\n[[vk")
        self.assertEqual(self.expand("TINTED").splitlines(), [
            "-DTINTED=1", "-DQUALITY=LOW", "-DLOW=0", "-DHIGH=1", "-I./my lib/", "./s.hlsl"])

    def test_without_a_depfile_nothing_unsure_is_cached(self):
        self.shader("A", settings={"compiler": {"command": ["glslc", *COMMAND], "expand": False}},
                    fragment=fragment(adding("A")))
        self.rebuilds(2)
        self.rebuilds(2)

    def test_the_key_covers_the_program_and_its_arguments(self):
        self.script('exec glslc "$@"')
        self.shader("A", settings={"compiler": ["./tool", *COMMAND]},
                    fragment=fragment(adding("A")))
        self.rebuilds(2)
        self.rebuilds(0)
        self.script('exec glslc -O "$@"')
        self.rebuilds(2)
        self.edit("shaders.yaml", '"./tool"', '"sh", "tool"')
        self.rebuilds(2)
        self.script('exec glslc -Os "$@"')
        self.rebuilds(2)
        self.edit("shaders.yaml", '"-o"', '"-w", "-o"')
        self.rebuilds(2)

    def test_arguments_meet_no_shell_and_no_token(self):
        self.environment["SHADERKILN_REMOTE_TOKEN"] = "secret"
        self.script('printf "%s|" "$1" "$SHADERKILN_REMOTE_TOKEN" >seen; shift; exec glslc "$@"')
        self.shader(settings={"compiler": ["./tool", "a b; $(touch x) {entry}", *COMMAND]},
                    fragment=fragment(""))
        self.build()
        self.assertEqual(self.read("seen"), b"a b; $(touch x) main||")

    def test_a_crash_a_hang_or_rubbish_is_a_failed_variant(self):
        for fault, message in [
            ("kill -SEGV $$", "./tool crashed with signal 11"),
            ("exec sleep 600", "./tool did not finish in 3 s"),
            ("echo oh no; exit 3", "./tool ended with status 3\n    oh no"),
            ("exit 0", "./tool wrote no module"),
            ('echo rubbish >"$4"; exit 0', "what the compiler wrote is not SPIR-V"),
        ]:
            self.script(f'if grep -q sin "$2"; then {fault}; fi\nexec glslc "$@"')
            self.shader("A", settings={"compiler": {"command": ["./tool", *COMMAND], "timeout": 3}},
                        fragment=fragment(adding("A")))
            self.assertIn(f"s.frag: error: {message}", self.failure())
            self.assertIn("fails in 1 of 2 variants of 's': whenever A", self.said)

    def test_a_module_of_several_entry_points_is_reflected_for_the_one_named(self):
        names = {"first": 4, "second": 8}
        self.write("module.txt", "OpCapability Shader\nOpMemoryModel Logical GLSL450\n" +
                   "".join(f'OpEntryPoint GLCompute %{name} "{name}"\n' for name in names) +
                   "".join(f"OpExecutionMode %{n} LocalSize {x} 1 1\n" for n, x in names.items()) +
                   "%void = OpTypeVoid\n%type = OpTypeFunction %void\n" +
                   "".join(f"%{name} = OpFunction %void None %type\n%in{name} = OpLabel\n"
                           "OpReturn\nOpFunctionEnd\n" for name in names))
        self.script('exec spirv-as --target-env vulkan1.0 module.txt -o "$2"')
        self.write("s.comp", "nothing")
        for name, width in names.items():
            self.write("shaders.yaml", json.dumps({
                "compiler": ["./tool", "{input}", "{output}"],
                "shaders": {"s": {"stages": {"compute": {"file": "s.comp", "entry": name}}}}}))
            self.build()
            stage = self.json("inspect", "out.pack", "--shader", "s")["stages"]["compute"]
            self.assertEqual((stage["entry"], stage["workgroup_size"]), (name, [width, 1, 1]))

    def test_the_command_lines_of_the_other_presets(self):
        self.script('echo "$*" >>calls')
        for preset, expected in [
            ("dxc", ["-spirv -T ps_6_6 -E Shade -fspv-target-env=vulkan1.0 ARGS -Fo T/output.spv" +
                     more for more in ("", " -MD -MF T/output.d")]),
            ("slang", ["ARGS -target spirv -entry Shade -stage fragment -fvk-use-entrypoint-name "
                       "-depfile T/output.d -o T/output.spv"]),
        ]:
            self.hlsl({"preset": preset, "program": "./tool", "shader_model": "6_6",
                       "expand": False})
            self.write("calls", "")
            self.build("-j1", status=1)
            calls = re.sub(r"-D.*s.hlsl", "ARGS", self.read("calls").decode())
            self.assertEqual(re.sub(r"/\S+/", "T/", calls).splitlines()[1:1 + len(expected)],
                             expected)

    def test_mistakes(self):
        for compiler, status, message in [
            ("dcx", 2, "unknown compiler 'dcx'; did you mean 'dxc'?"),
            ({"command": "glslc {input} -o {output}"}, 2, "no shell splits it"),
            (["glslc"], 2, 'must name a program, "{input}" and "{output}"'),
            ("builtin", 2, "this language needs a 'compiler'"),
            ({"preset": "dxc", "program": "./absent"}, 1, "cannot find the compiler './absent'"),
        ]:
            self.hlsl(compiler)
            self.assertIn(message,
                          self.kiln("build", "shaders.yaml", "-o", "p", status=status).stderr)


if __name__ == "__main__":
    unittest.main()
