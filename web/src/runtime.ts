/* One instance of the WebAssembly module, and JavaScript's side of glue/bridge.h. */
import { errorFromC, KilnError } from "./error.js";
import { Handles } from "./handles.js";

/** What glue/*.h export. A `boolean` result of C's arrives as 0 or 1. */
interface Exports {
  memory: WebAssembly.Memory;
  _initialize(): void;
  lastError(): void;
  allocate(size: number): number;
  release(address: number, size: number): void;
  bytesInUse(): number;

  packOpen(data: number, size: number): number;
  packClose(pack: number): void;
  packVerify(pack: number): number;
  packShaders(pack: number): void;
  packProgram(pack: number, shader: number, features: number, target: number): number;

  warmupCreate(host: number): number;
  warmupDestroy(warmup: number): void;
  warmupAddState(warmup: number, name: number): number;
  warmupFrame(warmup: number, budgetUs: number): number;
  warmupDetach(warmup: number): number;
  warmupUsesPack(warmup: number, pack: number): number;

  catalogCreate(warmup: number): number;
  catalogDestroy(catalog: number): void;
  catalogIdentity(catalog: number): number;
  catalogBegin(
    catalog: number,
    pack: number,
    names: number,
    count: number,
    priority: number,
  ): number;
  catalogProgress(catalog: number): void;
  catalogRetry(catalog: number, item: number): number;
  catalogRaise(catalog: number, priority: number): number;
  catalogCancel(catalog: number): number;
  catalogWait(catalog: number, timeoutUs: number): number;
  catalogResolve(catalog: number, item: number): number;

  listCreate(layers: number, instanceBuffer: number, instanceSlot: number): number;
  listDestroy(list: number): void;
  listSetPipeline(list: number, id: number, catalog: number, value: number): number;
  listSetMaterial(list: number, id: number, set: boolean): number;
  listSetShared(list: number, layer: number, set: boolean): number;
  listSetGeometry(list: number, id: number, set: boolean): number;
  listSetMesh(list: number, id: number, set: boolean): number;
  listRetain(list: number, draw: number): number;
  listUpdate(list: number, id: number, draw: number): number;
  listMove(list: number, id: number, depth: number): number;
  listRemove(list: number, id: number): number;
  listBuild(list: number, draws: number, count: number): number;
}

/** What glue/warmup.h imports. These run inside C, so they never throw and call no user code. */
export interface Host {
  prepare(state: number): number;
  start(handle: number): void;
  poll(handle: number, message: number, capacity: number): number;
  discard(handle: number): void;
  notify(kind: number, catalog: number, item: number, message: string): void;
}

const ENOSYS = 52;
const PAGE_BYTES = 65536;
const encoder = new TextEncoder();
const decoder = new TextDecoder();

/** Results that C has given, to be read in order. */
export class Results {
  readonly #values: readonly (number | string)[];
  #next = 0;

  constructor(values: readonly (number | string)[]) {
    this.#values = values;
  }

  number(): number {
    return this.#values[this.#next++] as number;
  }

  text(): string {
    return this.#values[this.#next++] as string;
  }

  list<T>(item: () => T, length = this.number()): T[] {
    return Array.from({ length }, item);
  }
}

export class Runtime {
  c!: Exports;
  /** Views of C's memory. Growth replaces them, so never keep one across a call. */
  bytes = new Uint8Array();
  words = new Uint32Array();
  floats = new Float32Array();

  readonly handles = new Handles();
  readonly hosts = new Map<number, Host>();
  #hostCount = 0;
  #arguments: readonly number[] = [];
  #taken = 0;
  #given: (number | string)[] = [];

  static async create(module: WebAssembly.Module): Promise<Runtime> {
    const runtime = new Runtime();
    const instance = await WebAssembly.instantiate(module, runtime.#imports(module));
    runtime.c = instance.exports as unknown as Exports;
    runtime.#view();
    runtime.c._initialize();
    return runtime;
  }

  #view(): void {
    const buffer = this.c.memory.buffer;
    this.bytes = new Uint8Array(buffer);
    this.words = new Uint32Array(buffer);
    this.floats = new Float32Array(buffer);
  }

