import { pageTest } from "./harness.js";

pageTest("frames of every size are drawn in order, while memory grows under them", async (t) => {
  const model = new (await import("/model.js")).Model(t);
  for (const count of [0, 1, 16, 17, 700, 5000, 60_000, 3]) {
    const draws = Array.from({ length: count }, () => model.draw());
    for (const [i, draw] of draws.entries()) {
      if (i === 10) t.listOf().setMaterial(8 * count, {});
      model.list.add(...Object.values(draw));
    }
    model.check(draws);
  }
  t.ok(t.kiln.bytesInUse > 4e6, "memory has grown");
});

pageTest("columns are drawn as if they were added one by one", async (t) => {
  const model = new (await import("/model.js")).Model(t);
  const draws = Array.from({ length: 30_000 }, () => ({ ...model.draw(), key: 0 }));
  const columnsOf = (some, types) =>
    Object.fromEntries(
      Object.entries(types).map(([name, Type]) => [name, Type.from(some, (draw) => draw[name])]),
    );
  const needed = {
    pipeline: Uint8Array,
    material: Uint16Array,
    mesh: Int32Array,
    depth: Float32Array,
  };
  const all = { ...needed, object: Uint32Array, layer: Uint8Array, mirrored: Uint8Array };
  model.list.add(...Object.values(draws[0]));
  model.list.addAll(columnsOf(draws.slice(1), all), draws.length - 2);
  model.list.add(...Object.values(draws.at(-1)));
  model.check(draws);

  const columns = columnsOf(draws, needed);
  t.throws(() => model.list.addAll(columns, 30_001), "argument", /pipeline .* 30001 items/);
  t.throws(
    () => model.list.addAll({ ...columns, depth: [] }, 0),
    "argument",
    /depth must be a Float32Array/,
  );
  model.list.addAll(columns);
  model.check(draws.map((draw, object) => ({ ...draw, object, layer: 0, mirrored: false })));
  model.list.dispose();
  t.throws(() => model.list.addAll(columns), "stale", /disposed/);
});

pageTest("retained draws follow their changes, and mix with immediate ones", async (t) => {
  const model = new (await import("/model.js")).Model(t);
  const { list } = model;
  const kept = new Map();
  for (let frame = 0; frame < 12; frame++) {
    for (const [id, draw] of kept) {
      const choice = model.random(60);
      if (choice === 0) list.move(id, (draw.depth = model.depth()));
      if (choice === 1)
        list.update(id, ...Object.values(Object.assign(draw, model.draw(draw.layer))));
      if (choice !== 2) continue;
      list.remove(id);
      kept.delete(id);
      t.throws(() => list.move(id, 0), "stale", /removed/);
    }
    for (let i = 0; i < (frame ? 50 : 4000); i++) {
      const draw = model.draw();
      kept.set(list.retain(...Object.values(draw)), draw);
    }
    const fresh = Array.from({ length: 40 }, () => model.draw());
    for (const draw of fresh) list.add(...Object.values(draw));
    model.check([...kept.values(), ...fresh]);
  }
});

pageTest("a steady frame is one call into WebAssembly, and allocates nothing there", async (t) => {
  const instantiate = WebAssembly.instantiate;
  const calls = [];
  WebAssembly.instantiate = async (...values) => {
    const all = Object.entries((await instantiate(...values)).exports);
    const counted =
      (name, call) =>
      (...given) => (calls.push(name), call(...given));
    return {
      exports: Object.fromEntries(
        all.map(([name, e]) => [name, e instanceof Function ? counted(name, e) : e]),
      ),
    };
  };
  const kiln = await t.Kiln.load();
  const model = new (await import("/model.js")).Model({ ...t, kiln });
  const draws = Array.from({ length: 20_000 }, () => model.draw(0));
  const frame = () => {
    calls.length = 0;
    for (const draw of draws) model.list.add(...Object.values(draw));
    return [model.check(draws), [...calls], kiln.bytesInUse];
  };
  const [, , bytes] = frame();
  const [stats, ...rest] = frame();
  t.equal(rest, [["listBuild"], bytes]);
  const states = new Set(draws.map((d) => [d.pipeline, d.material, d.mesh, d.mirrored].join()));
  t.equal([stats.calls, stats.breaks.pipeline, stats.breaks.material], [states.size, 4, 5 * 6]);
});

