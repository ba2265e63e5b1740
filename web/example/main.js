// Grey tiles are drawn with a fallback while a catalog warms, and all take their colours at once.
import { Kiln } from "shaderkiln";
import { createScene, TILES } from "./scene.js";

const status = /** @type {HTMLElement} */ (document.querySelector("p"));
const canvas = /** @type {HTMLCanvasElement} */ (document.querySelector("canvas"));
const VARIANTS = ["PAINTED", "PAINTED ROUND", "PAINTED STRIPED", "PAINTED ROUND STRIPED"];

async function main() {
  const scene = await createScene(canvas);
  const { device } = scene;
  const kiln = await Kiln.load();
  const response = await fetch("tile.pack");
  if (!response.ok) throw new Error("tile.pack is missing: build shaders.yaml with shaderkiln");
  const pack = kiln.openPack(await response.arrayBuffer());
  const warmup = kiln.createWarmup({ device, states: { opaque: scene.state } });

  const plain = warmup.createCatalog();
  plain.begin({ pack, items: [{ shader: "tile", state: "opaque" }] });
  await plain.wait();

  const catalog = warmup.createCatalog();
  const fallback = plain.resolve(0);
  const items = VARIANTS.map((features) => ({
    shader: "tile",
    features,
    state: "opaque",
    fallback,
  }));
  catalog.begin({ pack, items });

  const list = kiln.createDrawList({ device, instanceSlot: 1 });
  items.forEach((_, item) => list.setPipeline(item, { catalog, item }));
  scene.paints.forEach((paint, id) => list.setMaterial(id, { groups: { 1: paint } }));
  list.setShared(0, { groups: [scene.tiles] });
  list.setGeometry(0, scene.geometry);
  list.setMesh(0, { geometry: 0, count: 6 });

  function frame() {
    warmup.frame(2);
    for (let tile = 0; tile < TILES; tile++)
      list.add(tile % items.length, tile % scene.paints.length, 0, tile, 0);
    const { draws, calls } = list.build();
    scene.render((pass) => list.encode(pass));

    const { warmed, total, ready } = catalog.progress;
    const stage = ready ? "Ready" : `Warming, ${warmed} of ${total}`;
    status.textContent = `${stage}: ${draws} draws in ${calls} calls`;
    requestAnimationFrame(frame);
  }
  requestAnimationFrame(frame);
}

main().catch((/** @type {unknown} */ error) => (status.textContent = String(error)));