  /** C grows its memory by just what it lacks, and each step is slow. This makes the steps few. */
  #grown(): void {
    const { memory } = this.c;
    try {
      memory.grow(Math.ceil(memory.buffer.byteLength / PAGE_BYTES / 2));
    } catch {
      // Near the limit, what C asked for is enough.
    }
    this.#view();
  }

  #imports(module: WebAssembly.Module): WebAssembly.Imports {
    const host = (id: number) => this.hosts.get(id) as Host;
    const env: WebAssembly.ModuleImports = { emscripten_notify_memory_growth: () => this.#grown() };
    const wasi: WebAssembly.ModuleImports = {
      clock_time_get: (_clock: number, _precision: bigint, result: number) => {
        const nanoseconds = BigInt(Math.round(performance.now() * 1e6));
        new DataView(this.bytes.buffer).setBigUint64(result, nanoseconds, true);
        return 0;
      },
    };
    // The library can keep caches in files, which nothing here asks for.
    for (const { module: from, name } of WebAssembly.Module.imports(module)) {
      if (from === "wasi_snapshot_preview1") wasi[name] ??= () => ENOSYS;
      else if (name.startsWith("__syscall_")) env[name] = () => -ENOSYS;
    }
    const glue = {
      take: () => this.#arguments[this.#taken++],
      give: (value: number) => this.#given.push(value),
      giveText: (text: number, size: number) => this.#given.push(this.#text(text, text + size)),
      forgetGiven: () => this.results(),
      prepare: (id: number, state: number) => host(id).prepare(state),
      start: (id: number, handle: number) => host(id).start(handle),
      poll: (id: number, handle: number, message: number, capacity: number) =>
        host(id).poll(handle, message, capacity),
      discard: (id: number, handle: number) => host(id).discard(handle),
      notify: (id: number, kind: number, catalog: number, item: number, message: number) =>
        host(id).notify(kind, catalog, item, this.#text(message, this.bytes.indexOf(0, message))),
    };
    return { env, wasi_snapshot_preview1: wasi, host: glue };
  }

  #text(start: number, end: number): string {
    return decoder.decode(this.bytes.subarray(start, end));
  }

  addHost(host: Host): number {
    this.hosts.set(++this.#hostCount, host);
    return this.#hostCount;
  }

  /** Sets what the next call takes. */
  offer(values: readonly number[]): void {
    this.#arguments = values;
    this.#taken = 0;
  }

  /** Takes all that C has given. */
  results(): Results {
    const results = new Results(this.#given);
    this.#given = [];
    return results;
  }

  /** Why the last call failed. */
  error(): KilnError {
    this.#given = [];
    this.c.lastError();
    const results = this.results();
    return errorFromC(results.number(), results.text());
  }

  /** Passes on the result of a call, or throws if that failed. */
  check(result: number): number {
    if (result) return result;
    throw this.error();
  }

  allocate(size: number): number {
    if (size >= 2 ** 31) throw new KilnError("memory", `out of memory for ${size} bytes`);
    return this.check(this.c.allocate(size));
  }

  /** Lends `use` the addresses of terminated copies of `texts`, which lie one after another. */
  withTexts<T>(texts: readonly string[], use: (addresses: number[]) => T): T {
    for (const text of texts)
      if (typeof text !== "string" || text.includes("\0"))
        throw new KilnError("argument", `${JSON.stringify(text)} is not a name`);
    const size = texts.reduce((sum, text) => sum + 3 * text.length + 1, 1);
    const start = this.allocate(size);
    try {
      let next = start;
      const addresses = texts.map((text) => {
        const address = next;
        next += this.writeText(text, address, start + size - address);
        return address;
      });
      return use(addresses);
    } finally {
      this.c.release(start, size);
    }
  }

  /** Writes as much of `text` as fits, terminates it, and returns the bytes that took. */
  writeText(text: string, address: number, capacity: number): number {
    const room = this.bytes.subarray(address, address + capacity - 1);
    const { written } = encoder.encodeInto(text, room);
    this.bytes[address + written] = 0;
    return written + 1;
  }
}
