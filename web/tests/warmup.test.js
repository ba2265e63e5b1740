import { pageTest } from "./harness.js";

pageTest(
  "a small budget starts one pipeline a frame, by priority, and none starts on 0",
  async (t) => {
    const [pack, warmup] = [await t.open("tests"), t.warmupOf()];
    const modules = t.spy(t.device, "createShaderModule");
    const [low, high] = [warmup.createCatalog(), warmup.createCatalog()];
    low.begin({ pack, items: t.flats([0, 1, 2]) });
    high.begin({ pack, items: t.flats([3, 4, 5]), priority: -1 });
    high.raise(1);
    for (let i = 0; i < 3; i++) t.equal(warmup.frame(0).pending, 6);
    t.equal(modules.length, 0);

    let started = 0;
    const settled = ({ pending }) => {
      t.ok(modules.length - started <= 1, "a frame starts one at most");
      started = modules.length;
      return !pending;
    };
    const reports = await t.pump(warmup, settled, 0.001);
    t.equal(modules.map(([{ code }]) => /object, (\d)/.exec(code)[1]).join(""), "345012");
    const total = (name) => reports.reduce((sum, report) => sum + report[name], 0);
    t.equal(["warmed", "failed", "published", "misses"].map(total), [6, 0, 2, 0]);
    t.equal(
      t.events.map(({ kind, catalog }) => [kind, catalog === high]),
      [
        ["ready", true],
        ["ready", false],
      ],
    );
  },
);

pageTest("equal code compiles once, across variants, catalogs and packs", async (t) => {
  const warmup = t.warmupOf();
  const made = t.spy(t.device, "createRenderPipelineAsync");
  const [first, second] = [warmup.createCatalog(), warmup.createCatalog()];
  const unread = { shader: "flat", features: "SHADE=1 NO_EFFECT", state: "flat" };
  first.begin({ pack: await t.open("tests"), items: [...t.flats([1]), unread] });
  second.begin({ pack: await t.open("tests"), items: t.flats([1]) });
  await t.pump(warmup);
  t.equal(made.length, 1);
  t.ok(first.resolve(1) instanceof GPURenderPipeline, "it resolves");
  t.ok(first.resolve(1) === second.resolve(0), "they share it");
});

pageTest("a compute pipeline gets its state's constants", async (t) => {
  const catalog = t
    .warmupOf({ seven: { layout: "auto", compute: { constants: { value: 7 } } } })
    .createCatalog();
  catalog.begin({ pack: await t.open("tests"), items: [{ shader: "fill", state: "seven" }] });
  await catalog.wait();
  const pipeline = catalog.resolve(0);
  const buffer = t.device.createBuffer({
    size: 16,
    usage: GPUBufferUsage.STORAGE | GPUBufferUsage.COPY_SRC,
  });
  const entries = [{ binding: 0, resource: { buffer } }];
  const numbers = await t.readBack(t.device, 16, (encoder, to) => {
    const pass = encoder.beginComputePass();
    pass.setPipeline(pipeline);
    pass.setBindGroup(
      0,
      t.device.createBindGroup({ layout: pipeline.getBindGroupLayout(0), entries }),
    );
    pass.dispatchWorkgroups(1);
    pass.end();
    encoder.copyBufferToBuffer(buffer, 0, to, 0, 16);
  });
  t.equal(numbers, [7, 8, 9, 10]);
});

pageTest("a bad shader or state is a failed item, outside the host's error scope", async (t) => {
  const mismatched = {
    ...t.flatState(t.device),
    fragment: { targets: [{ format: "rgba8unorm" }] },
  };
  const misspelt = { ...t.flatState(t.device), primitive: { topology: "triangles" } };
  const warmup = t.warmupOf({ mismatched, misspelt });
  const catalog = warmup.createCatalog();
  const items = [
    { shader: "divergent", state: "flat" },
    ...["mismatched", "misspelt", "flat"].map((state) => ({ shader: "flat", state })),
  ];
  catalog.begin({ pack: await t.open("tests"), items });
  await t.rejects(catalog.wait(), "compile", /^divergent in state 'flat': .*uniform control flow/s);
  t.equal(catalog.progress, { total: 4, warmed: 1, failed: 3, fraction: 0.25, ready: false });
  t.equal(
    t.events.map(({ kind, item }) => `${kind} ${item}`),
    ["failed 0", "failed 1", "failed 2"],
  );
  t.match(t.events[1].message, /^flat \[SHADE=0\] in state 'mismatched': .*RGBA8Unorm/s);
  t.match(t.events[2].message, /in state 'misspelt': .*'triangles'/);
  t.ok(catalog.resolve(3) === undefined, "no part of a failed catalog goes live");

  t.throws(() => catalog.retry(3), "argument", /has not failed/);
  catalog.retry(1);
  t.equal(catalog.progress.failed, 2);
  await t.pump(warmup);
  t.equal([catalog.progress.failed, t.events.length], [3, 4]);
});

