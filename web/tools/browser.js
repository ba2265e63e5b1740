// Headless Chromium and a server on loopback, for the tests and the benchmark.
import { existsSync } from "node:fs";
import { readFile } from "node:fs/promises";
import { createServer } from "node:http";
import { delimiter, extname, join } from "node:path";
import { chromium } from "playwright-core";

/** @type {Record<string, string | undefined>} */
const TYPES = { ".html": "text/html", ".js": "text/javascript", ".wasm": "application/wasm" };

const BLANK = `<!doctype html><link rel="icon" href="data:,">
<script type="importmap">{"imports": {"shaderkiln": "/dist/index.js"}}</script>`;

// The software adapter is the same on every machine.
const FLAGS = [
  "--enable-unsafe-webgpu",
  "--use-webgpu-adapter=swiftshader",
  "--enable-unsafe-swiftshader",
  "--enable-features=Vulkan",
  "--use-vulkan=swiftshader",
  "--use-angle=swiftshader",
  "--disable-gpu-watchdog",
  "--disable-quic",
];

function findChromium() {
  const folders = (process.env.PATH ?? "").split(delimiter);
  const found = process.env.CHROMIUM ?? folders.map((at) => join(at, "chromium")).find(existsSync);
  if (!found) throw new Error("chromium is not on PATH; install it, or set CHROMIUM");
  return found;
}

/** @param {string[]} folders Searched in order. The root is a blank page. */
async function serve(folders) {
  const server = createServer((request, response) => {
    const { pathname } = new URL(request.url ?? "/", "http://localhost");
    const file = folders.map((folder) => join(folder, pathname)).find(existsSync);
    const send = (/** @type {string | Buffer} */ body, /** @type {string} */ extension) => {
      response.writeHead(200, {
        "Content-Type": TYPES[extension] ?? "application/octet-stream",
        // An isolated page gets a finer clock.
        "Cross-Origin-Opener-Policy": "same-origin",
        "Cross-Origin-Embedder-Policy": "require-corp",
      });
      response.end(body);
    };
    if (pathname === "/") send(BLANK, ".html");
    else
      readFile(file ?? "").then(
        (body) => send(body, extname(pathname)),
        () => response.writeHead(404).end(),
      );
  });
  await new Promise((resolve) => server.listen(0, "127.0.0.1", () => resolve(undefined)));
  return server;
}

/** @param {string[]} folders What to serve. */
export async function launch(folders) {
  const browser = await chromium.launch({ executablePath: findChromium(), args: FLAGS });
  const server = await serve(folders);
  const { port } = /** @type {import("node:net").AddressInfo} */ (server.address());
  return {
    browser,
    origin: `http://127.0.0.1:${port}`,
    close: async () => {
      await browser.close();
      server.close();
    },
  };
}
