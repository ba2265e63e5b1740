"""`watch`: each save gives the pack that a clean build would."""
import json
import os
import queue
import subprocess
import threading
import unittest

from project import KILN, Project, adding, fragment


class Watch(Project):
    def start(self):
        process = subprocess.Popen([KILN, "watch", "shaders.yaml", "-o", "out.pack", "--json"],
                                   cwd=self.folder, env=self.environment, text=True,
                                   stdout=subprocess.PIPE, stderr=subprocess.STDOUT)
        self.lines = queue.Queue()
        reader = threading.Thread(target=lambda: [self.lines.put(line) for line in process.stdout])
        reader.start()
        for step in (process.stdout.close, reader.join, process.wait, process.terminate):
            self.addCleanup(step)

    def until(self, text):
        while text not in (line := self.lines.get(timeout=120)):
            pass
        return line

    def rebuilt(self, compiled):
        self.assertEqual(json.loads(self.until('"failed": 0'))["compiled"], compiled)
        self.assert_clean()

    def save(self, name, text):
        """By rename, as many editors do."""
        self.write(name + "~", text)
        os.replace(self.folder / (name + "~"), self.folder / name)

    def test_saves_of_every_kind(self):
        self.shader("A", fragment=fragment(adding("A", "B")))
        self.start()
        self.rebuilt(2)
        for i in range(3):
            self.save("s.frag", fragment(f"color.x = {i + 1}.0;\n" + adding("A", "B")))
            self.rebuilt(2)
        with open(self.folder / "s.frag", "a") as file:
            file.write("// in place\n")
        self.rebuilt(0)
        self.save("shaders.yaml", self.read("shaders.yaml").replace(b'"A"', b'"B": null, "A"'))
        self.rebuilt(2)

    def test_a_broken_edit_leaves_the_pack_until_it_is_mended(self):
        self.shader(fragment=fragment(""))
        self.start()
        self.rebuilt(1)
        before = self.read("out.pack")
        self.save("s.frag", fragment('#include "new/part.h"'))
        self.until("s.frag:6: error: cannot find the include 'new/part.h'")
        self.assertEqual(self.read("out.pack"), before)
        self.save("new/part.h", "color.y = 2.0;")
        self.rebuilt(1)
        self.save("new/part.h", "color.y = 3.0;")
        self.rebuilt(1)
        manifest = self.read("shaders.yaml")
        self.save("shaders.yaml", "shadres:")
        self.until("did you mean 'shaders'?")
        self.save("shaders.yaml", manifest)
        self.rebuilt(0)

    def test_a_wrong_call_ends_at_once(self):
        self.kiln("watch", "none.yaml", "-o", "out.pack", status=2, timeout=120)


if __name__ == "__main__":
    unittest.main()