pageTest("layers, scissors, viewports and bundles reach the pixels", async (t) => {
  const catalog = t.warmupOf().createCatalog();
  catalog.begin({ pack: await t.open("tests"), items: t.flats([1, 2]) });
  await catalog.wait();
  const list = t.listOf({ layers: ["back-to-front", "submission"] });
  list.setPipeline(0, { catalog, item: 0 });
  list.setPipeline(1, catalog.resolve(1));
  list.setShared(1, {
    scissor: [0, 0, 4, 1],
    viewport: [0, 0, 4, 1, 0, 1],
    blendConstant: [0, 0, 0, 1],
  });
  list.setMaterial(1, { scissor: [1, 0, 1, 1] });
  list.setMaterial(2, { viewport: [3, 0, 1, 1, 0, 1] });
  list.add(1, 1, 0, 30, 0, 1);
  list.add(0, 2, 0, 40, 0, 1);
  list.add(0, 0, 0, 10, -1);
  list.add(0, 0, 0, 20, 5);
  t.equal(list.build().calls, 3);
  t.equal(await t.render(t.device, (pass) => list.encode(pass), 4), [
    [10, 1],
    [30, 2],
    [10, 1],
    [40, 1],
  ]);
  t.equal(await t.render(t.device, (pass) => list.encode(pass, 1), 4), [
    null,
    [30, 2],
    null,
    [40, 1],
  ]);

  const bundle = t.device.createRenderBundleEncoder({ colorFormats: ["rgba32uint"] });
  list.encode(bundle, 0);
  t.throws(() => list.encode(bundle, 1), "unsupported", /a bundle cannot/);
  const bundles = [bundle.finish()];
  t.equal(await t.render(t.device, (pass) => pass.executeBundles(bundles)), [[10, 1]]);
  const afterBundle = (pass) => (
    list.encode(pass, 0),
    pass.executeBundles([]),
    list.encode(pass, 0)
  );
  t.equal(await t.render(t.device, afterBundle), [[10, 1]]);
});

pageTest("what is replaced or disposed of is never drawn with", async (t) => {
  const [list, catalog] = [t.listOf(), t.warmupOf().createCatalog()];
  const sink = { setPipeline() {}, setBindGroup() {}, setVertexBuffer() {}, draw() {} };
  list.setPipeline(0, {});
  list.setMaterial(0, { groups: [{}] });
  list.retain(0, 0, 0, 0, 0);
  list.build();
  list.setMaterial(0, null);
  list.setMaterial(0, { groups: [{}] });
  t.throws(() => list.encode(sink), "stale", /build it again/);
  list.build();
  list.encode(sink);

  list.setPipeline(0, { catalog, item: 0 });
  catalog.dispose();
  t.throws(() => list.build(), "not-found", /pipeline 0/);
  t.throws(() => list.encode(sink), "stale", /call build/);
  t.throws(() => list.setPipeline(0, { catalog, item: 0 }), "stale", /catalog has been disposed/);
  list.dispose();
  for (const call of ["add", "retain", "move", "remove", "build", "encode"])
    t.throws(() => list[call](0, 0, 0, 0, 0), "stale", /list has been disposed/);
});

pageTest("a wrong call names its cause, and the list carries on", async (t) => {
  const list = t.listOf();
  list.setPipeline(0, {});
  t.throws(() => list.add(undefined, 0, 0, 0, 0), "argument", /pipeline must be a whole number/);
  t.throws(() => list.add(0, 0.5, 0, 0, 0), "argument", /material .* not 0.5/);
  t.throws(() => list.add(0, 0, 0, -1, 0), "argument", /object .* not -1/);
  t.throws(() => list.add(0, 0, 0, 0), "argument", /depth/);
  t.throws(() => list.add(0, 0, 0, 0, 0, 65536), "argument", /layer/);
  t.throws(() => list.add(0, 0, 0, 0, 0, 0, false, 2 ** 53), "argument", /key/);
  t.throws(() => list.setPipeline(1, undefined), "argument", /pipeline 1 must be a WebGPU object/);
  t.throws(() => list.setMaterial(1, { groups: [undefined] }), "argument", /slot 0/);
  t.throws(() => list.setMaterial(1, { groups: { 8: {} } }), "limit", /bind groups/);
  t.throws(
    () => list.setMaterial(1, { groups: [{ group: {}, offsets: Array(9).fill(0) }] }),
    "limit",
    /offsets/,
  );
  t.throws(() => list.setMaterial(1, { scissor: [0, 0] }), "argument", /scissor takes 4/);
  t.throws(() => list.setShared(1, {}), "argument", /no layer 1/);
  t.throws(() => list.setGeometry(1, { vertexBuffers: [{}] }), "argument", /instanceSlot/);
  t.throws(() => list.setGeometry(1, { indexBuffer: {} }), "argument", /indexFormat/);
  t.throws(() => list.setMesh(1, { geometry: 4, count: 3 }), "not-found", /geometry 4/);
  t.throws(() => list.setMesh(2 ** 20, { geometry: 0, count: 3 }), "limit", /ids must be below/);
  t.throws(() => list.retain(0, -1, 0, 0, 0), "argument", /material 4294967295/);
  t.throws(() => list.move(1), "argument", /depth/);
  t.throws(() => list.remove(0), "stale", /id/);
  t.throws(() => t.listOf({ layers: ["depth"] }), "argument", /'depth' is not one of the orders/);

  list.add(0, 0, 0, 0, 0);
  list.add(0, 0, 7, 0, 0);
  t.throws(() => list.build(), "argument", /draw 1 names mesh 7.*see setMesh/);
  list.add(0, 0, 0, 0, 0);
  t.equal(list.build().draws, 1);
  t.throws(() => list.encode({}, 1), "argument", /firstLayer/);
});
