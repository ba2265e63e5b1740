import { KilnError } from "./error.js";
import { DrawList, type DrawListOptions } from "./list.js";
import { Pack } from "./pack.js";
import { Runtime } from "./runtime.js";
import { Warmup, type WarmupOptions } from "./warmup.js";

export { KilnError, type ErrorCode } from "./error.js";
export type { Catalog, CatalogContents, Item, Progress } from "./catalog.js";
export type { Pipeline, PipelineState } from "./compiler.js";
export type { DrawColumns } from "./draws.js";
export type { CatalogItem, Draw, DrawList, DrawListOptions, DrawStats, Order } from "./list.js";
export type { Feature, Pack, Shader, Variant } from "./pack.js";
export type { Member, Program, Stage, StageName, Variable } from "./program.js";
export type { Encoder } from "./replay.js";
export type { BindGroup, BufferRange, Geometry, Material, Mesh } from "./tables.js";
export type { Warmup, WarmupEvent, WarmupOptions, WarmupReport } from "./warmup.js";

/** Where `shaderkiln.wasm` is, its bytes, or the compiled module. */
export type WasmSource = string | URL | BufferSource | WebAssembly.Module;

async function compile(source: WasmSource): Promise<WebAssembly.Module> {
  if (source instanceof WebAssembly.Module) return source;
  if (typeof source !== "string" && !(source instanceof URL)) return WebAssembly.compile(source);
  const refuse = (why: unknown): never => {
    throw new KilnError("io", `could not load ${String(source)}: ${String(why)}`);
  };
  const response = await fetch(source).catch(refuse);
  if (!response.ok) refuse(`status ${response.status}`);
  // Streaming would need the server to know the type, and gains little at this size.
  return response.arrayBuffer().then(WebAssembly.compile).catch(refuse);
}

/** One instance of the library, which makes everything else. Each of those has a `dispose` that
 * frees its memory at once, and may be called twice. Any other use after that throws. */
export class Kiln {
  readonly #runtime: Runtime;

  private constructor(runtime: Runtime) {
    this.#runtime = runtime;
  }

  /** By default it fetches `shaderkiln.wasm` from beside this file. */
  static async load(
    source: WasmSource = new URL("./shaderkiln.wasm", import.meta.url),
  ): Promise<Kiln> {
    return new Kiln(await Runtime.create(await compile(source)));
  }

  /** The WebAssembly memory that packs, warm-ups and draw lists hold. */
  get bytesInUse(): number {
    return this.#runtime.c.bytesInUse();
  }

  /** Copies the bytes, and checks the pack's header and index. */
  openPack(bytes: ArrayBuffer | ArrayBufferView): Pack {
    return new Pack(this.#runtime, bytes);
  }

  createWarmup(options: WarmupOptions): Warmup {
    return new Warmup(this.#runtime, options);
  }

  createDrawList(options: DrawListOptions): DrawList {
    return new DrawList(this.#runtime, options);
  }
}
