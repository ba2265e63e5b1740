import type { Pipeline } from "./compiler.js";
import { alive, KilnError, signed, whole } from "./error.js";
import { Holdings } from "./handles.js";
import { spell, type Pack, type Variant } from "./pack.js";
import type { Runtime } from "./runtime.js";
import type { Warmup } from "./warmup.js";

export interface Item extends Variant {
  /** The name of one of the warm-up's states. */
  readonly state: string;
  /** Drawn with until the catalog is ready. Without one, the item's draws are skipped. */
  readonly fallback?: Pipeline | undefined;
  /** How it compares with other items, until it has been measured. Default 1. */
  readonly cost?: number;
}

export interface CatalogContents {
  readonly pack: Pack;
  /** Draws name them by index. */
  readonly items: readonly Item[];
  /** Higher goes first. Default 0. */
  readonly priority?: number;
}

/** In items. */
export interface Progress {
  readonly total: number;
  readonly warmed: number;
  readonly failed: number;
  /** Warmed, by cost: 0 to 1. */
  readonly fraction: number;
  /** Published: all warmed and none failed. */
  readonly ready: boolean;
}

/** How long `wait` may hold the thread at a time. */
const WAIT_SLICE_US = 2000;

/** Pipelines that go live together. */
export class Catalog {
  /** @internal Told just before the catalog goes. */
  readonly dependants = new Set<(catalog: Catalog) => void>();
  readonly #runtime: Runtime;
  readonly #warmup: Warmup;
  readonly #fallbacks: Holdings;
  #address: number;
  /** Stands for the items that were last begun, unless they were cancelled. */
  #generation: symbol | undefined;

  /** @internal */
  constructor(runtime: Runtime, warmup: Warmup, address: number) {
    this.#runtime = runtime;
    this.#warmup = warmup;
    this.#address = address;
    this.#fallbacks = new Holdings(runtime.handles);
    warmup.catalogs.set(runtime.c.catalogIdentity(address), this);
  }

  /** Queues items to warm, in place of any that were begun before. If the catalog is live, its old
   * items keep serving until all the new ones are warm; otherwise it resolves to the new fallbacks
   * at once. Items with the same code and state compile once, across catalogs and packs. */
  begin({ pack, items, priority = 0 }: CatalogContents): void {
    const runtime = this.#runtime;
    const catalog = this.addressIn(runtime);
    const packAddress = pack.addressIn(runtime);
    this.#warmup.needDevice();
    signed(priority, "a priority");
    this.#fallbacks.replace(0, (hold) => {
      const numbers = items.flatMap(({ state, cost = 1, fallback }, index) => [
        this.#warmup.stateNumber(state, index),
        whole(cost, `item ${index}: the cost`, 1, 0x7fffffff),
        fallback ? hold(fallback, `item ${index}: the fallback`) : 0,
      ]);
      runtime.withTexts(items.flatMap(spell), ([names]) => {
        runtime.offer(numbers);
        runtime.check(runtime.c.catalogBegin(catalog, packAddress, names, items.length, priority));
      });
    });
    this.#warmup.usePack(pack, packAddress);
    this.#replaceGeneration(Symbol());
  }

  /** Of the items that were last begun; all zero if there are none. */
  get progress(): Progress {
    this.#runtime.c.catalogProgress(this.addressIn(this.#runtime));
    const from = this.#runtime.results();
    return {
      total: from.number(),
      warmed: from.number(),
      failed: from.number(),
      fraction: from.number(),
      ready: from.number() !== 0,
    };
  }

  /** What to draw an item with in this frame: its pipeline, its fallback, or nothing. An index that
   * is out of range is a miss, which is reported and never compiled. */
  resolve(item: number): Pipeline | undefined {
    const { c, handles } = this.#runtime;
    const handle = c.catalogResolve(this.addressIn(this.#runtime), whole(item, "an item"));
    return (handles.get(handle, handles.now) ?? undefined) as Pipeline | undefined;
  }

  /** Warms this catalog ahead of all others, with no budget and no need of frames, and publishes
   * it. Rejects with the first failed item's error once the rest are warm, or if the catalog is
   * begun again, cancelled or disposed of, or the device is lost. */
  async wait(): Promise<void> {
    const runtime = this.#runtime;
    const generation = this.#generation;
    for (;;) {
      const catalog = this.#begun();
      if (generation !== this.#generation)
        throw new KilnError("stale", "the catalog was begun again during the wait");
      const error = runtime.c.catalogWait(catalog, WAIT_SLICE_US) ? undefined : runtime.error();
      this.#warmup.deliver();
      if (!error) return;
      if (error.code !== "limit") throw error;
      await this.#warmup.compiler.idle();
    }
  }

  /** Queues a failed item again. Nothing else ever does. */
  retry(item: number): void {
    this.#runtime.check(this.#runtime.c.catalogRetry(this.#begun(), whole(item, "an item")));
  }

  /** Raises the priority, unless it is already as high. */
  raise(priority: number): void {
    const { c } = this.#runtime;
    this.#runtime.check(c.catalogRaise(this.#begun(), signed(priority, "a priority")));
  }

  /** Drops items that are not yet ready. Live ones from before keep serving. */
  cancel(): void {
    this.#runtime.check(this.#runtime.c.catalogCancel(this.#begun()));
    this.#fallbacks.clear();
    this.#replaceGeneration(undefined);
  }

  /** Draw lists lose the pipelines that they had from it. */
  dispose(): void {
    if (!this.#address) return;
    const { c } = this.#runtime;
    for (const tell of this.dependants) tell(this);
    this.#warmup.catalogs.delete(c.catalogIdentity(this.#address));
    c.catalogDestroy(this.#address);
    this.#address = 0;
    this.#fallbacks.clear();
    this.#replaceGeneration(undefined);
  }

  /** @internal */
  addressIn(runtime: Runtime): number {
    if (runtime !== this.#runtime) throw new KilnError("argument", "the catalog is another Kiln's");
    return alive(this.#address, "catalog");
  }

  #begun(): number {
    const catalog = this.addressIn(this.#runtime);
    this.#warmup.needDevice();
    if (this.#generation) return catalog;
    throw new KilnError("stale", "the catalog was cancelled, or never begun");
  }

  #replaceGeneration(generation: symbol | undefined): void {
    this.#generation = generation;
    this.#warmup.forgetEvents(this);
    this.#warmup.releasePacks();
  }
}
