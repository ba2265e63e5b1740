import { KilnError } from "./error.js";

/** Numbers that stand for JavaScript objects in C. An object has one number, so that the state
 * cache can compare them, and 0 is null. */
export class Handles {
  /** Ticks whenever a handle is freed. */
  now = 0;
  readonly #objects: (object | null)[] = [null];
  readonly #references = [0];
  readonly #freedAt = [0];
  readonly #free: number[] = [];
  readonly #byObject = new Map<object, number>();

  /** A handle whose object comes later, by `assign`. */
  reserve(): number {
    const handle = this.#free.pop() ?? this.#objects.length;
    this.#objects[handle] = null;
    this.#references[handle] = 1;
    this.#freedAt[handle] ??= 0;
    return handle;
  }

  assign(handle: number, object: object | null): void {
    const before = this.#objects[handle];
    if (before) this.#byObject.delete(before);
    if (object) this.#byObject.set(object, handle);
    this.#objects[handle] = object;
  }

  acquire(object: object): number {
    let handle = this.#byObject.get(object);
    if (handle === undefined) this.assign((handle = this.reserve()), object);
    else this.#references[handle]++;
    return handle;
  }

  release(handle: number): void {
    if (--this.#references[handle]) return;
    this.assign(handle, null);
    this.#freedAt[handle] = ++this.now;
    this.#free.push(handle);
  }

  /** The object that `handle` stood for at the time `then`. */
  get(handle: number, then: number): object | null {
    if (this.#freedAt[handle] <= then) return this.#objects[handle];
    throw new KilnError(
      "stale",
      "a pipeline, bind group or buffer has been replaced since the list was built; build it again",
    );
  }
}

/** Turns an object into a handle. `what` names it in an error. */
export type Hold = (object: unknown, what: string) => number;

/** Keeps the handles that each of several descriptions names, for as long as C has it. */
export class Holdings {
  readonly #handles: Handles;
  readonly #held = new Map<number, number[]>();

  constructor(handles: Handles) {
    this.#handles = handles;
  }

  /** Runs `describe`, which turns objects into handles with `hold`. Those replace the handles of
   * `id`, unless it throws. */
  replace(id: number, describe: (hold: Hold) => void): void {
    const fresh: number[] = [];
    let unwanted = fresh;
    try {
      describe((object, what) => {
        if (typeof object !== "object" || !object)
          throw new KilnError("argument", `${what} must be a WebGPU object, not ${String(object)}`);
        return (fresh[fresh.length] = this.#handles.acquire(object));
      });
      unwanted = this.#held.get(id) ?? [];
      if (fresh.length) this.#held.set(id, fresh);
      else this.#held.delete(id);
    } finally {
      for (const handle of unwanted) this.#handles.release(handle);
    }
  }

  clear(): void {
    for (const held of this.#held.values())
      for (const handle of held) this.#handles.release(handle);
    this.#held.clear();
  }
}
