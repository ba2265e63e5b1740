"""The three.js physical material, from its npm package."""
import random
import sys
import unittest

from project import ROOT, Project, defines


class ThreeJs(Project):
    def test_physical_material(self):
        self.run_program(sys.executable, "-B", ROOT / "examples/threejs/prepare.py", ".")
        stats = self.build()
        self.assertEqual((stats["variants"], stats["compiled"], self.said), (648, 432, ""))
        self.kiln("verify", "out.pack")
        raw = baseline = 0
        sample = random.Random(1).sample(self.variants(), 8)
        for variant in sample:
            for stage in ("vertex", "fragment"):
                module = self.extract(variant, stage, "physical")
                self.validate(module)
                reference = self.run_program(
                    "glslc", "-O", "--target-env=opengl", "-fauto-map-locations",
                    "-fauto-bind-uniforms", "-Ichunks", *defines(variant), f"physical.{stage[:4]}",
                    "-o", "-").stdout
                baseline += len(reference)
                raw += len(module)
        self.assertLess(raw, baseline * 1.05)
        self.assertLess(stats["pack_bytes"] * 35, raw * 648 / len(sample))


if __name__ == "__main__":
    unittest.main()
