// Runs tests in Chromium, against the package that web/test has installed in SHADERKILN_PROJECT.
import assert from "node:assert/strict";
import { join } from "node:path";
import { after, before, test } from "node:test";
import { fileURLToPath } from "node:url";
import { launch } from "../tools/browser.js";

export const project = process.env.SHADERKILN_PROJECT ?? assert.fail("run these with web/test");
export const installed = join(project, "node_modules/shaderkiln");

let site;
before(async () => {
  site = await launch([installed, project, fileURLToPath(new URL(".", import.meta.url))]);
});
after(() => site?.close());

/** Lends `use` a page, in which nothing may go uncaught or be logged as an error. */
export async function withPage(path, use, prepare) {
  const page = await site.browser.newPage();
  const problems = [];
  page.setDefaultTimeout(300_000);
  page.on("pageerror", (error) => problems.push(error.message));
  page.on("console", (message) => {
    if (message.type() === "error" && !message.location().url.endsWith("absent.wasm"))
      problems.push(message.text());
  });
  try {
    await prepare?.(page);
    await page.goto(site.origin + path);
    await use(page);
    assert.deepEqual(problems, []);
  } finally {
    await page.close();
  }
}

/** A test whose body runs in a page, with the tools of rig.js. It can use nothing else. */
export function pageTest(name, body) {
  test(name, { timeout: 600_000 }, () =>
    withPage("/", (page) => page.evaluate(`import("/rig.js").then((rig) => rig.run(${body}))`)),
  );
}
