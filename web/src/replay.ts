/* Makes the WebGPU calls that glue/commands.c wrote down. */
import { KilnError } from "./error.js";
import type { Runtime } from "./runtime.js";
import { INDEX_FORMATS } from "./tables.js";

export type Encoder = GPURenderPassEncoder | GPURenderBundleEncoder;

/** `web_opcode`. */
const enum Op {
  DrawIndexed,
  Draw,
  Pipeline,
  Group,
  GroupWithOffsets,
  VertexBuffer,
  IndexBuffer,
  Viewport,
  Scissor,
  BlendConstant,
  StencilReference,
}

/** Returns the word after the command. */
function setDynamic({ words: w, floats: f }: Runtime, encoder: Encoder, at: number): number {
  if (!("setViewport" in encoder))
    throw new KilnError(
      "unsupported",
      "a bundle cannot set a viewport, scissor, blend constant or stencil reference",
    );
  switch (w[at] as Op) {
    case Op.Viewport:
      encoder.setViewport(f[at + 1], f[at + 2], f[at + 3], f[at + 4], f[at + 5], f[at + 6]);
      return at + 7;
    case Op.Scissor:
      encoder.setScissorRect(w[at + 1], w[at + 2], w[at + 3], w[at + 4]);
      return at + 5;
    case Op.BlendConstant:
      encoder.setBlendConstant([f[at + 1], f[at + 2], f[at + 3], f[at + 4]]);
      return at + 5;
    default:
      encoder.setStencilReference(w[at + 1]);
      return at + 2;
  }
}

/** @internal Replays the words from `at` to `end`, whose handles date from the time `built`. */
export function replay(
  runtime: Runtime,
  encoder: Encoder,
  at: number,
  end: number,
  built: number,
): void {
  const { words: w, handles } = runtime;
  while (at < end) {
    switch (w[at] as Op) {
      case Op.DrawIndexed:
        encoder.drawIndexed(w[at + 1], w[at + 2], w[at + 3], w[at + 4] | 0, w[at + 5]);
        at += 6;
        break;
      case Op.Draw:
        encoder.draw(w[at + 1], w[at + 2], w[at + 3], w[at + 4]);
        at += 5;
        break;
      case Op.Pipeline:
        encoder.setPipeline(handles.get(w[at + 1], built) as GPURenderPipeline);
        at += 2;
        break;
      case Op.Group:
        encoder.setBindGroup(w[at + 1], handles.get(w[at + 2], built) as GPUBindGroup);
        at += 3;
        break;
      case Op.GroupWithOffsets: {
        const group = handles.get(w[at + 2], built) as GPUBindGroup;
        encoder.setBindGroup(w[at + 1], group, w, at + 4, w[at + 3]);
        at += 4 + w[at + 3];
        break;
      }
      case Op.VertexBuffer: {
        const buffer = handles.get(w[at + 2], built) as GPUBuffer | null;
        if (w[at + 4]) encoder.setVertexBuffer(w[at + 1], buffer, w[at + 3], w[at + 4]);
        else encoder.setVertexBuffer(w[at + 1], buffer, w[at + 3]);
        at += 5;
        break;
      }
      case Op.IndexBuffer: {
        const buffer = handles.get(w[at + 2], built) as GPUBuffer;
        const format = INDEX_FORMATS[w[at + 1]] as GPUIndexFormat;
        if (w[at + 4]) encoder.setIndexBuffer(buffer, format, w[at + 3], w[at + 4]);
        else encoder.setIndexBuffer(buffer, format, w[at + 3]);
        at += 5;
        break;
      }
      default:
        at = setDynamic(runtime, encoder, at);
    }
  }
}
