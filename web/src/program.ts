/* A variant's code and reflection, read as glue/pack.h gives them. */
import type { Results } from "./runtime.js";

/** A member of a block. A struct is followed by its own members, named like `fog.color`. */
export interface Member {
  readonly name: string;
  /** As the shader's language spells it, without the array. */
  readonly type: string;
  readonly offset: number;
  /** In bytes; 0 for an array sized at run time. */
  readonly size: number;
  /** The array's length: 1 if it is no array, 0 if it is sized at run time. */
  readonly count: number;
  readonly arrayStride: number;
  readonly matrixStride: number;
  readonly rowMajor: boolean;
}

export interface Variable {
  /** Of a GLSL block: the block's name, not the instance's. */
  readonly name: string;
  readonly type: string;
  /** Such as `input`, `output`, `uniform_buffer`, `storage_buffer`, `texture` or `sampler`. */
  readonly kind: string;
  readonly group: number;
  /** The binding, location or constant id; -1 if it has none. */
  readonly slot: number;
  readonly component: number;
  /** Descriptors of a resource, or locations of an input or output. */
  readonly count: number;
  /** Of a block or constant, in bytes. */
  readonly size: number;
  readonly readOnly: boolean;
  readonly members: readonly Member[];
}

export interface Stage {
  /** WGSL or GLSL ES, ready for the browser. */
  readonly code: string;
  readonly entryPoint: string;
  readonly workgroupSize: readonly number[];
  readonly variables: readonly Variable[];
}

export type StageName = "vertex" | "fragment" | "compute";

/** The stages of one variant. */
export type Program = Readonly<Partial<Record<StageName, Stage>>>;

function readMember(from: Results): Member {
  return {
    name: from.text(),
    type: from.text(),
    offset: from.number(),
    size: from.number(),
    count: from.number(),
    arrayStride: from.number(),
    matrixStride: from.number(),
    rowMajor: from.number() !== 0,
  };
}

function readVariable(from: Results): Variable {
  return {
    name: from.text(),
    type: from.text(),
    kind: from.text(),
    group: from.number(),
    slot: from.number(),
    component: from.number(),
    count: from.number(),
    size: from.number(),
    readOnly: from.number() !== 0,
    members: from.list(() => readMember(from)),
  };
}

function readStage(from: Results): Stage {
  return {
    code: from.text(),
    entryPoint: from.text(),
    workgroupSize: from.list(() => from.number(), 3),
    variables: from.list(() => readVariable(from)),
  };
}

/** @internal */
export function readProgram(from: Results): Program {
  return Object.fromEntries(from.list(() => [from.text(), readStage(from)] as const));
}