pageTest("a live catalog serves until its successor is whole, three times over", async (t) => {
  const [pack, warmup, list] = [await t.open("tests"), t.warmupOf(), t.listOf()];
  const catalog = warmup.createCatalog();
  list.setPipeline(0, { catalog, item: 0 });
  list.retain(0, 0, 0, 9, 0);
  const shown = async () => (
    list.build(),
    (await t.render(t.device, (pass) => list.encode(pass)))[0]
  );
  let before = null;
  for (const shade of [1, 3, 5]) {
    catalog.begin({ pack, items: t.flats([shade, shade + 1]) });
    for (; !catalog.progress.ready; warmup.frame(0.001)) t.equal(await shown(), before);
    t.equal(await shown(), (before = [9, shade]));
  }
  catalog.begin({ pack, items: t.flats([7]) });
  catalog.cancel();
  for (let i = 0; i < 10; i++) warmup.frame(Infinity);
  t.equal(await shown(), before);
});

pageTest("a fallback outlives its catalog, and a pack its disposal", async (t) => {
  const [pack, warmup] = [await t.open("tests"), t.warmupOf()];
  const [plain, catalog] = [warmup.createCatalog(), warmup.createCatalog()];
  plain.begin({ pack, items: t.flats([0]) });
  await plain.wait();
  const fallback = plain.resolve(0);
  catalog.begin({ pack, items: t.flats([1, 2], { fallback }) });
  plain.dispose();
  pack.dispose();
  for (let i = 0; i < 10; i++) warmup.frame(0);
  await t.open("wgsl");
  t.ok(catalog.resolve(1) === fallback, "the fallback serves");
  await catalog.wait();
  t.ok(![fallback, undefined].includes(catalog.resolve(1)), "its own pipeline serves");
});

pageTest("compiles that are abandoned finish unheard, and touch no later pipeline", async (t) => {
  const [pack, warmup, list] = [await t.open("tests"), t.warmupOf(), t.listOf()];
  const create = t.device.createRenderPipelineAsync.bind(t.device);
  const late = [];
  t.device.createRenderPipelineAsync = (descriptor) =>
    new Promise((resolve) => late.push(() => resolve(create(descriptor))));
  const abandoned = warmup.createCatalog();
  abandoned.begin({ pack, items: t.flats([1, 2]) });
  await t.pump(warmup, () => late.length === 2);
  const waiting = t.rejects(abandoned.wait(), "stale", /disposed/);
  warmup.dispose();

  t.device.createRenderPipelineAsync = create;
  const catalog = t.warmupOf().createCatalog();
  catalog.begin({ pack, items: t.flats([3]) });
  await catalog.wait();
  for (const finish of late) finish();
  await waiting;
  list.setPipeline(0, { catalog, item: 0 });
  list.add(0, 0, 0, 1, 0);
  list.build();
  t.equal(await t.render(t.device, (pass) => list.encode(pass)), [[1, 3]]);
  t.equal(
    t.events.map(({ kind }) => kind),
    ["ready"],
  );
  t.throws(() => warmup.frame(1), "stale", /disposed/);
});

pageTest("a wait ends when its items are superseded", async (t) => {
  const [pack, catalog] = [await t.open("tests"), t.warmupOf().createCatalog()];
  await t.rejects(catalog.wait(), "stale", /never begun/);
  catalog.begin({ pack, items: t.flats([1]) });
  const waiting = catalog.wait();
  catalog.begin({ pack, items: t.flats([2]) });
  await t.rejects(waiting, "stale", /begun again/);
  await catalog.wait();
});

