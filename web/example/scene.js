// The engine's own part: its device, buffers, bind groups and pass.
const COLUMNS = 16;
const ROWS = 8;
const PAINTS = [
  [1, 0.4, 0.2, 1],
  [0.2, 0.8, 0.4, 1],
  [0.2, 0.6, 1, 1],
];
export const TILES = COLUMNS * ROWS;

/**
 * @param {GPUDevice} device
 * @param {Float32Array<ArrayBuffer> | Uint16Array<ArrayBuffer>} data
 * @param {GPUBufferUsageFlags} usage
 */
function upload(device, data, usage) {
  const size = data.byteLength;
  const buffer = device.createBuffer({ size, usage: usage | GPUBufferUsage.COPY_DST });
  device.queue.writeBuffer(buffer, 0, data);
  return buffer;
}

/**
 * A layout of one buffer, and a bind group for each of `contents`.
 * @param {GPUDevice} device
 * @param {GPUBufferBindingType} type
 * @param {number[][]} contents
 */
function bindBuffers(device, type, contents) {
  const visibility = GPUShaderStage.VERTEX | GPUShaderStage.FRAGMENT;
  const usage = GPUBufferUsage.UNIFORM | GPUBufferUsage.STORAGE;
  const entries = [{ binding: 0, visibility, buffer: { type } }];
  const layout = device.createBindGroupLayout({ entries });
  const groups = contents.map((floats) => {
    const buffer = upload(device, new Float32Array(floats), usage);
    return device.createBindGroup({ layout, entries: [{ binding: 0, resource: { buffer } }] });
  });
  return { layout, groups };
}

function placeTiles() {
  return Array.from({ length: TILES }, (_, tile) => [
    ((tile % COLUMNS) * 2 + 1) / COLUMNS - 1,
    1 - (Math.floor(tile / COLUMNS) * 2 + 1) / ROWS,
    0.8 / COLUMNS,
    0.8 / ROWS,
  ]).flat();
}

/** @type {GPUVertexBufferLayout[]} */
const VERTEX_BUFFERS = [
  { arrayStride: 8, attributes: [{ shaderLocation: 0, offset: 0, format: "float32x2" }] },
  {
    arrayStride: 4,
    stepMode: "instance",
    attributes: [{ shaderLocation: 1, offset: 0, format: "uint32" }],
  },
];

/** @param {HTMLCanvasElement} canvas */
export async function createScene(canvas) {
  const adapter = "gpu" in navigator ? await navigator.gpu.requestAdapter() : null;
  const context = canvas.getContext("webgpu");
  if (!adapter || !context) throw new Error("this browser has no WebGPU");
  const device = await adapter.requestDevice();
  const format = navigator.gpu.getPreferredCanvasFormat();
  context.configure({ device, format });

  const tiles = bindBuffers(device, "read-only-storage", [placeTiles()]);
  const paints = bindBuffers(device, "uniform", PAINTS);
  const corners = new Float32Array([-1, -1, 1, -1, -1, 1, 1, 1]);
  return {
    device,
    tiles: tiles.groups[0],
    paints: paints.groups,
    /** @type {import("shaderkiln").PipelineState} */
    state: {
      layout: device.createPipelineLayout({ bindGroupLayouts: [tiles.layout, paints.layout] }),
      vertex: { buffers: VERTEX_BUFFERS },
      fragment: { targets: [{ format }] },
    },
    /** @type {import("shaderkiln").Geometry} */
    geometry: {
      vertexBuffers: [upload(device, corners, GPUBufferUsage.VERTEX)],
      indexBuffer: upload(device, new Uint16Array([0, 1, 2, 2, 1, 3]), GPUBufferUsage.INDEX),
      indexFormat: "uint16",
    },
    /** @param {(pass: GPURenderPassEncoder) => void} draw */
    render(draw) {
      const encoder = device.createCommandEncoder();
      const view = context.getCurrentTexture().createView();
      const pass = encoder.beginRenderPass({
        colorAttachments: [{ view, loadOp: "clear", storeOp: "store", clearValue: [0, 0, 0, 1] }],
      });
      draw(pass);
      pass.end();
      device.queue.submit([encoder.finish()]);
    },
  };
}
