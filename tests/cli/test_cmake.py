"""shaderkiln_add_pack(), under Make and under Ninja."""
import unittest

from project import KILN, ROOT, Project, adding, fragment

LISTS = """
cmake_minimum_required(VERSION 3.22)
project(game C)
include("%s/cmake/ShaderkilnAddPack.cmake")
shaderkiln_add_pack(art MANIFEST "my art/shaders.yaml" %s)
add_library(game main.c)
target_include_directories(game PRIVATE "%s/include")
target_link_libraries(game PRIVATE art)
"""
PACK, OBJECT = "pack", "object"


class AddPack(Project):
    def configure(self, generator, arguments, **options):
        self.write("CMakeLists.txt", LISTS % (ROOT, arguments, ROOT))
        self.write("main.c", '#include "art.h"\nunsigned fog(void) { return art_lit_FOG.bits; }\n')
        self.write("my art/shaders.yaml",
                   "shaders:\n  lit:\n    stages: {fragment: lit.frag}\n    features: {FOG: }\n")
        self.write("my art/lit.frag", fragment('#include "parts/outer.glsl"'))
        self.write("my art/parts/outer.glsl", '#include "inner 1.glsl"\n')
        self.write("my art/parts/inner 1.glsl", adding("FOG"))
        return self.run_program("cmake", "-S", ".", "-B", "out dir", "-G", generator,
                                f"-DSHADERKILN_EXECUTABLE={KILN}", **options)

    def make(self, **options):
        """Build, and say what was made."""
        result = self.run_program("cmake", "--build", "out dir", "-j2", **options)
        self.said = result.stdout.decode() + result.stderr
        return [made for made, sign in ((PACK, "Building shader pack"), (OBJECT, "Building C obj"))
                if sign in self.said]

    def follow_edits(self, generator, failure):
        self.configure(generator, "HEADER gen/art.h")
        self.assertEqual(self.make(), [PACK, OBJECT])
        self.assertEqual(self.make(), [])
        before = self.read("out dir/art.pack")
        self.edit("my art/parts/inner 1.glsl", "sin", "cos")
        self.assertEqual(self.make(), [PACK])
        self.assertNotEqual(self.read("out dir/art.pack"), before)
        self.assertEqual(self.make(), [])

        (self.folder / "my art/lit.frag").touch()
        self.assertEqual(self.make(), [PACK])
        self.assertEqual(self.make(), [])

        (self.folder / "out dir/gen/art.h").unlink()
        self.assertIn(OBJECT, self.make())
        self.assertEqual(self.make(), [])

        self.write("my art/parts/outer.glsl", adding("FOG", "RAIN"))
        (self.folder / "my art/parts/inner 1.glsl").unlink()
        self.edit("my art/shaders.yaml", "FOG: ", "RAIN: , FOG: ")
        self.assertEqual(self.make(), [PACK, OBJECT])

        self.edit("my art/shaders.yaml", ", FOG: ", "")
        self.make(status=failure)
        self.assertRegex(self.said, "error: .*art_lit_FOG")

    def test_make(self):
        self.follow_edits("Unix Makefiles", 2)

    def test_ninja(self):
        self.follow_edits("Ninja", 1)

    def test_output_embedding_and_options(self):
        self.configure("Ninja", "OUTPUT data/a.bin HEADER art.h EMBED CACHE own OPTIONS --json")
        self.make()
        self.assertIn('"variants": 2', self.said)
        self.kiln("verify", "out dir/data/a.bin")
        self.assertTrue((self.folder / "out dir/own").is_dir())
        self.edit("my art/parts/inner 1.glsl", "sin", "cos")
        self.assertEqual(self.make(), [PACK, OBJECT])

    def test_usage_logs_are_inputs(self):
        self.write("play.log", "shaderkiln usage 1\nlit |  | opaque | one\n")
        self.configure("Ninja", "HEADER art.h USED play.log")
        self.make()
        self.assertIn(": 1 variants", self.said)
        self.edit("play.log", "one\n", "one\nlit | FOG | opaque | one\n")
        self.assertEqual(self.make(), [PACK])
        self.assertIn(": 2 variants", self.said)

    def test_wrong_calls(self):
        for arguments, said in (("EMBED", "EMBED needs a HEADER"), ("HAEDER a.h", "HAEDER")):
            self.assertIn(said, self.configure("Ninja", arguments, status=1).stderr)


if __name__ == "__main__":
    unittest.main()
