// usage: main.js [--scene NAME] [--draws N]
import { fileURLToPath } from "node:url";
import { parseArgs } from "node:util";
import { launch } from "../tools/browser.js";
import { gzippedSize } from "../tools/size.js";
import { MOST_DRAWS } from "./baseline.js";
import { SHAPES } from "./scene.js";

const root = fileURLToPath(new URL("..", import.meta.url));
const { values } = parseArgs({ options: { scene: { type: "string" }, draws: { type: "string" } } });
const shapes = values.scene ? [values.scene] : Object.keys(SHAPES);
const sizes = values.draws ? [Number(values.draws)] : [2000, 200_000, 1_000_000];
if (!shapes.every((shape) => shape in SHAPES) || !sizes.every((n) => n >= 1 && n <= MOST_DRAWS)) {
  console.error(`the scenes are ${Object.keys(SHAPES).join(", ")}, of 1 to ${MOST_DRAWS} draws`);
  process.exit(2);
}

/** @param {(string | number)[]} cells */
function printRow(cells) {
  console.log(cells.map((cell) => String(cell).padStart(12)).join(""));
}

const { browser, origin, close } = await launch([root]);

/**
 * A page for each trial keeps one's compiled code from shaping the next's.
 * @param {Parameters<typeof import("./page.js").measure>[0]} trial
 */
async function run(trial) {
  const page = await browser.newPage();
  await page.goto(origin);
  const times = await page.evaluate(async ([path, trial]) => {
    /** @type {unknown} */
    const module = await import(path);
    return /** @type {typeof import("./page.js")} */ (module).measure(trial);
  }, /** @type {const} */ (["/benchmark/page.js", trial]));
  await page.close();
  /** @type {(until: string, medians: number[]) => void} */
  const print = (until, medians) => {
    const ratio = `${(medians[0] / medians[2]).toFixed(2)}x`;
    printRow([
      trial.shape,
      trial.draws,
      times.calls,
      until,
      ...medians.map((ms) => ms.toFixed(3)),
      ratio,
    ]);
  };
  print(trial.real ? "pass ended" : "no WebGPU", times.page);
  if (trial.real) print("validated", times.validated);
}

try {
  const { wasm, script } = gzippedSize(root);
  console.log(
    `Chromium ${browser.version()}. Gzipped bytes: ${wasm} WebAssembly, ${script} script.`,
  );
  console.log("Median milliseconds a frame. The ratio is of sort+cache to addAll.");
  printRow(
    "scene,draws,our calls,until,sort+cache,+instancing,addAll,add,retained,ratio".split(","),
  );
  for (const shape of shapes)
    for (const draws of sizes) {
      const frames = Math.min(Math.max(Math.ceil(4e6 / draws), 7), 150);
      for (const real of [true, false]) await run({ shape, draws, real, frames });
    }
} finally {
  await close();
}
