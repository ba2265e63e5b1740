/* The WebGPU back end. It translates and reports; what starts when is decided in C. */
import { readProgram, type Program, type StageName } from "./program.js";
import type { Runtime } from "./runtime.js";

type Settings<T> = Omit<T, "module" | "entryPoint">;

/** A pipeline's descriptor, less the modules and entry points that the pack provides. A shader with
 * a compute stage reads `layout` and `compute`. Any other reads the rest, and without `fragment` it
 * draws depth alone. */
export interface PipelineState extends Omit<GPURenderPipelineDescriptor, "vertex" | "fragment"> {
  vertex?: Settings<GPUVertexState>;
  fragment?: Settings<GPUFragmentState>;
  compute?: Settings<GPUProgrammableStage>;
}

export type Pipeline = GPURenderPipeline | GPUComputePipeline;

interface Module {
  readonly module: GPUShaderModule;
  readonly error: Promise<GPUError | null>;
}

interface Job {
  readonly program: Program;
  readonly state: PipelineState;
  /** The microseconds that it took, or why it failed. */
  outcome?: number | string;
}

/** As in glue/warmup.h. */
const PENDING = -1;
const FAILED = -2;

/** @internal */
export class Compiler {
  readonly states: PipelineState[] = [];
  readonly #runtime: Runtime;
  readonly #device: GPUDevice;
  /** By handle, until C has the outcome. */
  readonly #jobs = new Map<number, Job>();
  readonly #running = new Set<Promise<void>>();
  /** By code. */
  readonly #modules = new Map<string, Module>();
  #lastFinish = 0;

  constructor(runtime: Runtime, device: GPUDevice) {
    this.#runtime = runtime;
    this.#device = device;
  }

  prepare(state: number): number {
    const handle = this.#runtime.handles.reserve();
    const program = readProgram(this.#runtime.results());
    this.#jobs.set(handle, { program, state: this.states[state] });
    return handle;
  }

  start(handle: number): void {
    const running = this.#run(handle).then(() => void this.#running.delete(running));
    this.#running.add(running);
  }

  poll(handle: number, message: number, capacity: number): number {
    const outcome = this.#jobs.get(handle)?.outcome;
    if (outcome === undefined) return PENDING;
    this.#jobs.delete(handle);
    if (typeof outcome === "number") return outcome;
    this.#runtime.writeText(outcome, message, capacity);
    return FAILED;
  }

  discard(handle: number): void {
    this.#jobs.delete(handle);
    this.#runtime.handles.release(handle);
  }

  /** Resolves when all that has been started has finished. */
  async idle(): Promise<void> {
    await Promise.all(this.#running);
  }

  /** Pipelines do not need their modules, which are kept only while more may share them. */
  forgetModules(): void {
    this.#modules.clear();
  }

  async #run(handle: number): Promise<void> {
    const job = this.#jobs.get(handle) as Job;
    const used: Module[] = [];
    const started = performance.now();
    try {
      const pipeline = await this.#create(job, used);
      // The handle of a job that was discarded may be another's by now.
      if (this.#jobs.get(handle) === job) this.#runtime.handles.assign(handle, pipeline);
      // Time spent waiting behind an earlier pipeline is that one's cost, not this one's.
      const milliseconds = performance.now() - Math.max(started, this.#lastFinish);
      job.outcome = Math.min(Math.round(milliseconds * 1000), 0x7fffffff);
    } catch (thrown) {
      // For a bad module, the pipeline's own error says only that the module is invalid.
      const errors = await Promise.all(used.map((module) => module.error));
      const cause = errors.find((error) => error !== null) ?? thrown;
      job.outcome = (cause as Partial<Error> | null)?.message?.trim() ?? String(cause);
    }
    this.#lastFinish = performance.now();
  }

  #create({ program, state }: Job, used: Module[]): Promise<Pipeline> {
    const stage = (name: StageName) => {
      const source = program[name];
      if (!source) throw new Error(`the shader has no ${name} stage`);
      const module = this.#module(source.code);
      used.push(module);
      return { module: module.module, entryPoint: source.entryPoint };
    };
    const { vertex, fragment, compute, ...rest } = state;
    if (program.compute)
      return this.#device.createComputePipelineAsync({
        ...rest,
        compute: { ...compute, ...stage("compute") },
      });
    return this.#device.createRenderPipelineAsync({
      ...rest,
      vertex: { ...vertex, ...stage("vertex") },
      ...(fragment && { fragment: { ...fragment, ...stage("fragment") } }),
    });
  }

  /** The asynchronous calls report by their promises, but a module's error would reach the host's
   * scope. No other code can run between this push and pop. */
  #module(code: string): Module {
    let made = this.#modules.get(code);
    if (made) return made;
    this.#device.pushErrorScope("validation");
    const module = this.#device.createShaderModule({ code });
    made = { module, error: this.#device.popErrorScope().catch(() => null) };
    this.#modules.set(code, made);
    return made;
  }
}
