import { Catalog } from "./catalog.js";
import { Draws, refuseDepth, type DrawColumns } from "./draws.js";
import { alive, KilnError, whole } from "./error.js";
import { Holdings } from "./handles.js";
import { replay, type Encoder } from "./replay.js";
import type { Results, Runtime } from "./runtime.js";
import { spellGeometry, spellMaterial, spellMesh } from "./tables.js";
import type { Geometry, Material, Mesh } from "./tables.js";

/** In the order of `kiln_order`. */
const ORDERS = ["state", "back-to-front", "front-to-back", "submission", "key"] as const;

/** How a layer's draws are ordered. `state` is for opaque ones: by pipeline, material, geometry and
 * mesh, then near to far. Draws that tie stay in order of submission, retained ones first. */
export type Order = (typeof ORDERS)[number];

export interface DrawListOptions {
  readonly device: GPUDevice;
  /** The vertex slot at which the list binds each instance's `object`, as one `uint32`. */
  readonly instanceSlot: number;
  /** Default: one layer, in `state` order. */
  readonly layers?: readonly Order[];
}

/** An item that is looked up at each build, so draws use its fallback until it is ready. */
export interface CatalogItem {
  readonly catalog: Catalog;
  readonly item: number;
}

/** One instance of a mesh, as the calls that take a draw list its parts. */
export type Draw = Parameters<DrawList["add"]>;

export interface DrawStats {
  readonly draws: number;
  /** Draws that were left out because their catalog had no pipeline for them yet. */
  readonly dropped: number;
  /** Draw calls, after instancing. */
  readonly calls: number;
  /** Pipelines, groups, buffers and dynamic state that were set. */
  readonly sets: number;
  /** Those saved over setting everything for each draw. */
  readonly skippedSets: number;
  /** Why a draw could not join the call before it. */
  readonly breaks: Readonly<
    Record<"pipeline" | "material" | "mirrored" | "geometry" | "mesh", number>
  >;
}

/** A frame's commands, in C's memory. */
interface Built {
  /** The word at which each layer starts, and then the one after the last. */
  readonly bounds: readonly number[];
  readonly time: number;
}

function readStats(from: Results): DrawStats {
  return {
    draws: from.number(),
    dropped: from.number(),
    calls: from.number(),
    sets: from.number(),
    skippedSets: from.number(),
    breaks: {
      pipeline: from.number(),
      material: from.number(),
      mirrored: from.number(),
      geometry: from.number(),
      mesh: from.number(),
    },
  };
}

function orderNumber(order: Order): number {
  if (ORDERS.includes(order)) return ORDERS.indexOf(order);
  throw new KilnError("argument", `'${order}' is not one of the orders: ${ORDERS.join(", ")}`);
}

/** Takes draws in any order, and sorts, instances and filters them.
 *
 * You choose the ids of pipelines, materials, geometries and meshes; keep them dense. Setting an id
 * again replaces it for all draws, and null removes it. */
export class DrawList {
  readonly #runtime: Runtime;
  readonly #device: GPUDevice;
  readonly #instanceSlot: number;
  readonly #layerCount: number;
  readonly #immediate: Draws;
  /** Holds a retained draw on its way to C. */
  readonly #single: Draws;
  readonly #held: Readonly<Record<"pipelines" | "materials" | "shared" | "geometries", Holdings>>;
  /** By pipeline id. */
  readonly #catalogs = new Map<number, Catalog>();
  readonly #watched = new Set<Catalog>();
  readonly #instanceHandle: number;
  #instances: GPUBuffer | undefined;
  #built: Built | undefined;
  #address: number;

