/* What draws refer to, and how each is spelt for glue/list.h. */
import { KilnError, signed, whole } from "./error.js";
import type { Hold } from "./handles.js";

export type BindGroup =
  GPUBindGroup | { readonly group: GPUBindGroup; readonly offsets: ArrayLike<number> };

/** Everything that is bound besides the pipeline and the geometry. What a material leaves out comes
 * from its layer's shared one, or else stays as it was. */
export interface Material {
  /** By slot: `{ 1: group }` or `[camera, group]`. */
  readonly groups?: Readonly<Record<number, BindGroup | null>>;
  readonly viewport?: readonly [
    x: number,
    y: number,
    width: number,
    height: number,
    minDepth: number,
    maxDepth: number,
  ];
  readonly scissor?: readonly [x: number, y: number, width: number, height: number];
  readonly blendConstant?: readonly [r: number, g: number, b: number, a: number];
  readonly stencilReference?: number;
}

export type BufferRange =
  GPUBuffer | { readonly buffer: GPUBuffer; readonly offset?: number; readonly size?: number };

/** The buffers that meshes lie in. */
export interface Geometry {
  /** By slot. If it reaches the list's `instanceSlot`, it has null there. */
  readonly vertexBuffers?: readonly (BufferRange | null)[];
  /** Give both of these, or neither to draw without indices. */
  readonly indexBuffer?: BufferRange;
  readonly indexFormat?: GPUIndexFormat;
}

export interface Mesh {
  /** Set it first. */
  readonly geometry: number;
  /** Indices, or vertices if the geometry has no indices. */
  readonly count: number;
  readonly first?: number;
  readonly baseVertex?: number;
}

/** @internal By `kiln_index_format`. */
export const INDEX_FORMATS = [undefined, "uint16", "uint32"] as const;

/** Each one's `kiln_dynamic_kind`, count of values, and whether they are whole numbers. */
const DYNAMIC = [
  ["viewport", 0, 6, false],
  ["scissor", 1, 4, true],
  ["blendConstant", 2, 4, false],
  ["stencilReference", 5, 1, true],
] as const;

function counted(items: readonly (number | number[])[]): number[] {
  return [items.length, ...items.flat()];
}

function spellGroup(slot: string, binding: BindGroup | undefined, hold: Hold): number[] {
  const { group = binding, offsets = [] } = (binding ?? {}) as Partial<
    Exclude<BindGroup, GPUBindGroup>
  >;
  return [
    whole(Number(slot), `the slot '${slot}'`, 0, 0xffff),
    hold(group, `the group at slot ${slot}`),
    ...counted(Array.from(offsets, (offset) => whole(offset, "a dynamic offset"))),
  ];
}

/** @internal */
export function spellMaterial(material: Material, hold: Hold): number[] {
  const groups = Object.entries(material.groups ?? {}).flatMap(([slot, binding]) =>
    binding === null ? [] : [spellGroup(slot, binding, hold)],
  );
  const dynamic = DYNAMIC.flatMap(([name, kind, count, integral]) => {
    if (material[name] === undefined) return [];
    const values = [material[name]].flat();
    if (values.length !== count || !values.every(Number.isFinite))
      throw new KilnError("argument", `${name} takes ${count} numbers, not [${values.join(", ")}]`);
    if (integral)
      for (const value of values) whole(value, name, 0, count > 1 ? 2 ** 31 - 1 : 2 ** 32 - 1);
    return [[kind, ...counted(values)]];
  });
  return [...counted(groups), ...counted(dynamic)];
}

function spellRange(range: BufferRange | null | undefined, what: string, hold: Hold): number[] {
  if (range === null) return [0, 0, 0];
  const parts: { buffer: unknown; offset?: number; size?: number } =
    range && typeof range === "object" && "buffer" in range ? range : { buffer: range };
  return [
    hold(parts.buffer, what),
    whole(parts.offset ?? 0, `the offset of ${what}`),
    parts.size === undefined ? 0 : whole(parts.size, `the size of ${what}`, 1),
  ];
}

/** @internal */
export function spellGeometry(geometry: Geometry, instanceSlot: number, hold: Hold): number[] {
  const { vertexBuffers = [], indexBuffer, indexFormat } = geometry;
  const format = INDEX_FORMATS.indexOf(indexFormat);
  if (vertexBuffers[instanceSlot])
    throw new KilnError("argument", `vertex slot ${instanceSlot} is the list's instanceSlot`);
  if (format < 0 || !format !== !indexBuffer)
    throw new KilnError(
      "argument",
      "an indexBuffer and an indexFormat, uint16 or uint32, go together",
    );
  return [
    ...counted(
      Array.from(vertexBuffers, (range, i) => spellRange(range, `vertex buffer ${i}`, hold)),
    ),
    format,
    ...spellRange(indexBuffer ?? null, "the index buffer", hold),
  ];
}

/** @internal */
export function spellMesh({ geometry, first = 0, count, baseVertex = 0 }: Mesh): number[] {
  return [
    whole(geometry, "a mesh's geometry"),
    whole(first, "a mesh's first"),
    whole(count, "a mesh's count"),
    signed(baseVertex, "a mesh's baseVertex"),
  ];
}
