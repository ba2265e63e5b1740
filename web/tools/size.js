import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { gzipSync } from "node:zlib";

/**
 * What a page downloads without a bundler: each file gzipped on its own, and none minified.
 * @param {string} folder The package.
 */
export function gzippedSize(folder) {
  const total = (/** @type {string} */ extension) =>
    readdirSync(join(folder, "dist"))
      .filter((name) => name.endsWith(extension))
      .reduce((sum, name) => sum + gzipSync(readFileSync(join(folder, "dist", name))).length, 0);
  return { wasm: total(".wasm"), script: total(".js") };
}
