// What the manual's JavaScript takes for granted: the reader's own variables.
declare const device: GPUDevice;
declare const pass: GPURenderPassEncoder;
declare const layout: GPUPipelineLayout;
declare const buffers: GPUVertexBufferLayout[];
declare const targets: GPUColorTargetState[];
declare const depthStencil: GPUDepthStencilState;
declare const fallback: GPURenderPipeline;
declare const camera: GPUBindGroup, stone: GPUBindGroup;
declare const vertices: GPUBuffer, indices: GPUBuffer;
declare const visible: Record<"pipeline" | "material" | "mesh" | "index" | "depth" | "layer", number>[];
