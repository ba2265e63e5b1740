"""`cache clear` and `cache gc` remove only what shaderkiln wrote, wherever they are pointed."""
import os
import shutil
import unittest

from project import Cached, fragment

KEY = "a" + "0123456789abcdef0123456789abcde"
FOREIGN = [
    ".bashrc", "Documents/letter.txt", ".cache/other/a/data", "src/a/main.c", "a/Makefile",
    ".git/objects/ab/" + "c" * 38, "ab/" + "c" * 38,
    "CACHEDIR.TAG", "ccache.conf", "a/stats", "a/b/0123456789abcdefghijklmnopqrstuR", "tmp/x.tmp",
    "ledger", "ledger.kiln", "oven.kiln", "a/notes.kiln", f"{KEY}.kiln", f"a/{KEY}",
    f"a/{KEY}.kiln", f"b/{KEY}.kiln", f"a/{KEY}.kiln.bak", f"a/{KEY}.kiln.tmp-mine",
    f"a/{KEY}-01234567.kiln", f"c/{KEY}.kiln/inside", "a/.shaderkiln-notes.tmp",
    "a/.shaderkiln-0123456789abcdef.tmp.txt", ".shaderkiln.tmp"]
COMMANDS = (["cache", "gc", "--cache-size", "1"], ["cache", "clear"],
            ["build", "shaders.yaml", "-o", "other.pack", "--cache-size", "1"])


class Clear(Cached):
    def survey(self):
        """Every link and file outside the project, with what it holds."""
        return {path: os.readlink(path) if path.is_symlink() else path.read_bytes()
                for path in self.top.rglob("*")
                if self.folder not in path.parents and (path.is_symlink() or path.is_file())}

    def strew(self, folder):
        for name in FOREIGN:
            (folder / name).parent.mkdir(parents=True, exist_ok=True)
            (folder / name).write_text("longer than a checksum: " + name)
            os.utime(folder / name, (0, 0))

    def leaves_only(self, expected):
        for command in COMMANDS:
            (self.folder / "out.pack").unlink(missing_ok=True)
            self.assertEqual(self.build()["compiled"], 10)
            self.assertEqual(self.json("cache", "stats")["entries"], 11)
            self.kiln(*command)
            self.assertEqual(self.survey(), expected)

    def test_a_folder_that_never_was_a_cache(self):
        self.strew(self.cache)
        before = self.survey()
        for command in (["cache", "stats"], *COMMANDS[:2]):
            stats = self.json(*command)
            self.assertEqual((stats["entries"], stats["removed_entries"]), (0, 0))
            self.assertEqual(self.survey(), before)
        self.kiln("cache", "clear", "--cache", self.top / "absent")
        self.assertFalse((self.top / "absent").exists())

    def test_a_cache_among_other_files_and_behind_a_link(self):
        self.strew(self.top / "home")
        self.cache.symlink_to("home")
        self.leaves_only(self.survey())

    def test_links_inside_the_cache(self):
        outside = self.top / "outside"
        self.strew(outside)
        self.cache.mkdir()
        for digit in "0123456789abcdef":
            (outside / digit).mkdir(exist_ok=True)
            (self.cache / digit).symlink_to(outside / digit)
        (outside / "a/.shaderkiln-0123456789abcdef.tmp").symlink_to(outside / "Documents")
        (outside / "a/.shaderkiln-0123456789abcde0.tmp").symlink_to(outside / ".bashrc")
        self.leaves_only(self.survey())

    def test_links_and_copies_under_shaderkiln_s_own_names(self):
        self.build()
        precious = self.top / "precious"
        precious.write_text("12345678")
        entry = self.entries()[0]
        [ledger] = [path for path in self.cache.iterdir() if path.is_file()]
        copy = shutil.copy(entry, f"{entry}.orig")
        for path in (entry, ledger):
            path.unlink()
            path.symlink_to(precious)
        self.shader(fragment=fragment("color.x = 7.0;"))
        self.build("--cache-size", "1")
        self.assertEqual(set(self.survey()), {precious, entry, self.top / copy})
        self.assertEqual(precious.read_text(), "12345678")

    def test_damaged_entries_and_an_older_version_s_are_removed(self):
        self.build()
        empty, rubbish, older = self.entries()[:3]
        empty.write_text("")
        rubbish.write_text("rubbish")
        older.rename(older.with_name(older.name[:32] + ".kiln"))
        self.assertEqual(self.json("cache", "clear")["removed_entries"], 11)
        self.assertEqual(self.survey(), {})


if __name__ == "__main__":
    unittest.main()
