// Times each contender in turns, from the scene's arrays to the end of the pass, and on until
// the GPU process has validated the commands.
import { Kiln } from "shaderkiln";
import { Baseline } from "./baseline.js";
import { createResources, createScene, INSTANCE_SLOT, SHAPES } from "./scene.js";

/**
 * @typedef {import("./scene.js").Scene} Scene
 * @typedef {import("./scene.js").Resources} Resources
 * @typedef {{ page: number, validated: number }} Times
 * @typedef {{ frame(pass: GPURenderPassEncoder): void }} Contender
 */

const MOVING = 20; // one retained draw in this many changes its depth in each frame

/**
 * @param {Kiln} kiln
 * @param {Resources} resources
 */
function createList(kiln, { device, pipelines, materials, vertices, indices, ...meshes }) {
  const list = kiln.createDrawList({
    device,
    instanceSlot: INSTANCE_SLOT,
    layers: ["state", "back-to-front"],
  });
  pipelines.forEach((pipeline, id) => list.setPipeline(id, pipeline));
  materials.forEach((group, id) => list.setMaterial(id, { groups: [group] }));
  vertices.forEach((buffer, id) =>
    list.setGeometry(id, {
      vertexBuffers: [buffer],
      indexBuffer: indices[id],
      indexFormat: "uint16",
    }),
  );
  meshes.geometryOf.forEach((geometry, id) =>
    list.setMesh(id, { geometry, first: meshes.firstOf[id], count: meshes.countOf[id] }),
  );
  return list;
}

/**
 * @param {import("shaderkiln").DrawList} list
 * @param {() => void} prepare
 * @returns {Contender}
 */
function drawing(list, prepare) {
  return {
    frame(pass) {
      prepare();
      list.build();
      list.encode(pass);
    },
  };
}

/**
 * @param {import("shaderkiln").DrawList} list
 * @param {Scene} scene
 * @returns {Contender}
 */
function oneByOne(list, { count, pipeline, material, mesh, depth, layer }) {
  const add = () => {
    for (let i = 0; i < count; i++)
      list.add(pipeline[i], material[i], mesh[i], i, depth[i], layer[i]);
  };
  return drawing(list, add);
}

/**
 * @param {import("shaderkiln").DrawList} list
 * @param {Scene} scene
 * @returns {Contender}
 */
function retained(list, { count, pipeline, material, mesh, depth, layer }) {
  const ids = Float64Array.from(depth, (z, i) =>
    list.retain(pipeline[i], material[i], mesh[i], i, z, layer[i]),
  );
  let frames = 0;
  return drawing(list, () => {
    frames++;
    for (let i = frames % MOVING; i < count; i += MOVING)
      list.move(ids[i], depth[(i + frames) % count]);
  });
}

/** Stands in for a pass. It adds up what is drawn with what, in a way that ignores order. */
class Tally {
  calls = 0;
  sum = 0;
  /** @type {unknown[]} */
  bound = [null, null, null];
  /** @param {Map<unknown, number>} [numbers] Without these it only counts calls. */
  constructor(numbers) {
    this.numbers = numbers;
  }
  setPipeline(/** @type {unknown} */ pipeline) {
    this.bound[0] = pipeline;
  }
  setBindGroup(/** @type {number} */ _slot, /** @type {unknown} */ group) {
    this.bound[1] = group;
  }
  setIndexBuffer(/** @type {unknown} */ buffer) {
    this.bound[2] = buffer;
  }
  setVertexBuffer() {}
  drawIndexed(
    /** @type {number} */ _count,
    /** @type {number} */ instances,
    /** @type {number} */ first,
  ) {
    this.calls++;
    if (!this.numbers) return;
    let hash = first;
    for (const object of this.bound)
      hash = Math.imul(hash ^ (this.numbers.get(object) ?? 0), 0x9e3779b1);
    this.sum = (this.sum + Math.imul(hash, instances)) | 0;
  }
  get pass() {
    return /** @type {GPURenderPassEncoder} */ (/** @type {unknown} */ (this));
  }
}

/**
 * @param {Contender} contender
 * @param {Resources} resources
 * @param {boolean} real
 */
async function timeFrame(contender, { device, target }, real) {
  const encoder = device.createCommandEncoder();
  const pass = encoder.beginRenderPass({
    colorAttachments: [{ view: target, loadOp: "clear", storeOp: "store" }],
  });
  const start = performance.now();
  contender.frame(real ? pass : new Tally().pass);
  pass.end();
  const page = performance.now() - start;
  // The browser validates the commands but never runs them, and is idle again before the next turn.
  encoder.finish();
  await device.queue.onSubmittedWorkDone();
  return { page, validated: performance.now() - start };
}

/** @param {{ shape: string, draws: number, real: boolean, frames: number }} trial */
export async function measure({ shape, draws, real, frames }) {
  const kiln = await Kiln.load();
  const scene = createScene(SHAPES[shape], draws);
  const resources = await createResources(scene.shape);
  const list = createList(kiln, resources);
  const contenders = [
    new Baseline(scene, resources, false),
    new Baseline(scene, resources, true),
    drawing(list, () => list.addAll(scene)),
    oneByOne(createList(kiln, resources), scene),
    retained(createList(kiln, resources), scene),
  ];
  const times = contenders.map(() => /** @type {Times[]} */ ([]));
  resources.device.pushErrorScope("validation");
  for (let frame = 0; frame < 2 * frames; frame++)
    for (const [i, contender] of contenders.entries())
      times[i].push(await timeFrame(contender, resources, real));
  const error = await resources.device.popErrorScope();
  if (error) throw new Error(error.message);

  const { pipelines, materials, indices } = resources;
  const numbers = new Map([...pipelines, ...materials, ...indices].map((object, i) => [object, i]));
  const tallies = contenders.map(() => new Tally(numbers));
  contenders.forEach((contender, i) => contender.frame(tallies[i].pass));
  if (tallies.some(({ sum }) => sum !== tallies[0].sum))
    throw new Error("the contenders drew different things");
  // The first half of the frames is for the compilers to settle.
  const medians = (/** @type {keyof Times} */ end) =>
    times.map(
      (all) =>
        all
          .slice(frames)
          .map((time) => time[end])
          .sort((a, b) => a - b)[frames >> 1],
    );
  return { page: medians("page"), validated: medians("validated"), calls: tallies[2].calls };
}
