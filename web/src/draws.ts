/* Draws, written straight into C's memory as `kiln_draw`, which takes no call. */
import { KilnError, whole } from "./error.js";
import type { Runtime } from "./runtime.js";

const WORDS = 8;
const BYTES = 4 * WORDS;

/** A growing array of draws. Its fields are counted in words. */
export class Draws {
  readonly #runtime: Runtime;
  #start = 0;
  #next = 0;
  #end = 0;
  #disposed = false;

  constructor(runtime: Runtime) {
    this.#runtime = runtime;
  }

  get address(): number {
    return 4 * this.#start;
  }

  get count(): number {
    return (this.#next - this.#start) / WORDS;
  }

  /** This runs for every draw. For small integers the compiler folds the tests away. */
  push(
    pipeline: number,
    material: number,
    mesh: number,
    object: number,
    depth: number,
    layer: number,
    mirrored: boolean,
    key: number,
  ): void {
    if (
      pipeline >>> 0 !== pipeline ||
      material >>> 0 !== material ||
      mesh >>> 0 !== mesh ||
      object >>> 0 !== object ||
      (layer & 0xffff) !== layer ||
      typeof depth !== "number"
    )
      refuse(pipeline, material, mesh, object, depth, layer);
    const high = key === 0 ? 0 : highWord(key);
    if (this.#next === this.#end) this.#grow();
    const at = this.#next;
    const { words, floats } = this.#runtime;
    words[at] = pipeline;
    words[at + 1] = material;
    words[at + 2] = mesh;
    words[at + 3] = object;
    floats[at + 4] = depth;
    words[at + 5] = mirrored ? layer | 0x10000 : layer;
    words[at + 6] = key;
    words[at + 7] = high;
    this.#next = at + WORDS;
  }

  clear(): void {
    this.#next = this.#start;
  }

  dispose(): void {
    this.#release();
    this.#start = this.#next = this.#end = 0;
    this.#disposed = true;
  }

  #release(): void {
    this.#runtime.c.release(this.address, 4 * (this.#end - this.#start));
  }

  #grow(): void {
    if (this.#disposed) throw new KilnError("stale", "the draw list has been disposed of");
    const count = this.count;
    const capacity = Math.max(2 * count, 16);
    const start = this.#runtime.allocate(capacity * BYTES) >> 2;
    this.#runtime.words.copyWithin(start, this.#start, this.#next);
    this.#release();
    this.#start = start;
    this.#next = (start + count * WORDS) | 0;
    this.#end = (start + capacity * WORDS) | 0;
  }
}

function highWord(key: number): number {
  return Math.floor(whole(key, "a draw's key", 0, Number.MAX_SAFE_INTEGER) / 2 ** 32);
}

function refuse(
  pipeline: number,
  material: number,
  mesh: number,
  object: number,
  depth: unknown,
  layer: number,
): never {
  for (const [name, value] of Object.entries({ pipeline, material, mesh, object }))
    whole(value, `a draw's ${name}`);
  whole(layer, "a draw's layer", 0, 255);
  throw new KilnError("argument", `a draw's depth must be a number, not ${String(depth)}`);
}
