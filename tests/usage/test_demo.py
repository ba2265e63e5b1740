"""The whole loop on the demo: record, strip and play again; and edit while it runs."""
import json
import os
import queue
import shutil
import subprocess
import tempfile
import threading
import unittest
from pathlib import Path

KILN, DEMO = os.environ["SHADERKILN"], os.environ["DEMO"]
SHADERS = Path(__file__).resolve().parents[2] / "examples/demo/shaders"
PLAY = [DEMO, "--validate", "--bare", "--png", "out.png"]


class Demo(unittest.TestCase):
    def setUp(self):
        self.folder = Path(tempfile.mkdtemp())
        self.addCleanup(shutil.rmtree, self.folder)
        shutil.copytree(SHADERS, self.folder, dirs_exist_ok=True)
        self.where = {"cwd": self.folder, "text": True,
                      "env": {**os.environ, "SHADERKILN_CACHE": str(self.folder / "cache")}}

    def call(self, *command, status=0):
        result = subprocess.run(command, capture_output=True, **self.where)
        self.assertEqual(result.returncode, status, result.stderr)
        self.said = result.stderr
        return json.loads(result.stdout)

    def strip(self, log):
        return self.call(KILN, "build", "shaders.yaml", "-o", "small.pack", "--used", log, "--json")

    def picture(self):
        picture = (self.folder / "out.png").read_bytes()
        (self.folder / "out.png").unlink()
        return picture

    def play(self, *options):
        figures = self.call(*PLAY, "--json", "--no-baseline", "--variants", "2", *options)
        self.assertEqual((figures["misses_after_ready"], figures["mixed_frames"]), (0, 0))
        self.assertNotIn("warning", self.said)
        return self.picture()

    def test_a_pack_stripped_to_a_recording_gives_the_same_picture_and_no_miss(self):
        whole = self.play("--record", "play.log")
        log = (self.folder / "play.log").read_text().splitlines()
        self.assertEqual((len(log), log[1]), (1 + 10, "Scenery | | solid | basics"))
        self.assertIn("Placeholder | | solid | basics", log)
        small = self.strip("play.log")
        self.assertEqual(small["variants"], 10)
        self.assertLess(small["pack_bytes"], (Path(DEMO).parents[1] / "demo.pack").stat().st_size)
        self.assertTrue(self.play("--pack", "small.pack") == whole)
        self.assertTrue(self.play("--pack", "small.pack", "--from-log", "play.log") == whole)

        # Without one variant the demo fails and names it, unless that is compiled on demand.
        (self.folder / "less.log").write_text("\n".join(e for e in log if "WorldFog" not in e))
        self.strip("less.log")
        self.call(*PLAY, "--json", "--no-baseline", "--variants", "2", "--pack", "small.pack",
                  status=1)
        self.assertIn("WorldFog [STEPS=3 WISPS] in state 'fog' was asked for", self.said)
        self.assertTrue(self.picture() != whole)
        self.assertTrue(self.play("--pack", "small.pack", "--on-demand", "shaders.yaml",
                                  "--record", "less.log") == whole)
        self.assertEqual(self.strip("less.log")["variants"], 10)

    def start(self, *command):
        """Gives the process, and a function that returns its output up to a line with a text."""
        process = subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.STDOUT,
                                   **self.where)
        lines = queue.Queue()
        reader = threading.Thread(target=lambda: [*map(lines.put, process.stdout), lines.put("")])
        reader.start()
        for step in (process.stdout.close, reader.join, process.wait, process.kill):
            self.addCleanup(step)

        def until(text):
            said = ""
            while text not in said:
                line = lines.get(timeout=300)
                self.assertTrue(line, f"{command[0]} ended after: {said}")
                said += line
            return said
        return process, until

    def edit(self, name, old, new):
        text = (self.folder / name).read_text()
        self.assertIn(old, text)
        (self.folder / "saving").write_text(text.replace(old, new))
        os.replace(self.folder / "saving", self.folder / name)

    def test_edits_show_while_it_runs_and_broken_ones_leave_the_picture(self):
        _, watch = self.start(KILN, "watch", "shaders.yaml", "-o", "live.pack", "--json")
        watch('"failed": 0')
        process, demo = self.start(*PLAY, "--variants", "1", "--live", "--pack", "live.pack")

        def after(message):
            self.assertIn(message, demo("Wrote"))
            return self.picture()

        pictures = [after("With shaderkiln")]
        for old, new in (("0.008, 0.028", "0.5, 0.028"), ("0.5, 0.028", "0.0, 0.5")):
            self.edit("sky.frag", old, new)
            pictures.append(after("Reloaded; pipelines compiled: 1\n"))
        self.assertEqual(len(set(pictures)), 3)
        self.edit("sky.frag", "0.0, 0.5, 0.105", "0.008, 0.028, 0.105")
        self.assertTrue(after("pipelines compiled: 1\n") == pictures[0])
        self.edit("shaders.yaml", "      WAVES:", "      FOAM:\n      WAVES:")
        self.assertTrue(after("pipelines compiled: 0\n") == pictures[0])

        self.edit("screen.vert", "void main() {",
                  "layout(location = 9) in float unfed;\nvoid main() { if (unfed > 1.0) return;")
        self.assertTrue(after("no attribute\nKept the old pipelines") == pictures[0])
        self.edit("sky.frag", "develop(light)", "develop(lihgt)")
        self.assertIn("sky.frag:22: error", watch("lihgt"))
        (self.folder / "saving").write_text("half a pack")
        os.replace(self.folder / "saving", self.folder / "live.pack")
        self.assertTrue(after("error: live.pack: ") == pictures[0])
        process.terminate()
        self.assertTrue(after("") == pictures[0])
        self.assertEqual(process.wait(), 0)


if __name__ == "__main__":
    unittest.main()
