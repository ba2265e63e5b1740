/* Draws, written straight into C's memory as `kiln_draw`, which takes no call. */
import { KilnError, whole } from "./error.js";
import type { Runtime } from "./runtime.js";

const WORDS = 8;
const BYTES = 4 * WORDS;
const MIRRORED = 0x10000;

type Ids = Uint8Array | Uint16Array | Uint32Array | Int32Array;

/** Draws as an engine's own arrays, with a draw at each index. Their keys are 0. */
export interface DrawColumns {
  readonly pipeline: Ids;
  readonly material: Ids;
  readonly mesh: Ids;
  readonly depth: Float32Array;
  /** Default: the index. */
  readonly object?: Uint32Array;
  /** Default 0. */
  readonly layer?: Uint8Array;
  /** Not 0 for a mirrored draw. */
  readonly mirrored?: Uint8Array;
}

const IDS = [Uint8Array, Uint16Array, Uint32Array, Int32Array];
const COLUMNS = [
  ["pipeline", IDS, true],
  ["material", IDS, true],
  ["mesh", IDS, true],
  ["depth", [Float32Array], true],
  ["object", [Uint32Array], false],
  ["layer", [Uint8Array], false],
  ["mirrored", [Uint8Array], false],
] as const;

function checkColumns(columns: DrawColumns, count: number): void {
  whole(count, "a count of draws");
  for (const [name, types, required] of COLUMNS) {
    const column = columns[name];
    if (column ? column.length >= count && types.some((type) => column instanceof type) : !required)
      continue;
    const names = types.map((type) => type.name).join(" or ");
    throw new KilnError("argument", `${name} must be a ${names} of ${count} items or more`);
  }
}

/** @internal A growing array of draws. Its fields are counted in words. */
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

  /** This runs for every draw. For small integers the compiler folds most tests away. It refuses
   * only what a store would disguise: C refuses a negative id as one that is too large. */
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
      (pipeline | 0) !== pipeline ||
      (material | 0) !== material ||
      (mesh | 0) !== mesh ||
      object >>> 0 !== object ||
      (layer & 0xffff) !== layer ||
      typeof depth !== "number"
    )
      refuse(pipeline, material, mesh, object, depth, layer);
    const high = key === 0 ? 0 : highWord(key);
    if (this.#next === this.#end) this.#grow(1);
    const at = this.#next;
    const { words, floats } = this.#runtime;
    words[at] = pipeline;
    words[at + 1] = material;
    words[at + 2] = mesh;
    words[at + 3] = object;
    floats[at + 4] = depth;
    words[at + 5] = mirrored ? layer | MIRRORED : layer;
    words[at + 6] = key;
    words[at + 7] = high;
    this.#next = at + WORDS;
  }

  /** Typed arrays need no tests, and the views stay in registers. */
  pushAll(columns: DrawColumns, count: number): void {
    checkColumns(columns, count);
    if (this.#next + count * WORDS > this.#end || this.#disposed) this.#grow(count);
    const { pipeline, material, mesh, object, depth, layer, mirrored } = columns;
    const { words, floats } = this.#runtime;
    let at = this.#next;
    for (let i = 0; i < count; i++, at += WORDS) {
      words[at] = pipeline[i];
      words[at + 1] = material[i];
      words[at + 2] = mesh[i];
      words[at + 3] = object ? object[i] : i;
      floats[at + 4] = depth[i];
      words[at + 5] = (layer ? layer[i] : 0) | (mirrored?.[i] ? MIRRORED : 0);
      words[at + 6] = 0;
      words[at + 7] = 0;
    }
    this.#next = at;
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

  #grow(more: number): void {
    if (this.#disposed) throw new KilnError("stale", "the draw list has been disposed of");
    const count = this.count;
    const capacity = Math.max(2 * count, count + more + (more >> 3), 16);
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
  refuseDepth(depth);
}

/** @internal */
export function refuseDepth(depth: unknown): never {
  throw new KilnError("argument", `a draw's depth must be a number, not ${String(depth)}`);
}
