"""Every way to take shaderkiln into a project, tried from outside the checkout.

SHADERKILN is the tool in a build folder where `make package` has run.
"""
import re
import shlex
import shutil
import subprocess
import tarfile
import tempfile
import unittest
from pathlib import Path

from project import KILN, ROOT, Project

BUILD = Path(KILN).parents[1]
HEADERS = {"": "backend core draw encoder pack pipeline sort state usage warmup",
           "_vulkan": "vulkan vulkan_encoder", "_gles": "gles gles_encoder",
           "_webgpu": "webgpu webgpu_encoder", "_build": "build tools"}
COMPILERS = {"C": ["cc", "-std=c11", "-xc"], "CXX": ["c++", "-std=c++11", "-xc++"]}
WARNINGS = ["-Wall", "-Wextra", "-Wpedantic", "-Werror"]
MAKE, FIND, FETCH, USE, PKG_CONFIG = re.findall(r"^```\w+\n(.*?)^```", (
    ROOT / "docs/install.md").read_text(), re.MULTILINE | re.DOTALL)


def files_in(folder):
    return {str(path.relative_to(folder)) for path in folder.rglob("*") if not path.is_dir()}


class Consumer(Project):
    def setUp(self):
        super().setUp()
        shutil.copytree(ROOT / "tests/install/consumer", self.folder, dirs_exist_ok=True)
        self.write("get.cmake", FIND)
        self.write("use.cmake", USE)
        self.kiln("build", "shaders/shaders.yaml", "-o", "out.pack", "--no-cache")

    def output(self, *command):
        return self.run_program(*command).stdout.decode()

    def cmake(self, *options, source=".", folder="out"):
        self.run_program("cmake", "-S", source, "-B", folder, "-G", "Ninja", *options)
        self.run_program("cmake", "--build", folder)

    def needed(self, program):
        return set(re.findall(r"NEEDED +(\S+?)\.so", self.output("objdump", "-p", program)))

    def play(self, pack, shared):
        """The game reads what the checkout's own tool builds, and the editor builds the same."""
        self.assertEqual(self.read(pack), self.read("out.pack"))
        self.assertEqual(self.output("out/game", pack),
                         f"{len(self.extract('FOG', shader='lit'))} bytes from 0x7230203\n")
        self.run_program("out/editor", "shaders/shaders.yaml", "out/edited.pack")
        self.assertEqual(self.read("out/edited.pack"), self.read("out.pack"))
        self.assertEqual("libshaderkiln_vulkan" in self.needed("out/game"), shared)
        self.assertEqual("libshaderkiln_build" in self.needed("out/editor"), shared)


