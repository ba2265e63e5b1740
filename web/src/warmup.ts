import { Catalog } from "./catalog.js";
import { Compiler, type PipelineState } from "./compiler.js";
import { alive, KilnError } from "./error.js";
import type { Pack } from "./pack.js";
import type { Runtime } from "./runtime.js";

/** In the order of `kiln_event_kind`. */
const KINDS = ["ready", "failed", "miss"] as const;

export interface WarmupEvent {
  /** `ready`: the catalog went live. `failed`: an item did not compile. `miss`: an item outside the
   * catalog was asked for, told once for each. `lost`: the device is gone. */
  readonly kind: (typeof KINDS)[number] | "lost";
  readonly catalog?: Catalog;
  readonly item?: number;
  /** Names the shader, features and state. It may quote shader text, so show it as text. */
  readonly message: string;
}

export interface WarmupOptions {
  readonly device: GPUDevice;
  /** Render states by name, as for `addState`. */
  readonly states?: Readonly<Record<string, PipelineState>>;
  /** May make any call. Without it, failures and misses go to `console.error`. */
  readonly onEvent?: (event: WarmupEvent) => void;
}

/** What happened since the last frame, and what is left. Counts are of pipelines. */
export interface WarmupReport {
  readonly usedMs: number;
  readonly warmed: number;
  readonly failed: number;
  /** Those that cost more than a whole budget. */
  readonly overruns: number;
  /** Catalogs that went live. */
  readonly published: number;
  readonly misses: number;
  /** Items still to warm; 0 when idle. */
  readonly pending: number;
}

const NOTHING: WarmupReport = Object.freeze({
  usedMs: 0,
  warmed: 0,
  failed: 0,
  overruns: 0,
  published: 0,
  misses: 0,
  pending: 0,
});

function logProblem({ kind, message }: WarmupEvent): void {
  if (kind === "failed" || kind === "miss") console.error(`shaderkiln: ${message}`);
}

/** Compiles catalogs' pipelines on one device, with the asynchronous calls. */
export class Warmup {
  /** @internal */
  readonly compiler: Compiler;
  /** @internal By the address that C's events name. */
  readonly catalogs = new Map<number, Catalog>();
  readonly #runtime: Runtime;
  readonly #host: number;
  readonly #onEvent: (event: WarmupEvent) => void;
  readonly #states = new Map<string, number>();
  /** Those that C may still read, with their addresses. */
  readonly #packs = new Map<Pack, number>();
  #events: WarmupEvent[] = [];
  #address: number;
  #loss: string | undefined;