pageTest("a handler may throw or dispose, and hears nothing of what is gone", async (t) => {
  const pack = await t.open("tests");
  const heard = [];
  const onEvent = ({ catalog }) => {
    if (heard.push(catalogs.indexOf(catalog)) > 1) return warmup.dispose();
    catalogs[1].dispose();
    throw new Error("the handler's own");
  };
  const states = { flat: t.flatState(t.device) };
  const warmup = t.kiln.createWarmup({ device: t.device, states, onEvent });
  const catalogs = Array.from({ length: 4 }, () => warmup.createCatalog());
  for (const catalog of catalogs) catalog.begin({ pack, items: t.flats([1]) });
  t.equal(await t.pump(warmup).catch(({ message }) => message), "the handler's own");
  warmup.frame(0);
  t.equal(heard, [0, 2]);
});

pageTest("a miss is told once and never compiled", async (t) => {
  const warmup = t.warmupOf();
  const catalog = warmup.createCatalog();
  catalog.begin({ pack: await t.open("tests"), items: t.flats([1]) });
  await catalog.wait();
  t.ok(catalog.resolve(5) === undefined && catalog.resolve(5) === undefined, "nothing resolves");
  const { misses, pending } = warmup.frame(1);
  t.equal([misses, pending], [2, 0]);
  t.equal(
    t.events.map(({ kind, item }) => [kind, item]),
    [
      ["ready", null],
      ["miss", 5],
    ],
  );
});

pageTest("a lost device empties its catalogs, and the pack serves the next", async (t) => {
  const [pack, warmup, list] = [await t.open("tests"), t.warmupOf(), t.listOf()];
  const [live, warming] = [warmup.createCatalog(), warmup.createCatalog()];
  live.begin({ pack, items: t.flats([1]) });
  await live.wait();
  warming.begin({ pack, items: t.flats([2, 3]) });
  const create = t.device.createRenderPipelineAsync.bind(t.device);
  t.device.createRenderPipelineAsync = (descriptor) => t.device.lost.then(() => create(descriptor));
  const waiting = warming.wait();
  t.device.destroy();
  await t.rejects(waiting, "backend", /device was lost/);
  t.equal(
    t.events.map(({ kind }) => kind),
    ["ready", "lost"],
  );
  t.equal([warmup.lost, warmup.frame(1).pending, live.progress.ready], [true, 0, false]);
  list.setPipeline(0, { catalog: live, item: 0 });
  list.add(0, 0, 0, 0, 0);
  t.equal(list.build().dropped, 1);
  t.throws(() => live.begin({ pack, items: t.flats([1]) }), "backend", /device was lost/);

  const device = await (await navigator.gpu.requestAdapter()).requestDevice();
  const next = t
    .keep(t.kiln.createWarmup({ device, states: { flat: t.flatState(device) } }))
    .createCatalog();
  next.begin({ pack, items: t.flats([1]) });
  await next.wait();
});

pageTest("a wrong call names its cause and changes nothing", async (t) => {
  const [pack, warmup] = [await t.open("tests"), t.warmupOf()];
  const catalog = warmup.createCatalog();
  catalog.begin({ pack, items: t.flats([1]) });
  const begin = (items) => () => catalog.begin({ pack, items });
  t.throws(begin([]), "argument", /at least one item/);
  t.throws(begin(t.flats([2, 2])), "argument", /item 1.*repeats/);
  t.throws(begin(t.flats([2, 8])), "not-found", /item 1: .*SHADE/);
  t.throws(begin(t.flats([2], { state: "lit" })), "not-found", /item 0: there is no state 'lit'/);
  t.throws(begin(t.flats([2], { cost: 0.5 })), "argument", /item 0: the cost/);
  t.throws(() => warmup.frame(NaN), "argument", /budget/);
  t.throws(() => warmup.addState("flat", {}), "argument", /already a state 'flat'/);
  t.throws(() => t.kiln.createWarmup({}), "argument", /GPUDevice/);
  await catalog.wait();
  t.equal(catalog.progress.total, 1);
});
