import { alive, KilnError } from "./error.js";
import { readProgram, type Program } from "./program.js";
import type { Results, Runtime } from "./runtime.js";

export interface Variant {
  readonly shader: string;
  /** Either `"USE_UV LIGHTS=4"` or `{ USE_UV: true, LIGHTS: 4 }`. Switches that it leaves out are
   * off, and other features take their first value. */
  readonly features?: string | Readonly<Record<string, boolean | number | string>>;
}

export interface Feature {
  readonly name: string;
  /** Empty for a switch. */
  readonly values: readonly string[];
}

export interface Shader {
  readonly name: string;
  /** How many variants its rules allow. */
  readonly variantCount: bigint;
  readonly targets: readonly string[];
  readonly stages: readonly string[];
  readonly rules: readonly string[];
  readonly features: readonly Feature[];
}

/** @internal A variant's shader and features, as `kiln_variant_parse` reads them. */
export function spell({ shader, features = "" }: Variant): [string, string] {
  if (typeof features === "string") return [shader, features];
  const words = Object.entries(features).map(
    ([name, value]) => `${name}=${typeof value === "boolean" ? Number(value) : value}`,
  );
  return [shader, words.join(" ")];
}

function readShader(from: Results): Shader {
  const texts = () => from.list(() => from.text());
  return {
    name: from.text(),
    variantCount: BigInt(from.text()),
    targets: texts(),
    stages: texts(),
    rules: texts(),
    features: from.list(() => ({ name: from.text(), values: texts() })),
  };
}

/** The variants that `shaderkiln build` wrote. */
export class Pack {
  /** In order of name. */
  readonly shaders: readonly Shader[];
  readonly #runtime: Runtime;
  readonly #data: number;
  readonly #size: number;
  readonly #address: number;
  #users = 1;
  #disposed = false;

  /** @internal */
  constructor(runtime: Runtime, source: ArrayBuffer | ArrayBufferView) {
    if (typeof source.byteLength !== "number")
      throw new KilnError("argument", "a pack is opened from an ArrayBuffer or a view of one");
    const bytes = ArrayBuffer.isView(source)
      ? new Uint8Array(source.buffer, source.byteOffset, source.byteLength)
      : new Uint8Array(source);
    this.#runtime = runtime;
    this.#size = bytes.length;
    this.#data = runtime.allocate(this.#size);
    runtime.bytes.set(bytes, this.#data);
    this.#address = runtime.c.packOpen(this.#data, this.#size);
    if (!this.#address) {
      runtime.c.release(this.#data, this.#size);
      throw runtime.error();
    }
    runtime.c.packShaders(this.#address);
    const results = runtime.results();
    this.shaders = results.list(() => readShader(results));
  }

  /** Decodes a variant, for a renderer that makes its own modules or WebGL2 programs. It never
   * substitutes: the error names the broken rule or the missing variant. */
  program(variant: Variant, target: "webgpu" | "gles" = "webgpu"): Program {
    const runtime = this.#runtime;
    const pack = this.addressIn(runtime);
    if ((target as string) === "vulkan")
      throw new KilnError("unsupported", "a browser takes webgpu or gles modules, not SPIR-V");
    runtime.withTexts([...spell(variant), target], ([shader, features, name]) =>
      runtime.check(runtime.c.packProgram(pack, shader, features, name)),
    );
    return readProgram(runtime.results());
  }

  /** Checks every byte. Without this, a module is checked when it is decoded. */
  verify(): void {
    this.#runtime.check(this.#runtime.c.packVerify(this.addressIn(this.#runtime)));
  }

  /** Catalogs that were begun with it carry on, and its memory goes with the last of them. */
  dispose(): void {
    if (this.#disposed) return;
    this.#disposed = true;
    this.release();
  }

  /** @internal */
  addressIn(runtime: Runtime): number {
    if (runtime !== this.#runtime) throw new KilnError("argument", "the pack is another Kiln's");
    return alive(this.#disposed ? 0 : this.#address, "pack");
  }

  /** @internal */
  retain(): void {
    this.#users++;
  }

  /** @internal */
  release(): void {
    if (--this.#users) return;
    this.#runtime.c.packClose(this.#address);
    this.#runtime.c.release(this.#data, this.#size);
  }
}
