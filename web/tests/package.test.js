// The package as it is installed: its size, loading it, packs, and the example page.
import assert from "node:assert/strict";
import { test } from "node:test";
import { PNG } from "pngjs";
import { gzippedSize } from "../tools/size.js";
import { installed, pageTest, withPage } from "./harness.js";

test("the module is under 100 KB gzipped", () => {
  const { wasm, script } = gzippedSize(installed);
  assert.ok(wasm > 0 && script > 0 && wasm + script < 100_000, `${wasm} + ${script} bytes`);
});

pageTest("it loads from bytes or a module, and says why it cannot", async (t) => {
  const bytes = await t.bytesOf("/dist/shaderkiln.wasm");
  const pack = await t.open("tests");
  for (const source of [bytes, await WebAssembly.compile(bytes)]) {
    const other = await t.Kiln.load(source);
    const catalog = other.createWarmup({ device: t.device }).createCatalog();
    t.throws(() => catalog.begin({ pack, items: t.flats([0]) }), "argument", /another Kiln's/);
  }
  await t.rejects(t.Kiln.load("/absent.wasm"), "io", /absent.wasm: status 404/);
  await t.rejects(t.Kiln.load("/"), "io", /magic word/);
});

pageTest("a pack describes its shaders and their variants", async (t) => {
  const pack = await t.open("tests");
  pack.verify();
  t.equal(
    pack.shaders.map(({ name }) => name),
    ["divergent", "fill", "flat"],
  );
  t.equal(pack.shaders[2], {
    name: "flat",
    variantCount: 16n,
    targets: ["webgpu"],
    stages: ["vertex", "fragment"],
    rules: [],
    features: [
      { name: "SHADE", values: [..."01234567"] },
      { name: "NO_EFFECT", values: [] },
    ],
  });
  const { compute } = pack.program({ shader: "fill" });
  t.equal([compute.entryPoint, compute.workgroupSize], ["fill", [4, 1, 1]]);
  t.match(
    pack.program({ shader: "flat", features: { SHADE: 5, NO_EFFECT: false } }).vertex.code,
    /object, 5,/,
  );

  const { variables } = (await t.open("wgsl")).program({ shader: "lit" }).fragment;
  const { kind, group, slot, size, members } = variables.find(({ name }) => name === "material");
  t.equal([kind, group, slot, size], ["uniform_buffer", 1, 0, 32]);
  t.equal(
    members.map((member) => [member.name, member.offset, member.size]),
    [
      ["base_color", 0, 16],
      ["emission", 16, 12],
      ["alpha_cutoff", 28, 4],
    ],
  );

  t.throws(() => pack.program({ shader: "flät" }), "not-found", /flät/);
  t.throws(() => pack.program({ shader: "flat\0" }), "argument", /not a name/);
  t.throws(() => pack.program({ shader: "flat", features: "SHADE=9" }), "not-found", /SHADE/);
  t.throws(() => pack.program({ shader: "flat" }, "gles"), "not-found", /gles/);
  pack.dispose();
  t.throws(() => pack.program({ shader: "flat" }), "stale", /disposed/);
});

pageTest("a damaged pack is an error, never wrong code", async (t) => {
  const bytes = new Uint8Array(await t.bytesOf("/tests.pack"));
  t.throws(() => t.kiln.openPack("tests.pack"), "argument", /ArrayBuffer/);
  for (let length = 0; length < bytes.length; length++)
    t.throws(() => t.kiln.openPack(bytes.subarray(0, length)), "damaged", /pack/);

  bytes[bytes.length - 4] ^= 0xff;
  const padded = new Uint8Array([0, ...bytes]);
  t.throws(() => t.keep(t.kiln.openPack(padded.subarray(1))).verify(), "damaged", /checksum/);
});

/** Gives the test the example's frames, and keeps its catalog's last pipeline from finishing. */
function takeControl() {
  const create = GPUDevice.prototype.createRenderPipelineAsync;
  const released = new Promise((resolve) => (window.release = resolve));
  let count = 0;
  GPUDevice.prototype.createRenderPipelineAsync = function (descriptor) {
    const pipeline = create.call(this, descriptor);
    return ++count === 5 ? released.then(() => pipeline) : pipeline;
  };
  const request = window.requestAnimationFrame.bind(window);
  window.requestAnimationFrame = (frame) => (window.frame = frame);
  window.step = async () => {
    while (!window.frame) await new Promise(request);
    await new Promise(request);
    window.frame();
    await new Promise(request);
    return document.querySelector("p").textContent;
  };
}

/** What example/tile.wgsl draws at a pixel, or undefined beside an edge. */
function expectedColor(x, y, ready) {
  const tile = Math.floor(y / 40) * 16 + Math.floor(x / 40);
  const [u, v] = [x, y].map((at) => ((at % 40) + 0.5 - 20) / 16);
  const [round, striped] = [ready && tile & 1, ready && tile & 2];
  const reach = round ? Math.hypot(u, v) : Math.max(Math.abs(u), Math.abs(v));
  if (Math.abs(reach - 1) < 0.01) return undefined;
  if (reach > 1) return [0, 0, 0];
  if (striped && Math.abs(v) < 0.25) return [255, 255, 255];
  return ready
    ? [
        [255, 102, 51],
        [51, 204, 102],
        [51, 153, 255],
      ][tile % 3]
    : [102, 102, 102];
}

function wrongPixels({ width, height, data }, ready) {
  assert.deepEqual([width, height], [640, 320]);
  let wrong = 0;
  for (let at = 0; at < width * height; at++) {
    const color = expectedColor(at % width, Math.floor(at / width), ready);
    wrong += Boolean(color?.some((value, i) => Math.abs(value - data[4 * at + i]) > 1));
  }
  return wrong;
}

test("the example switches from its fallback in one frame, and every screenshot is right", () =>
  withPage(
    "/example/index.html",
    async (page) => {
      const clip = await page.locator("canvas").boundingBox();
      const step = async () => {
        const status = await page.evaluate("step()");
        const picture = PNG.sync.read(await page.screenshot({ clip }));
        assert.equal(wrongPixels(picture, status.startsWith("Ready")), 0, status);
        return status;
      };
      let status;
      do assert.match((status = await step()), /^Warming/);
      while (!status.startsWith("Warming, 3 of 4"));
      assert.match(await step(), /^Warming, 3 of 4/);
      await page.evaluate("release()");
      while ((status = await step()).startsWith("Warming"));
      assert.equal(status, "Ready: 128 draws in 12 calls");
      assert.equal(await step(), status);
    },
    (page) => page.addInitScript(takeControl),
  ));
