// What a test in the page is given. Afterwards, no error may have reached the device's owner, and
// disposing of everything must give back every byte.
import { Kiln, KilnError } from "shaderkiln";

function equal(actual, expected, what = "value") {
  const show = (value) => JSON.stringify(value, (_, v) => (typeof v === "bigint" ? `${v}n` : v));
  if (show(actual) !== show(expected))
    throw new Error(`${what}: expected ${show(expected)}, got ${show(actual)}`);
}

function ok(condition, what) {
  if (!condition) throw new Error(`expected that ${what}`);
}

function match(text, pattern) {
  ok(pattern.test(text), `${JSON.stringify(text)} matches ${pattern}`);
}

function checkError(error, code, pattern) {
  ok(error instanceof KilnError, `a KilnError like ${pattern} is thrown, not ${error}`);
  equal(error.code, code, error.message);
  match(error.message, pattern);
}

function throws(call, code, pattern) {
  let thrown;
  try {
    call();
  } catch (error) {
    thrown = error;
  }
  checkError(thrown, code, pattern);
}

async function rejects(promise, code, pattern) {
  checkError(await promise.then(undefined, (error) => error), code, pattern);
}

const tick = () => new Promise((resolve) => setTimeout(resolve, 1));
const bytesOf = async (name) => (await fetch(name)).arrayBuffer();
const lines = async (name) => (await (await fetch(name)).text()).trimEnd().split("\n");

/** The variants that `shaderkiln list` printed. */
async function variantsOf(name) {
  return (await lines(`/${name}.list`)).map((line) => {
    const [shader, ...features] = line.split(" ");
    return { shader, features: features.join(" ") };
  });
}

/** Lists the arguments of each call of a method, which still takes effect. */
function spy(object, method) {
  const calls = [];
  const original = object[method].bind(object);
  object[method] = (...values) => (calls.push(values), original(...values));
  return calls;
}

async function readBack(device, size, record) {
  const usage = GPUBufferUsage.COPY_DST | GPUBufferUsage.MAP_READ;
  const buffer = device.createBuffer({ size, usage });
  const encoder = device.createCommandEncoder();
  record(encoder, buffer);
  device.queue.submit([encoder.finish()]);
  await buffer.mapAsync(GPUMapMode.READ);
  return [...new Uint32Array(buffer.getMappedRange())];
}

/** Draws into a row of pixels of shaders/flat.wgsl, and gives each one's object and variant. */
async function render(device, draw, width = 1) {
  const usage = GPUTextureUsage.RENDER_ATTACHMENT | GPUTextureUsage.COPY_SRC;
  const texture = device.createTexture({ size: [width, 1], format: "rgba32uint", usage });
  const words = await readBack(device, 16 * width, (encoder, buffer) => {
    const colorAttachments = [{ view: texture.createView(), loadOp: "clear", storeOp: "store" }];
    const pass = encoder.beginRenderPass({ colorAttachments });
    draw(pass);
    pass.end();
    encoder.copyTextureToBuffer({ texture }, { buffer }, [width, 1]);
  });
  return Array.from({ length: width }, (_, x) =>
    words[4 * x + 3] ? words.slice(4 * x, 4 * x + 2) : null,
  );
}

function linkErrors(pack, variants) {
  const gl = new OffscreenCanvas(1, 1).getContext("webgl2");
  return variants.flatMap((variant) => {
    const { vertex, fragment } = pack.program(variant, "gles");
    const program = gl.createProgram();
    const shaders = [gl.VERTEX_SHADER, gl.FRAGMENT_SHADER].map((type, i) => {
      const shader = gl.createShader(type);
      gl.shaderSource(shader, [vertex, fragment][i].code);
      gl.compileShader(shader);
      gl.attachShader(program, shader);
      return shader;
    });
    gl.linkProgram(program);
    if (gl.getProgramParameter(program, gl.LINK_STATUS)) return [];
    const logs = shaders.map((shader) => gl.getShaderInfoLog(shader));
    return [[variant.features, gl.getProgramInfoLog(program), ...logs]];
  });
}

/** Calls `frame` until `done`, and gives the reports. */
async function pump(warmup, done = (report) => !report.pending, budget = Infinity) {
  const reports = [warmup.frame(budget)];
  while (!done(reports.at(-1))) reports.push((await tick(), warmup.frame(budget)));
  return reports;
}

function flatState(device) {
  const attributes = [{ shaderLocation: 0, offset: 0, format: "uint32" }];
  return {
    layout: device.createPipelineLayout({ bindGroupLayouts: [] }),
    vertex: { buffers: [{ arrayStride: 4, stepMode: "instance", attributes }] },
    fragment: { targets: [{ format: "rgba32uint" }] },
  };
}

/** Makers of things that the rig disposes of. */
function makers(kiln, device, events, made) {
  const keep = (thing) => (made.push(thing), thing);
  const onEvent = (event) => events.push(event);
  return {
    keep,
    open: async (name) => keep(kiln.openPack(await bytesOf(`/${name}.pack`))),
    warmupOf: (states) =>
      keep(kiln.createWarmup({ device, onEvent, states: { flat: flatState(device), ...states } })),
    /** Its mesh 0 and material 0 suit shaders/flat.wgsl. */
    listOf(options) {
      const list = keep(kiln.createDrawList({ device, instanceSlot: 0, ...options }));
      list.setGeometry(0, {});
      list.setMesh(0, { geometry: 0, count: 3 });
      list.setMaterial(0, {});
      return list;
    },
  };
}

const flats = (shades, more) =>
  shades.map((SHADE) => ({ shader: "flat", features: { SHADE }, state: "flat", ...more }));

export async function run(body) {
  const device = await (await navigator.gpu.requestAdapter()).requestDevice();
  const kiln = await Kiln.load();
  const [events, made] = [[], []];
  const checks = { equal, ok, match, throws, rejects, spy };
  const tools = { tick, bytesOf, variantsOf, readBack, render, linkErrors, pump, flatState, flats };
  device.pushErrorScope("validation");
  await body({
    Kiln,
    kiln,
    device,
    events,
    ...checks,
    ...tools,
    ...makers(kiln, device, events, made),
  });
  equal((await device.popErrorScope())?.message, undefined, "the error in the host's scope");
  for (const thing of made) thing.dispose();
  equal(kiln.bytesInUse, 0, "bytes in use at the end");
}
