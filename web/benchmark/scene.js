// Seeded scenes, and the WebGPU objects that their draws name.

/**
 * @typedef {object} Shape
 * @property {number} pipelines
 * @property {number} materials
 * @property {number} meshes
 * @property {number} kinds How many combinations of those there are, or 0 for any.
 * @property {number} transparent The share of draws that go back to front.
 * @typedef {ReturnType<typeof createScene>} Scene
 * @typedef {Awaited<ReturnType<typeof createResources>>} Resources
 */

/** @type {Record<string, Shape>} */
export const SHAPES = {
  props: { pipelines: 32, materials: 256, meshes: 512, kinds: 2000, transparent: 0 },
  glass: { pipelines: 32, materials: 256, meshes: 512, kinds: 2000, transparent: 0.05 },
  scattered: { pipelines: 64, materials: 32, meshes: 256, kinds: 0, transparent: 0 },
};

export const FAR = 1000;
export const INSTANCE_SLOT = 1;
const GEOMETRIES = 8;

/** @param {number} seed */
function generator(seed) {
  return () => {
    seed ^= seed << 13;
    seed ^= seed >>> 17;
    seed ^= seed << 5;
    return (seed >>> 0) / 2 ** 32;
  };
}

/**
 * Picks ids below `count`, each with odds of 1 / rank, in a shuffled order.
 * @param {number} count
 * @param {() => number} random
 */
function zipf(count, random) {
  const ranks = Array.from({ length: count }, (_, i) => ({ odds: 1 / (i + 1), place: random() }));
  let total = 0;
  const totals = ranks.sort((a, b) => a.place - b.place).map(({ odds }) => (total += odds));
  return () => {
    const wanted = random() * total;
    let low = 0;
    for (let left = count; left > 1; left -= left >> 1)
      if (totals[low + (left >> 1) - 1] <= wanted) low += left >> 1;
    return low;
  };
}

/**
 * Draw i is of object i.
 * @param {Shape} shape
 * @param {number} count
 */
export function createScene(shape, count) {
  const random = generator(0x9e3779b9);
  const sizes = [shape.pipelines, shape.materials, shape.meshes];
  const kinds = Array.from({ length: shape.kinds }, () =>
    sizes.map((n) => Math.floor(random() * n)),
  );
  const pickKind = zipf(shape.kinds, random);
  const pickers = sizes.map((size) => zipf(size, random));
  const [pipeline, material, mesh] = sizes.map(() => new Uint16Array(count));
  const depth = new Float32Array(count);
  const layer = new Uint8Array(count);
  for (let i = 0; i < count; i++) {
    [pipeline[i], material[i], mesh[i]] = shape.kinds
      ? kinds[pickKind()]
      : pickers.map((pick) => pick());
    depth[i] = 1 + (FAR - 2) * random();
    layer[i] = Number(random() < shape.transparent);
  }
  return { shape, count, pipeline, material, mesh, depth, layer };
}

/** @param {Shape} shape */
export async function createResources(shape) {
  const adapter = await navigator.gpu.requestAdapter();
  if (!adapter) throw new Error("this browser has no WebGPU");
  const device = await adapter.requestDevice();
  const buffer = (/** @type {number} */ usage) => device.createBuffer({ size: 65536, usage });
  const entries = [{ binding: 0, visibility: GPUShaderStage.VERTEX, buffer: {} }];
  const layout = device.createBindGroupLayout({ entries });
  const code = `@vertex fn place(@location(0) at: vec4f) -> @builtin(position) vec4f { return at; }
                @fragment fn shade() -> @location(0) vec4f { return vec4f(1); }`;
  const module = device.createShaderModule({ code });
  const format = "rgba8unorm";
  const pipelines = Array.from({ length: shape.pipelines }, (_, id) =>
    device.createRenderPipeline({
      layout: device.createPipelineLayout({ bindGroupLayouts: [layout] }),
      vertex: {
        module,
        buffers: [
          {
            arrayStride: 16 + 4 * id,
            attributes: [{ shaderLocation: 0, offset: 0, format: "float32x4" }],
          },
        ],
      },
      fragment: { module, targets: [{ format }] },
    }),
  );
  const materials = Array.from({ length: shape.materials }, () => {
    const resource = { buffer: buffer(GPUBufferUsage.UNIFORM) };
    return device.createBindGroup({ layout, entries: [{ binding: 0, resource }] });
  });
  const usage = GPUTextureUsage.RENDER_ATTACHMENT;
  return {
    device,
    pipelines,
    materials,
    vertices: Array.from({ length: GEOMETRIES }, () => buffer(GPUBufferUsage.VERTEX)),
    indices: Array.from({ length: GEOMETRIES }, () => buffer(GPUBufferUsage.INDEX)),
    geometryOf: Int32Array.from(
      { length: shape.meshes },
      (_, id) => (id * GEOMETRIES) / shape.meshes,
    ),
    firstOf: Int32Array.from({ length: shape.meshes }, (_, id) => 3 * id),
    countOf: new Int32Array(shape.meshes).fill(3),
    target: device.createTexture({ size: [4, 4], format, usage }).createView(),
  };
}