class Installed(Consumer):
    @classmethod
    def setUpClass(cls):
        top = Path(tempfile.mkdtemp(prefix="shaderkiln-installed-"))
        cls.addClassCleanup(shutil.rmtree, top)
        subprocess.run(["cmake", "--install", BUILD, "--prefix", top / "first"], check=True,
                       stdout=subprocess.DEVNULL)
        cls.prefix = (top / "first").rename(top / "moved on")

    def symbols(self, *arguments):
        lines = self.output("nm", "--defined-only", *arguments).splitlines()
        return [line.split()[1:] for line in lines if len(line.split()) == 3]

    def test_shared_libraries_export_their_headers_functions_alone(self):
        for library, headers in HEADERS.items():
            text = "".join((self.prefix / f"include/shaderkiln/{name}.h").read_text()
                           for name in headers.split())
            exported = self.symbols("-D", self.prefix / f"lib/libshaderkiln{library}.so")
            self.assertEqual({name for _, name in exported},
                             set(re.findall(r"^KILN_API[^(]*?\b(kiln_\w+)\(", text, re.MULTILINE)))
        self.assertEqual(files_in(self.prefix / "include"), files_in(ROOT / "include"))

    def test_static_libraries_define_only_our_names(self):
        for library in HEADERS:
            symbols = self.symbols("-g", self.prefix / f"lib/libshaderkiln{library}.a")
            # The weak ones are C++ templates, which the linker merges.
            self.assertEqual({name[:5] for kind, name in symbols if kind not in "WVu"}, {"kiln_"})

    def test_each_header_stands_alone(self):
        webgpu = re.search(r"KILN_WGPU_DIR:PATH=(.*)", (BUILD / "CMakeCache.txt").read_text())[1]
        for compiler in COMPILERS.values():
            self.run_program(*compiler, *WARNINGS, "-fsyntax-only", "-isystem", f"{webgpu}/include",
                             *(self.prefix / "include/shaderkiln").iterdir())

    def test_nothing_names_the_checkout(self):
        for name in files_in(self.prefix):
            self.assertNotIn(bytes(ROOT) + b"/", (self.prefix / name).read_bytes(), name)

    def test_find_package(self):
        for language in COMPILERS:
            for kind in ("static", "shared"):
                with self.subTest(language=language, kind=kind):
                    shutil.rmtree(self.folder / "out", ignore_errors=True)
                    self.write("get.cmake", FIND.replace("cli", f"cli {kind}"))
                    self.cmake(f"-DLANGUAGE={language}", f"-DCMAKE_PREFIX_PATH={self.prefix}")
                    self.play("out/shaders.pack", kind == "shared")

    def test_a_wrong_component_or_version_is_named(self):
        for request, said in (("COMPONENTS metal", "no static component 'metal'"),
                              ("COMPONENTS static shared", "not both"), ("9.0", '"9.0"')):
            self.write("CMakeLists.txt", "cmake_minimum_required(VERSION 3.22)\nproject(p C)\n"
                                         f"find_package(shaderkiln {request} REQUIRED)\n")
            result = self.run_program("cmake", "-B", "out", f"-DCMAKE_PREFIX_PATH={self.prefix}",
                                      status=1)
            self.assertIn(said, " ".join(result.stderr.split()))

    def test_pkg_config(self):
        self.environment["PKG_CONFIG_PATH"] = str(self.prefix / "lib/pkgconfig")
        self.environment["LD_LIBRARY_PATH"] = str(self.prefix / "lib")
        self.run_program(self.prefix / "bin/shaderkiln", "build", "shaders/shaders.yaml",
                         "-o", "out/shaders.pack")
        programs = {"game": ["shaderkiln-vulkan", "shaderkiln-gles"],
                    "editor": ["shaderkiln-build"]}
        for compiler in COMPILERS.values():
            for static in ([], ["--static"]):
                for program, packages in programs.items():
                    flags = self.output("pkg-config", "--cflags", "--libs", *static, *packages)
                    if static:
                        flags = re.sub(r"-l(shaderkiln\w*)", r"-l:lib\1.a", flags)
                    self.run_program(*compiler, *WARNINGS, f"{program}.c", *shlex.split(flags),
                                     "-o", f"out/{program}")
                self.play("out/shaders.pack", not static)

    def test_the_manuals_commands(self):
        self.assertRegex(self.output("sh", "-ec", f"cd {shlex.quote(str(ROOT))}\n"
                                     + MAKE.replace("make ", "make -n ")),
                         r"(?s)cmake --install .*/\.local.*--target package")
        (self.top / "plain").symlink_to(self.prefix)  # a shell would split the name with a space
        self.environment["PKG_CONFIG_PATH"] = str(self.top / "plain/lib/pkgconfig")
        self.run_program("sh", "-ec", PKG_CONFIG)
        self.assertIn("libshaderkiln_gles", self.needed("game"))

    def test_the_packages_hold_the_same(self):
        (tarball,), (deb,) = BUILD.glob("*.tar.gz"), BUILD.glob("*.deb")
        with tarfile.open(tarball) as archive:
            (top,) = {name.partition("/")[0] for name in archive.getnames()}
        self.run_program("tar", "-xf", tarball)
        self.run_program("dpkg-deb", "-x", deb, "deb")
        self.assertRegex(self.output("dpkg-deb", "-f", deb, "Depends"), "libuv1.*libzstd1")
        for prefix in (self.folder / top, self.folder / "deb/usr"):
            self.assertEqual(files_in(prefix), files_in(self.prefix))
            shutil.rmtree(self.folder / "out", ignore_errors=True)
            self.cmake("-DLANGUAGE=C", "-DBUILD_SHARED_LIBS=ON", f"-DCMAKE_PREFIX_PATH={prefix}")
            self.play("out/shaders.pack", True)
        for name in ("man/man1/shaderkiln.1", "shaderkiln/shaderkiln.schema.json",
                     "bash-completion/completions/shaderkiln", "doc/shaderkiln/LICENSE"):
            self.assertIn(name, files_in(self.prefix / "share"))


class FromSource(Consumer):
    def test_fetch_content(self):
        """From a repository of the files as they are now, committed or not."""
        repository = self.top / "shaderkiln"
        for name in self.output("git", "-C", ROOT, "ls-files", "-co", "--exclude-standard",
                                "CMakeLists.txt", "cmake", "include", "src").splitlines():
            if (ROOT / name).exists():
                (repository / name).parent.mkdir(parents=True, exist_ok=True)
                shutil.copy(ROOT / name, repository / name)
        git = ["git", "-C", repository, "-c", "user.name=test", "-c", "user.email=test@localhost"]
        for command in (["init", "-b", "main"], ["add", "."], ["commit", "-m", "Everything"]):
            self.run_program(*git, *command)
        self.write("get.cmake", FETCH)
        for language, shared in (("C", False), ("CXX", True)):
            self.cmake(f"-DLANGUAGE={language}", f"-DREPOSITORY={repository.as_uri()}",
                       f"-DBUILD_SHARED_LIBS={shared}")
            self.play("out/shaders.pack", shared)
        self.run_program("cmake", "--install", "out", "--prefix", "theirs")
        self.assertEqual(files_in(self.folder / "theirs"), set())

    def test_the_run_time_needs_only_zstd_and_xxhash(self):
        root = self.top / "root/usr"
        for folder in ("include", "lib"):
            (root / folder).mkdir(parents=True)
        for name in ("zstd.h", "zstd_errors.h", "xxhash.h"):
            shutil.copy(f"/usr/include/{name}", root / "include")
        shutil.copy(self.output("cc", "-print-file-name=libzstd.so").strip(), root / "lib")
        self.environment.update(CXX="false", PKG_CONFIG="false")
        self.cmake("-DKILN_TOOLS=OFF", f"-DCMAKE_FIND_ROOT_PATH={root.parent}",
                   *(f"-DCMAKE_FIND_ROOT_PATH_MODE_{kind}=ONLY"
                     for kind in ("INCLUDE", "LIBRARY", "PACKAGE")), source=ROOT)
        self.run_program("cmake", "--install", "out", "--prefix", "alone")
        self.assertEqual({path.name for path in (self.folder / "alone/lib").glob("*.a")},
                         {"libshaderkiln.a"})
        self.assertEqual(self.needed("alone/lib/libshaderkiln.so"), {"libc", "libzstd"})


if __name__ == "__main__":
    unittest.main()
