// Random frames, and a plain statement of what a draw list must make of them.
const LAYERS = ["state", "back-to-front", "front-to-back", "submission", "key"];
const COUNTS = { pipelines: 5, materials: 7, geometries: 3, meshes: 11 };

function compare(a, b) {
  const order = LAYERS[a.layer];
  const state = (draw) => [draw.pipeline, draw.material, draw.mirrored, draw.mesh % 3, draw.mesh];
  const [left, right] = [state(a), state(b)];
  const byState = left.reduce((first, value, i) => first || value - right[i], 0);
  const within = {
    state: byState || a.depth - b.depth,
    "back-to-front": b.depth - a.depth,
    "front-to-back": a.depth - b.depth,
    submission: 0,
    key: a.key - b.key,
  };
  return a.layer - b.layer || within[order];
}

/** A pass that notes, for each instance, all that was bound. It refuses a set that changes nothing. */
class Recorder {
  seen = [];
  calls = 0;
  bound = {};
  constructor(objects) {
    this.objects = objects;
  }
  set(name, ...values) {
    if (this.bound[name] === values.join()) throw new Error(`${name} was set to what it was`);
    this.bound[name] = values.join();
  }
  setPipeline({ name }) {
    this.set("pipeline", name);
  }
  setBindGroup(slot, { name }, words, start, count) {
    this.set(`group${slot}`, name, ...(words?.subarray(start, start + count) ?? []));
  }
  setVertexBuffer(slot, buffer, offset, size) {
    this.set(`vertex${slot}`, buffer.name, offset, size);
  }
  setIndexBuffer({ name }, format, offset, size) {
    this.set("index", name, format, offset, size);
  }
  setViewport() {}
  setStencilReference(value) {
    this.set("stencil", value);
  }
  drawIndexed(count, instances, first, base, firstInstance) {
    this.note([count, first, base, this.bound.index], instances, firstInstance);
  }
  draw(count, instances, first, firstInstance) {
    this.note([count, first], instances, firstInstance);
  }
  note(mesh, instances, firstInstance) {
    const { pipeline, group0, group2, stencil, vertex0 } = this.bound;
    const state = [pipeline, group0, group2, stencil, vertex0, ...mesh].join(" ");
    this.calls++;
    for (let i = 0; i < instances; i++)
      this.seen.push(`${this.objects[firstInstance + i]} ${state}`);
  }
}

export class Model {
  #seed = 1;
  #objects;

  /** Materials share a group and differ in offset; geometries share a buffer and differ in size. */
  constructor({ kiln, device, keep }) {
    const [group, buffer] = [{ name: "g" }, { name: "b" }];
    const list = (this.list = keep(
      kiln.createDrawList({ device, instanceSlot: 1, layers: LAYERS }),
    ));
    const each = (what, set) => Array.from({ length: COUNTS[what] }, (_, id) => set(id));
    each("pipelines", (id) => list.setPipeline(id, { name: `p${id}` }));
    each("materials", (id) =>
      list.setMaterial(id, {
        groups: { 2: { group, offsets: [256 * id, 0] } },
        ...(id === 3 && { stencilReference: 9 }),
      }),
    );
    each("geometries", (id) =>
      list.setGeometry(id, {
        vertexBuffers: [{ buffer, offset: 4, size: 16 + id }],
        ...(id && { indexBuffer: buffer, indexFormat: `uint${16 * id}` }),
      }),
    );
    each("meshes", (id) =>
      list.setMesh(id, { geometry: id % 3, first: id, count: 3 + id, baseVertex: -id }),
    );
    LAYERS.forEach((name, layer) =>
      list.setShared(layer, {
        groups: [{ group: { name }, offsets: [layer] }],
        stencilReference: 1,
      }),
    );
    const write = device.queue.writeBuffer.bind(device.queue);
    device.queue.writeBuffer = (to, offset, bytes, start, size) => {
      this.#objects = new Uint32Array(bytes.slice(start, start + size).buffer);
      write(to, offset, bytes, start, size);
    };
  }

  random(below) {
    this.#seed = (Math.imul(this.#seed, 1664525) + 1013904223) >>> 0;
    return Math.floor((this.#seed / 2 ** 32) * below);
  }

  depth() {
    return this.random(2)
      ? this.random(4) - 2
      : Math.fround(this.random(2 ** 30) / 2 ** this.random(40));
  }

  /** Its values are in the order of the arguments of `add`. */
  draw(layer = this.random(LAYERS.length)) {
    return {
      pipeline: this.random(COUNTS.pipelines),
      material: this.random(COUNTS.materials),
      mesh: this.random(COUNTS.meshes),
      object: this.random(2 ** 32),
      depth: this.depth(),
      layer,
      mirrored: !this.random(8),
      key: this.random(8) * 2 ** 50 + this.random(4) * 2 ** 31 + this.random(4),
    };
  }

  /** Builds the list, and throws unless it draws `draws`, which are in order of submission. */
  check(draws) {
    const stats = this.list.build();
    const recorder = new Recorder(this.#objects);
    for (const layer of LAYERS.keys()) {
      recorder.bound = {};
      this.list.encode(recorder, layer);
    }
    const expected = [...draws].sort(compare).map(({ pipeline, material, mesh, object, layer }) => {
      const indexed = mesh % 3 ? ` ${-mesh} b,uint${16 * (mesh % 3)},0,` : "";
      const groups = `${LAYERS[layer]},${layer} g,${256 * material},0 ${material === 3 ? 9 : 1}`;
      return `${object} p${pipeline} ${groups} b,4,${16 + (mesh % 3)} ${3 + mesh} ${mesh}${indexed}`;
    });
    const wrong = expected.findIndex((line, i) => line !== recorder.seen[i]);
    if (wrong >= 0)
      throw new Error(`draw ${wrong} is ${recorder.seen[wrong]}, not ${expected[wrong]}`);
    if (
      [recorder.seen.length, stats.draws].some((n) => n !== draws.length) ||
      stats.calls !== recorder.calls
    )
      throw new Error(
        `${JSON.stringify(stats)} for ${recorder.seen.length} in ${recorder.calls} calls`,
      );
    return stats;
  }
}
