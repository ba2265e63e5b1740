/** In the order of `kiln_code`, from 1. */
const CODES = [
  "argument",
  "memory",
  "limit",
  "not-found",
  "unreachable",
  "absent",
  "damaged",
  "unsupported",
  "stale",
  "io",
  "manifest",
  "compile",
  "backend",
  "cancelled",
] as const;

export type ErrorCode = (typeof CODES)[number];

/** What every call throws when it fails. Unless the call says otherwise, nothing has changed. */
export class KilnError extends Error {
  override readonly name = "KilnError";

  constructor(
    readonly code: ErrorCode,
    message: string,
  ) {
    super(message);
  }
}

/** @internal */
export function errorFromC(code: number, message: string): KilnError {
  const reworded = message.replace(
    /kiln_draw_list_set_(\w)/,
    (_, initial: string) => `set${initial.toUpperCase()}`,
  );
  return new KilnError(CODES[code - 1], reworded);
}

/** @internal WebAssembly would silently wrap or round anything else. */
export function whole(value: number, what: string, least = 0, most = 0xffffffff): number {
  if (Number.isInteger(value) && value >= least && value <= most) return value;
  throw new KilnError(
    "argument",
    `${what} must be a whole number from ${least} to ${most}, not ${value}`,
  );
}

/** @internal */
export function signed(value: number, what: string): number {
  return whole(value, what, -0x80000000, 0x7fffffff);
}

/** @internal Passes on the address of an object that has not been disposed of. */
export function alive(address: number, what: string): number {
  if (address) return address;
  throw new KilnError("stale", `the ${what} has been disposed of`);
}
