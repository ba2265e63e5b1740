"""The shared cache against a real nginx, and shards."""
import random
import shutil
import socket
import unittest

from nginx import Nginx, free_port
from project import Project, adding, fragment

NAMES = [f"F{i}" for i in range(7)]
TEXTS = 128


class Shared(Project):
    def setUp(self):
        super().setUp()
        self.shader(NAMES, fragment=fragment("color = gl_FragCoord;\n" + adding(*NAMES)))

    def serve(self, *arguments, name="server", **options):
        server = Nginx(self.top / name, *arguments, **options)
        self.addCleanup(server.stop)
        return server

    def fresh(self, url, *arguments):
        """Build as a machine that has never built before."""
        shutil.rmtree(self.cache, ignore_errors=True)
        stats = self.build("--remote-cache", url, *arguments)
        self.assert_clean()
        return stats["compiled"], stats["remote_hits"]

    def warned(self, text):
        self.assertEqual(len(self.said.splitlines()), 1, self.said)
        self.assertRegex(self.said, f"warning: .*{text}")


class Remote(Shared):
    def test_a_second_machine_compiles_nothing(self):
        server = self.serve()
        self.assertEqual(self.fresh(server.url), (TEXTS, 0))
        self.assertEqual(self.fresh(server.url + "/"), (0, TEXTS))
        self.assertEqual(self.fresh(server.url, "--no-cache"), (0, TEXTS))
        self.assertEqual(self.said, "")
        self.fresh(server.url)
        (self.folder / "out.pack").unlink()
        self.assertEqual(self.build("--remote-cache", server.url)["remote_hits"], 0)
        requests = server.stop()
        self.assertEqual([sum(r[0] == method for r in requests) for method in ("GET", "PUT")],
                         [4 * TEXTS, TEXTS])
        self.assertLessEqual(len({r[2] for r in requests}), 4 * 48)

    def test_read_only_writes_nothing_and_failures_are_never_sent(self):
        server = self.serve()
        self.fresh(server.url, "--remote-read-only")
        self.assertEqual(server.entries(), [])
        self.edit("s.frag", "1.5", "bad")
        self.build("--remote-cache", server.url, "--no-cache", status=1)
        self.assertEqual(len(server.entries()), TEXTS // 2)

    def test_damaged_entries_are_compiled_and_replaced(self):
        server = self.serve()
        self.fresh(server.url)
        spared, *entries = server.entries()
        chance = random.Random(1)
        for i, entry in enumerate(entries):
            data = entry.read_bytes()
            at = chance.randrange(len(data))
            entry.write_bytes([data[:i // 7], data[:-1 - i // 7], data[:at], data + b"\0",
                               data[:at] + bytes([data[at] ^ 1 << i % 8]) + data[at + 1:],
                               b"<html>Sign in</html>", spared.read_bytes()][i % 7])
        self.assertEqual(self.fresh(server.url), (TEXTS - 1, 1))
        self.warned("damaged entries")
        self.assertEqual(self.fresh(server.url), (0, TEXTS))

    def test_a_server_that_is_absent_silent_or_refusing_costs_one_warning(self):
        self.fresh(f"http://user:password@127.0.0.1:{free_port()}/")
        self.warned("onnect")
        self.assertNotIn("password", self.said)
        self.fresh(self.serve("return 503;", name="a").url)
        self.warned("GET with status 503")
        self.fresh(self.serve("if ($request_method = PUT) { return 403; }", name="b").url)
        self.warned("PUT with status 403")
        self.environment["SHADERKILN_REMOTE_TIMEOUT"] = "0.5"
        with socket.create_server(("127.0.0.1", 0)) as silent:
            self.fresh(f"http://127.0.0.1:{silent.getsockname()[1]}/")
        self.warned("too slow")

    def test_the_token_goes_to_the_server_and_nowhere_else(self):
        self.environment["SHADERKILN_REMOTE_TOKEN"] = "sesame"
        other = self.serve(name="other")
        self.environment.update(http_proxy=f"http://127.0.0.1:{other.port}",
                                no_proxy="", NO_PROXY="")
        server = self.serve('if ($http_authorization != "Bearer sesame") { return 401; }')
        self.fresh(server.url)
        self.assertEqual((self.said, len(server.entries())), ("", TEXTS))
        self.fresh(self.serve(f"return 302 {other.url};", name="moved").url)
        self.warned("status 302")
        self.assertEqual(other.stop(), [])
        kept = [self.folder / "out.pack", *self.cache.glob("?/*"), *server.entries()]
        self.assertNotIn(b"sesame", self.said.encode() + b"".join(p.read_bytes() for p in kept))

    def test_tls_is_verified(self):
        server = self.serve(tls=True)
        self.fresh(server.url)
        self.warned("certificate")
        self.assertEqual(server.entries(), [])
        self.environment["SSL_CERT_FILE"] = str(server.folder / "cert.pem")
        self.fresh(server.url)
        self.assertEqual(self.fresh(server.url), (0, TEXTS))

    def test_only_http_is_spoken(self):
        said = self.kiln("build", "shaders.yaml", "-o", "p", "--remote-cache", f"file://{self.top}",
                         status=2).stderr
        self.assertIn("http:// or https://", said)


class Shards(Shared):
    def shard(self, which, *arguments, **options):
        return self.json("build", "shaders.yaml", "--shard", which, *arguments, **options)

    def test_shards_on_machines_of_their_own(self):
        server = self.serve()
        shares = [self.shard(f"{i}/8", "--no-cache", "--remote-cache", server.url)
                  for i in range(1, 9)]
        self.assertEqual([(s["compiled"], s["cache_hits"]) for s in shares], [(TEXTS // 8, 0)] * 8)
        self.assertEqual(self.fresh(server.url), (0, TEXTS))

    def test_a_lost_shard_is_made_up_for(self):
        done = sum(self.shard(f"{i}/3")["compiled"] for i in (1, 3))
        self.assertEqual((done, self.build()["compiled"]), (85, 43))
        self.assert_clean()

    def test_a_shard_sends_what_it_had_compiled_before(self):
        server = self.serve()
        self.build()
        self.assertEqual(self.shard("2/2", "--remote-cache", server.url)["compiled"], 0)
        self.assertEqual(len(server.entries()), TEXTS // 2)

    def test_a_shard_reports_its_own_errors(self):
        self.edit("s.frag", "1.5", "bad")
        self.assertEqual(self.shard("1/1", status=1)["failed"], TEXTS // 2)
        self.assertIn("'bad' is not declared", self.said)

    def test_wrong_shards(self):
        for arguments in (["0/2"], ["3/2"], ["1"], ["1/2", "--no-cache"]):
            self.kiln("build", "shaders.yaml", "--shard", *arguments, status=2)


if __name__ == "__main__":
    unittest.main()