  /** @internal */
  constructor(runtime: Runtime, { device, instanceSlot, layers = ["state"] }: DrawListOptions) {
    if (!(device as Partial<GPUDevice> | undefined)?.queue)
      throw new KilnError("argument", "a draw list needs a GPUDevice as its `device`");
    const { handles } = runtime;
    const slots = Math.min(device.limits.maxVertexBuffers, 16);
    this.#runtime = runtime;
    this.#device = device;
    this.#instanceSlot = whole(instanceSlot, "instanceSlot", 0, slots - 1);
    this.#layerCount = whole(layers.length, "the number of layers", 1, 256);
    this.#immediate = new Draws(runtime);
    this.#single = new Draws(runtime);
    this.#held = {
      pipelines: new Holdings(handles),
      materials: new Holdings(handles),
      shared: new Holdings(handles),
      geometries: new Holdings(handles),
    };
    runtime.offer(layers.map(orderNumber));
    this.#instanceHandle = handles.reserve();
    this.#address = runtime.c.listCreate(layers.length, this.#instanceHandle, instanceSlot);
    if (this.#address) return;
    handles.release(this.#instanceHandle);
    throw runtime.error();
  }

  get #list(): number {
    return alive(this.#address, "draw list");
  }

  // ---- What draws refer to ----

  setPipeline(id: number, pipeline: GPURenderPipeline | CatalogItem | null): void {
    const runtime = this.#runtime;
    const { catalog, item = NaN } = (pipeline ?? {}) as Partial<CatalogItem>;
    const listed = catalog instanceof Catalog;
    this.#held.pipelines.replace(whole(id, "a pipeline's id"), (hold) => {
      const own = () => (pipeline === null ? 0 : hold(pipeline, `pipeline ${id}`));
      const table = listed ? catalog.addressIn(runtime) : 0;
      const value = listed ? whole(item, `the item of pipeline ${id}`) : own();
      runtime.check(runtime.c.listSetPipeline(this.#list, id, table, value));
    });
    this.#catalogs.delete(id);
    if (!listed) return;
    this.#catalogs.set(id, catalog);
    this.#watched.add(catalog);
    catalog.dependants.add(this.#forgetCatalog);
  }

  readonly #forgetCatalog = (gone: Catalog): void => {
    for (const [id, catalog] of this.#catalogs) if (catalog === gone) this.setPipeline(id, null);
    this.#watched.delete(gone);
    gone.dependants.delete(this.#forgetCatalog);
  };

  setMaterial(id: number, material: Material | null): void {
    this.#setBindings(
      this.#held.materials,
      "listSetMaterial",
      whole(id, "a material's id"),
      material,
    );
  }

  /** What every draw of a layer sees unless its material says otherwise, such as the camera. */
  setShared(layer: number, material: Material | null): void {
    this.#setBindings(this.#held.shared, "listSetShared", whole(layer, "a layer"), material);
  }

  #setBindings(
    held: Holdings,
    call: "listSetMaterial" | "listSetShared",
    id: number,
    material: Material | null,
  ): void {
    const runtime = this.#runtime;
    held.replace(id, (hold) => {
      if (material) runtime.offer(spellMaterial(material, hold));
      runtime.check(runtime.c[call](this.#list, id, Boolean(material)));
    });
  }

  setGeometry(id: number, geometry: Geometry | null): void {
    const runtime = this.#runtime;
    this.#held.geometries.replace(whole(id, "a geometry's id"), (hold) => {
      if (geometry) runtime.offer(spellGeometry(geometry, this.#instanceSlot, hold));
      runtime.check(runtime.c.listSetGeometry(this.#list, id, Boolean(geometry)));
    });
  }

  setMesh(id: number, mesh: Mesh | null): void {
    const runtime = this.#runtime;
    if (mesh) runtime.offer(spellMesh(mesh));
    runtime.check(runtime.c.listSetMesh(this.#list, whole(id, "a mesh's id"), Boolean(mesh)));
  }

  // ---- Draws ----

  /** Adds a draw to the next build alone, without a call into WebAssembly.
   * @param object Yours. The vertex shader gets it at `instanceSlot`.
   * @param depth Grows away from the eye, and is compared as a 32-bit float.
   * @param mirrored Keeps it apart from draws that are not. Its pipeline decides the winding.
   * @param key Read only in a `key` layer; up to 2^53 - 1. */
  add(
    pipeline: number,
    material: number,
    mesh: number,
    object: number,
    depth: number,
    layer = 0,
    mirrored = false,
    key = 0,
  ): void {
    this.#immediate.push(pipeline, material, mesh, object, depth, layer, mirrored, key);
  }

  /** The same as `add` for each of the first `count` indices, and faster. */
  addAll(columns: DrawColumns, count = columns.pipeline.length): void {
    this.#immediate.pushAll(columns, count);
  }

  /** Adds a draw to every build until it is removed, and returns its id. Only retained draws that
   * change are sorted again. */
  retain(...draw: Draw): number {
    return this.#runtime.check(this.#runtime.c.listRetain(this.#list, this.#stage(...draw)));
  }

  update(id: number, ...draw: Draw): void {
    this.#runtime.check(this.#runtime.c.listUpdate(this.#list, id, this.#stage(...draw)));
  }

  /** Updates the depth alone, as after the camera moves. */
  move(id: number, depth: number): void {
    if (typeof depth !== "number") refuseDepth(depth);
    this.#runtime.check(this.#runtime.c.listMove(this.#list, id, depth));
  }

  remove(id: number): void {
    this.#runtime.check(this.#runtime.c.listRemove(this.#list, id));
  }

  #stage(...[pipeline, material, mesh, object, depth, layer, mirrored, key]: Draw): number {
    const single = this.#single;
    single.clear();
    single.push(pipeline, material, mesh, object, depth, layer ?? 0, mirrored ?? false, key ?? 0);
    return single.address;
  }

  // ---- Frames ----

  /** The frame's one call into WebAssembly: sorts and batches every layer, and uploads the
   * instances' objects. Submit what the last build encoded first, since this overwrites those. It
   * uses up the draws from `add`, even if it fails, as for an id that is not set. */
  build(): DrawStats {
    const runtime = this.#runtime;
    const { address, count } = this.#immediate;
    this.#immediate.clear();
    this.#built = undefined;
    runtime.check(runtime.c.listBuild(this.#list, address, count));
    const from = runtime.results();
    const ends = from.list(() => from.number(), this.#layerCount);
    const start = from.number() >> 2;
    this.#upload(from.number(), 4 * from.number());
    const bounds = [start, ...ends.map((end) => (start + end) | 0)];
    this.#built = { bounds, time: runtime.handles.now };
    return readStats(from);
  }

  /** Draws the last build into a pass or bundle: every layer, or `layerCount` from `firstLayer`. It
   * assumes nothing of what is bound, and may be called any number of times. */
  encode(encoder: Encoder, firstLayer?: number, layerCount = 1): void {
    const built = this.#built;
    alive(this.#address, "draw list");
    if (!built) throw new KilnError("stale", "there is nothing to encode; call build first");
    const all = this.#layerCount;
    const first = firstLayer === undefined ? 0 : whole(firstLayer, "firstLayer", 0, all - 1);
    const count = firstLayer === undefined ? all : whole(layerCount, "layerCount", 0, all - first);
    replay(this.#runtime, encoder, built.bounds[first], built.bounds[first + count], built.time);
  }

  #upload(address: number, size: number): void {
    if (!size) return;
    if (!this.#instances || this.#instances.size < size) {
      this.#instances?.destroy();
      this.#instances = this.#device.createBuffer({
        label: "shaderkiln instances",
        size: Math.max(size, Math.min(2 * size, this.#device.limits.maxBufferSize)),
        usage: GPUBufferUsage.VERTEX | GPUBufferUsage.COPY_DST,
      });
      this.#runtime.handles.assign(this.#instanceHandle, this.#instances);
    }
    this.#device.queue.writeBuffer(this.#instances, 0, this.#runtime.bytes, address, size);
  }

  /** Submit what it encoded first. */
  dispose(): void {
    if (!this.#address) return;
    for (const catalog of this.#watched) this.#forgetCatalog(catalog);
    this.#runtime.c.listDestroy(this.#address);
    this.#address = 0;
    this.#immediate.dispose();
    this.#single.dispose();
    for (const held of Object.values(this.#held)) held.clear();
    this.#runtime.handles.release(this.#instanceHandle);
    this.#instances?.destroy();
  }
}
