// What the command line builds, before the browser's own compilers.
import { pageTest } from "./harness.js";

pageTest("all 32 WGSL variants of the worked example compile", async (t) => {
  const pack = await t.open("wgsl");
  const variants = await t.variantsOf("wgsl");
  t.equal(variants.length, 32);
  for (const variant of variants) {
    const module = t.device.createShaderModule({ code: pack.program(variant).fragment.code });
    const { messages } = await module.getCompilationInfo();
    t.equal(
      messages.map(({ message }) => message),
      [],
      variant.features,
    );
  }

  const attributes = ["float32x3", "float32x3", "float32x2", "float32x4"].map(
    (format, shaderLocation) => ({ format, shaderLocation, offset: 16 * shaderLocation }),
  );
  const lit = {
    layout: "auto",
    vertex: { buffers: [{ arrayStride: 64, attributes }] },
    fragment: { targets: [{ format: "rgba8unorm" }] },
  };
  const pipelines = t.spy(t.device, "createRenderPipelineAsync");
  const blocking = t.spy(t.device, "createRenderPipeline");
  const modules = t.spy(t.device, "createShaderModule");
  const catalog = t.warmupOf({ lit }).createCatalog();
  catalog.begin({ pack, items: variants.map((variant) => ({ ...variant, state: "lit" })) });
  await catalog.wait();
  t.equal(catalog.progress, { total: 32, warmed: 32, failed: 0, fraction: 1, ready: true });
  t.equal([pipelines.length, modules.length, blocking.length], [32, 32, 0]);
  t.equal(new Set(variants.map((_, item) => catalog.resolve(item))).size, 32);
});

pageTest("the illegal variant is refused, and when forced it reports the missing uv", async (t) => {
  const pack = await t.open("wgsl");
  const illegal = { shader: "lit", features: "NORMAL_MAP" };
  t.throws(() => pack.program(illegal), "unreachable", /NORMAL_MAP requires USE_UV/);

  const code = await (await fetch("/illegal.wgsl")).text();
  t.device.pushErrorScope("validation");
  const { messages } = await t.device.createShaderModule({ code }).getCompilationInfo();
  t.ok(await t.device.popErrorScope(), "the module is invalid");
  t.equal(messages.length, 1);
  t.match(messages[0].message, /\buv\b.*not found/);
});

pageTest("all 32 GLSL ES variants of the worked example link in WebGL2", async (t) => {
  const variants = await t.variantsOf("glsl");
  t.equal(variants.length, 32);
  t.equal(t.linkErrors(await t.open("glsl"), variants), []);
});

pageTest("a sample of the three.js material's variants links in WebGL2", async (t) => {
  const variants = await t.variantsOf("threejs");
  const sample = variants.filter((_, i) => i % 23 === 0 || i === variants.length - 1);
  t.equal(sample.length, 30);
  t.equal(t.linkErrors(await t.open("threejs"), sample), []);
});
