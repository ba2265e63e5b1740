"""The project that the manual's reader is imagined to have."""
import json
import os
import shutil
import tempfile
from pathlib import Path

from nginx import Nginx
from project import KILN, ROOT, Project, adding, fragment

LIT = {"stages": {"vertex": "lit.vert", "fragment": "lit.frag"},
       "features": {"USE_UV": None, "NORMAL_MAP": {"requires": "USE_UV"}, "SKINNING": None,
                    "LIGHTS": {"values": [0, 1, 4]}, "QUALITY": {"values": ["LOW", "HIGH"]}}}
SOURCES = {
    "shaders.yaml": json.dumps({"shaders": {"lit": LIT}}),
    "lit.vert": "#version 450\nvoid main() { gl_Position = vec4(0); }\n",
    "lit.frag": fragment(adding("USE_UV")),
}
# The second entry is the demo's.
LOG = "shaderkiln usage 1\nlit | USE_UV | opaque |\nsky | | sky |\n"
FILES = {
    "play.log": LOG, "shaders.log": LOG, "testers/one.log": LOG,
    "common/empty.glsl": "", "include/empty.hlsli": "",
    "shaders.cfg": "blur.hlsl -T ps\n",
    "blur.hlsl": "float4 main() : SV_Target { return 1; }\n",
}


class Scratch(Project):
    def setUp(self):
        super().setUp()
        self.environment["PATH"] = f"{Path(KILN).parent}{os.pathsep}{os.environ['PATH']}"

    def start_over(self):
        shutil.rmtree(self.folder)
        for name, text in FILES.items():
            self.write(name, text)
        self.put_sources(".")
        self.put_sources("shaders")
        for folder in ("examples/demo/shaders", "examples/shaders", "web/example"):
            shutil.copytree(ROOT / folder, self.folder / folder)

    def put_sources(self, folder):
        for name, text in SOURCES.items():
            self.write(f"{folder}/{name}", text)

    def serve(self, configuration=""):
        """Start a shared cache on loopback, and give its URL."""
        server = Nginx(Path(tempfile.mkdtemp(dir=self.top)), configuration)
        self.addCleanup(server.stop)
        return server.url