  /** @internal */
  constructor(runtime: Runtime, { device, states = {}, onEvent = logProblem }: WarmupOptions) {
    if (!(device as Partial<GPUDevice> | undefined)?.lost)
      throw new KilnError("argument", "a warm-up needs a GPUDevice as its `device`");
    const compiler = (this.compiler = new Compiler(runtime, device));
    this.#runtime = runtime;
    this.#onEvent = onEvent;
    this.#host = runtime.addHost({
      prepare: (state) => compiler.prepare(state),
      start: (handle) => compiler.start(handle),
      poll: (handle, message, capacity) => compiler.poll(handle, message, capacity),
      discard: (handle) => compiler.discard(handle),
      notify: (kind, identity, item, message) => {
        const catalog = this.catalogs.get(identity) as Catalog;
        this.#events.push({ kind: KINDS[kind], catalog, ...(item >= 0 && { item }), message });
      },
    });
    this.#address = runtime.c.warmupCreate(this.#host);
    try {
      runtime.check(this.#address);
      for (const [name, state] of Object.entries(states)) this.addState(name, state);
    } catch (error) {
      this.dispose();
      throw error;
    }
    void device.lost.then(Warmup.#onLoss(new WeakRef(this)));
  }

  /** The device outlives a warm-up that is disposed of, and must not keep it in memory. */
  static #onLoss(reference: WeakRef<Warmup>): (info: GPUDeviceLostInfo) => void {
    return ({ message, reason }) => {
      const warmup = reference.deref();
      if (warmup) warmup.#lose(`the device was lost: ${message || reason}`);
    };
  }

  /** Once this is true, catalogs resolve to nothing. Make a new warm-up on the next device. */
  get lost(): boolean {
    return this.#loss !== undefined;
  }

  /** Names a render state for items to refer to. It is read at each compile, so leave it as is. */
  addState(name: string, state: PipelineState): void {
    const runtime = this.#runtime;
    const warmup = alive(this.#address, "warm-up");
    if (this.#states.has(name))
      throw new KilnError("argument", `there is already a state '${name}'`);
    runtime.withTexts([name], ([text]) => runtime.check(runtime.c.warmupAddState(warmup, text)));
    this.#states.set(name, this.compiler.states.push(state) - 1);
  }

  /** A catalog is empty until it is begun. */
  createCatalog(): Catalog {
    const runtime = this.#runtime;
    const address = runtime.check(runtime.c.catalogCreate(alive(this.#address, "warm-up")));
    return new Catalog(runtime, this, address);
  }

  /** Call it once a frame, before drawing. It starts as many compiles as the browser is expected to
   * finish in `budgetMs`, at most one if one is dearer, and none for 0. It never waits for them. Then
   * it publishes each catalog whose items are all warm, and delivers events. */
  frame(budgetMs: number): WarmupReport {
    const runtime = this.#runtime;
    const warmup = alive(this.#address, "warm-up");
    if (!(budgetMs >= 0))
      throw new KilnError("argument", `a budget is 0 or more milliseconds, not ${budgetMs}`);
    if (this.lost) return NOTHING;
    runtime.check(runtime.c.warmupFrame(warmup, Math.ceil(budgetMs * 1000)));
    const from = runtime.results();
    const report = {
      usedMs: from.number() / 1000,
      warmed: from.number(),
      failed: from.number(),
      overruns: from.number(),
      published: from.number(),
      misses: from.number(),
      pending: from.number(),
    };
    if (!report.pending) this.compiler.forgetModules();
    this.deliver();
    return report;
  }

  /** Disposes of its catalogs too. Compiles that are under way finish unheard. */
  dispose(): void {
    for (const catalog of this.catalogs.values()) catalog.dispose();
    if (this.#address) this.#runtime.c.warmupDestroy(this.#address);
    this.#address = 0;
    this.#events = [];
    this.#runtime.hosts.delete(this.#host);
    this.compiler.forgetModules();
  }

  #lose(message: string): void {
    if (!this.#address) return;
    this.#loss = message;
    this.#runtime.check(this.#runtime.c.warmupDetach(this.#address));
    this.compiler.forgetModules();
    this.#events = [{ kind: "lost", message }];
    this.deliver();
  }

  /** @internal */
  needDevice(): void {
    if (this.#loss !== undefined) throw new KilnError("backend", this.#loss);
  }

  /** @internal */
  stateNumber(name: string, item: number): number {
    const number = this.#states.get(name);
    if (number !== undefined) return number;
    throw new KilnError("not-found", `item ${item}: there is no state '${name}'; see addState`);
  }

  /** @internal */
  usePack(pack: Pack, address: number): void {
    if (!this.#packs.has(pack)) pack.retain();
    this.#packs.set(pack, address);
  }

  /** @internal */
  releasePacks(): void {
    for (const [pack, address] of this.#packs) {
      if (this.#runtime.c.warmupUsesPack(this.#address, address)) continue;
      this.#packs.delete(pack);
      pack.release();
    }
  }

  /** @internal No event is about a generation that has ended. */
  forgetEvents(catalog: Catalog): void {
    this.#events = this.#events.filter((event) => event.catalog !== catalog);
  }

  /** @internal Events wait until C has returned. If a handler throws, the rest keep their turn. */
  deliver(): void {
    if (this.#events.length) this.releasePacks();
    for (let event; (event = this.#events.shift());) this.#onEvent(event);
  }
}
