// What an engine writes by hand: a radix sort over typed arrays, and a state cache.
//
// It is made for its scene. It checks nothing, allocates nothing, and rounds depths so that a key
// has 43 bits. A key and its draw's index share two words, which lie side by side.
import { FAR, INSTANCE_SLOT } from "./scene.js";

const INDEX_BITS = 21;
const INDEX_MASK = (1 << INDEX_BITS) - 1;
const RADIX = 2048;
export const MOST_DRAWS = 1 << INDEX_BITS;

/**
 * One pass, by 11 bits of the low or the high word.
 * @param {Int32Array} from
 * @param {Int32Array} to
 * @param {Int32Array} counts
 * @param {boolean} byLow
 * @param {number} shift
 */
function scatter(from, to, counts, byLow, shift) {
  for (let digit = 0, start = 0; digit < RADIX; digit++) {
    const count = counts[digit];
    counts[digit] = start;
    start = (start + 2 * count) | 0;
  }
  for (let i = 0, end = from.length; i < end; i += 2) {
    const low = from[i];
    const high = from[i + 1];
    const digit = ((byLow ? low : high) >>> shift) & (RADIX - 1);
    const at = counts[digit];
    counts[digit] = at + 2;
    to[at] = low;
    to[at + 1] = high;
  }
}

export class Baseline {
  /**
   * @param {import("./scene.js").Scene} scene
   * @param {import("./scene.js").Resources} resources
   * @param {boolean} instancing Whether it also merges equal neighbours into one call.
   */
  constructor(scene, resources, instancing) {
    const bits = (/** @type {number} */ count) => 32 - Math.clz32(count - 1);
    this.scene = scene;
    this.resources = resources;
    this.instancing = instancing;
    // From the top of the high word: layer, pipeline, material, mesh, and then depth.
    this.pipelineShift = 31 - bits(scene.shape.pipelines);
    this.materialShift = this.pipelineShift - bits(scene.shape.materials);
    this.meshShift = this.materialShift - bits(scene.shape.meshes);
    this.words = new Int32Array(2 * scene.count);
    this.spare = new Int32Array(2 * scene.count);
    this.counts = Array.from({ length: 4 }, () => new Int32Array(RADIX));
    this.objects = new Int32Array(scene.count);
    this.instances = resources.device.createBuffer({
      size: this.objects.byteLength,
      usage: GPUBufferUsage.VERTEX | GPUBufferUsage.COPY_DST,
    });
  }

  /** Makes the keys, and counts the digits of all four passes. */
  makeKeys() {
    const { count, pipeline, material, mesh, depth, layer } = this.scene;
    const { words, pipelineShift, materialShift, meshShift } = this;
    const [first, second, third, fourth] = this.counts.map((counts) => counts.fill(0));
    const opaqueScale = 2 ** (meshShift + 11) / FAR;
    const transparentScale = 2 ** 30 / FAR;
    for (let i = 0; i < count; i++) {
      let low = 0;
      let high;
      if (layer[i]) {
        high = ~(depth[i] * transparentScale);
      } else {
        const steps = (depth[i] * opaqueScale) | 0;
        low = steps & (RADIX - 1);
        high =
          (pipeline[i] << pipelineShift) |
          (material[i] << materialShift) |
          (mesh[i] << meshShift) |
          (steps >> 11);
      }
      words[2 * i] = (low << INDEX_BITS) | i;
      words[2 * i + 1] = high;
      first[low]++;
      second[high & (RADIX - 1)]++;
      third[(high >>> 11) & (RADIX - 1)]++;
      fourth[high >>> 22]++;
    }
  }

  /** @param {GPURenderPassEncoder} pass */
  frame(pass) {
    const { words, spare, counts } = this;
    this.makeKeys();
    scatter(words, spare, counts[0], true, INDEX_BITS);
    scatter(spare, words, counts[1], false, 0);
    scatter(words, spare, counts[2], false, 11);
    scatter(spare, words, counts[3], false, 22);
    if (this.instancing) pass.setVertexBuffer(INSTANCE_SLOT, this.instances);
    this.draw(pass);
    if (this.instancing) this.resources.device.queue.writeBuffer(this.instances, 0, this.objects);
  }

  /** @param {GPURenderPassEncoder} pass */
  draw(pass) {
    const { words, objects, instancing, scene, pipelineShift, materialShift, meshShift } = this;
    const { pipelines, materials, vertices, indices, geometryOf, firstOf, countOf } =
      this.resources;
    const materialMask = (1 << (pipelineShift - materialShift)) - 1;
    const meshMask = (1 << (materialShift - meshShift)) - 1;
    const count = scene.count;
    let [boundPipeline, boundMaterial, boundGeometry] = [-1, -1, -1];
    for (let i = 0, end; i < count; i = end) {
      const object = words[2 * i] & INDEX_MASK;
      const high = words[2 * i + 1];
      const pipeline = high < 0 ? scene.pipeline[object] : high >> pipelineShift;
      const material = high < 0 ? scene.material[object] : (high >> materialShift) & materialMask;
      const mesh = high < 0 ? scene.mesh[object] : (high >> meshShift) & meshMask;
      if (pipeline !== boundPipeline) pass.setPipeline(pipelines[(boundPipeline = pipeline)]);
      if (material !== boundMaterial) pass.setBindGroup(0, materials[(boundMaterial = material)]);
      if (geometryOf[mesh] !== boundGeometry) {
        boundGeometry = geometryOf[mesh];
        pass.setVertexBuffer(0, vertices[boundGeometry]);
        pass.setIndexBuffer(indices[boundGeometry], "uint16");
      }
      end = i + 1;
      if (instancing) {
        objects[i] = object;
        for (; high >= 0 && end < count && (words[2 * end + 1] ^ high) >>> meshShift === 0; end++)
          objects[end] = words[2 * end] & INDEX_MASK;
      }
      pass.drawIndexed(countOf[mesh], end - i, firstOf[mesh], 0, instancing ? i : object);
    }
  }
}
