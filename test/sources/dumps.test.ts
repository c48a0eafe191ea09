import { readdirSync, readFileSync, rmSync, truncateSync } from "node:fs";
import path from "node:path";
import { describe, expect, it, onTestFinished, vi } from "vitest";
import { openSession } from "../../src/api";
import { BUNDLED_MODEL_PIN } from "../../src/store/hub/pins";
import { readTraces } from "../../src/traces/index/read";
import { runCli } from "../support/cli";
import { copyOfDump, dumpFixture, editedDump, EXPECTED, NAMED, probeAt } from "../support/dumps";
import { copyWith, fixture, jsonLines, readJsonFile, ROOT, scratchFolder, writeFile } from "../support/files";
import { startHub } from "../support/hub";
import { open, TINY, TINY_MODEL, TINY_SAE } from "../support/lens";

const TEXTS = dumpFixture("traces.jsonl");
const RECIPE = dumpFixture("recipe");
const VLLM = dumpFixture("vllm");
const HOOKS = ["blocks.0.hook_resid_post", "blocks.1.hook_resid_post"];

function start(workspaceFolder = scratchFolder()) {
  const messages = [];
  const onMessage = ({ text }) => messages.push(text);
  const session = openSession({ workspaceFolder, device: "cpu", onMessage });
  onTestFinished(() => session.close());
  return Object.assign(session, { said: () => messages.join("\n") });
}

async function exported(session, input = {}) {
  const out = path.join(scratchFolder(), "export.safetensors");
  await session.exportReadings({ file: TEXTS, model: TINY_MODEL, hooks: HOOKS, out, ...input });
  return out;
}

function expectScores(rows, precision, layer, count) {
  expect(rows).toHaveLength(count);
  for (const { id, scores } of rows) {
    const expected = EXPECTED[precision][id][layer];
    expect(Math.abs(scores.tiny - expected)).toBeLessThan(1e-4 * Math.max(1, Math.abs(expected)));
  }
}

describe("a dump gives transformers' scores", () => {
  const old = (name) => dumpFixture("exported-0.1.0", `${name}.safetensors`);
  it.each([
    ["the recipe's folder", { file: RECIPE }, "bfloat16", 20],
    ["one file of it", { file: path.join(RECIPE, "t3.safetensors") }, "bfloat16", 1],
    ["vLLM's files", { file: VLLM, ...NAMED }, "float32", 4],
    ["an export of 0.1.0", { file: old("tokens"), model: TINY_MODEL }, "float32", 4],
    ["a pooled export of 0.1.0", { file: old("mean"), model: TINY_MODEL }, "float32", 20],
  ])("from %s, at each hook", async (_, input, precision, count) => {
    const session = start();
    for (const layer of [0, 1]) {
      const rows = await session.score({ ...input, probes: [probeAt(layer)] });
      expectScores(rows, precision, layer, count);
      expect(rows[0]).toMatchObject({ source: expect.stringMatching(/dump$/), precision });
    }
  });

  it("from a batch of one in float16", async () => {
    const input = { file: dumpFixture("batch.safetensors"), model: TINY_MODEL, hook: HOOKS[1], probes: [probeAt(1)] };
    const [row] = await start().score(input);
    expectScores([{ ...row, id: "t0" }], "float16", 1, 1);
  });

  it.each(["none", "mean"])("from an export with the pooling %s, and from its shards", async (pooling) => {
    const session = start();
    expectScores(
      await session.score({ file: await exported(session, { pooling }), probes: [probeAt(1)] }),
      "float32",
      1,
      20,
    );
    const folder = scratchFolder();
    for (const shard of ["0/2", "1/2"])
      await exported(session, { pooling, shard, out: path.join(folder, "x.safetensors") });
    expectScores(await session.score({ file: folder, probes: [probeAt(0)] }), "float32", 0, 20);
  });

  it("with a model that has no weights here, and that the engine cannot run", async () => {
    const model = copyWith(TINY_MODEL, { "config.json": { model_type: "unheard_of" } });
    rmSync(path.join(model, "model.safetensors"));
    expectScores(
      await start().score({ file: VLLM, ...NAMED, model, probes: [probeAt(1, { model })] }),
      "float32",
      1,
      4,
    );
  });

  it("on the command line, with --hook for each", async () => {
    const hooks = NAMED.hook.split(",").flatMap((hook) => ["--hook", hook]);
    const run = await runCli(["score", VLLM, "--model", TINY_MODEL, ...hooks, "--probe", probeAt(1), "--json"]);
    expectScores(run.objects(), "float32", 1, 4);
  });
});

it("a dump of the bundled model announces the tokenizer's download, and not the weights'", async () => {
  const hub = Object.assign(await startHub(TINY_MODEL), { id: BUNDLED_MODEL_PIN.id });
  hub.commits[BUNDLED_MODEL_PIN.commit] = TINY_MODEL;
  const session = start();
  await session.score({ file: VLLM, ...NAMED, model: hub.id, probes: [probeAt(1, { model: hub.id })], limit: 1 });
  expect(session.said().match(/Downloading \S+ \(.*?\)/g)).toEqual([expect.stringContaining("kB")]);
});

describe("a dump's traces", () => {
  it("have the turns and labels of the file that it was made from", async () => {
    const session = start();
    const pick = ({ id, positive, turns }) => ({ id, positive, turns });
    const original = (await session.listTraces({ file: TEXTS })).map(pick);
    for (const file of [RECIPE, await exported(session)])
      expect((await session.listTraces({ file })).map(pick)).toEqual(original);
  });

  it("have the tokens and features that the local engine gives", async () => {
    const session = start();
    const [local] = await session.inspect({ file: TEXTS, ...TINY, limit: 1 });
    const [dumped] = await session.inspect({ file: VLLM, ...NAMED, sae: TINY_SAE, limit: 1 });
    const round = (row) =>
      JSON.parse(JSON.stringify(row.tokens), (_, value) =>
        typeof value === "number" && !Number.isInteger(value) ? expect.closeTo(value, 3) : value,
      );
    expect(local.tokens.at(-3).features.length).toBeGreaterThan(0);
    expect(dumped.tokens).toEqual(round(local));
  });

  it("keep an export's roles, groups and positive labels, whatever the layout", async () => {
    const session = start();
    const model = copyWith(TINY_MODEL);
    writeFile(
      "chat_template.jinja",
      "{% for m in messages %}## {{ m.role }} says {{ m.content }}\n{% endfor %}",
      model,
    );
    const messages = [
      { role: "user", content: "Tea?" },
      { role: "assistant", content: "No tea." },
    ];
    const file = writeFile("a.jsonl", jsonLines({ messages, label: "bad", topic: "tea" }));
    const out = await exported(session, { file, model, positive: ["bad"], groupField: "topic" });
    expect(await session.listTraces({ file: out })).toMatchObject([{ label: "bad", positive: true, group: "tea" }]);
    const probes = [probeAt(1, { model, roles: ["user"] })];
    const [[dumped], [local]] = [await session.score({ file: out, probes }), await session.score({ file, probes })];
    expect(dumped.scores.tiny).toBeCloseTo(local.scores.tiny, 4);
  });

  it("take labels and fields from a table, by id and not by order", async () => {
    const session = start();
    const folder = copyOfDump("vllm");
    writeFile("labels.csv", "\uFEFFID,Label,topic\r\nt2,yes,maps\r\nt0,no,rain\r\nt1.safetensors,yes,tea\r\n", folder);
    const rows = await session.listTraces({ file: folder, model: TINY_MODEL });
    expect(rows.map(({ id, positive, fields }) => [id, positive, fields.topic])).toEqual([
      ["t0", false, "rain"],
      ["t1", true, "tea"],
      ["t2", true, "maps"],
      ["t3", null, undefined],
    ]);
    expect(session.said()).toContain('labels.csv has no row with the id "t3"');
    const named = await session.listTraces({ file: folder, model: TINY_MODEL, labelTable: TEXTS });
    expect(named.map(({ label }) => label)).toEqual([0, 1, 0, 1]);
  });

  it("are not those of a folder of traces that an export or weights lie in", async () => {
    const session = start();
    const folder = path.dirname(writeFile("a.jsonl", jsonLines({ text: "One." })));
    await exported(session, { out: path.join(folder, "a.safetensors") });
    for (const shard of [1, 2]) writeFile(`model-${shard}-of-2.safetensors`, "", folder);
    expect(await session.listTraces({ file: folder })).toMatchObject([{ id: "a.jsonl:0" }]);
  });
});

describe("probes", () => {
  it("are trained on a dump, pooled or not, as on the texts, and then run on either", async () => {
    const session = start();
    const train = async (file, input = {}) => {
      const out = path.join(scratchFolder(), "tiny.probe.json");
      const { auroc } = await session.train({ files: [file], hook: HOOKS[1], c: 1, out, ...input });
      return { out, auroc, ...readJsonFile(out) };
    };
    const local = await train(TEXTS, { model: TINY_MODEL });
    const [tokens, pooled] = [
      await train(await exported(session)),
      await train(await exported(session, { pooling: "mean" })),
    ];
    expect(pooled).toMatchObject({ source: "pooled dump", precision: "float32" });
    expect(pooled.band).toBeUndefined();
    const score = async (file, { out }) => (await session.score({ file, probes: [out], limit: 1 }))[0].scores.tiny;
    const expected = await score(TEXTS, local);
    for (const probe of [tokens, pooled]) {
      expect(probe.auroc).toBe(local.auroc);
      expect(await score(TEXTS, probe)).toBeCloseTo(expected, 3);
    }
    expect(await score(await exported(session), local)).toBeCloseTo(expected, 4);
  });

  it("are swept over the dump's own hooks, and evaluated", async () => {
    const session = start();
    const pooled = await exported(session, { pooling: "last" });
    const local = await session.sweep({ files: [TEXTS], model: TINY_MODEL, layers: [0, 1], pooling: "last" });
    expect((await session.sweep({ files: [pooled], pooling: "last" })).layers).toEqual(local.layers);
    const probe = probeAt(1, { pooling: "last" });
    const [report, expected] = [
      await session.evaluate({ files: [pooled], probe }),
      await session.evaluate({ files: [TEXTS], probe }),
    ];
    expect(report.auroc).toBe(expected.auroc);
    expect(report.notes).toContain("Read from a pooled dump, in float32.");
  });
});

it("a feature, an audit and a choice of layers are read from a dump too", async () => {
  const session = start();
  const [file, lens, probes] = [copyOfDump("vllm"), { ...NAMED, sae: TINY_SAE }, [probeAt(1)]];
  const labelled = { ...lens, labelTable: TEXTS };
  const [shown] = await session.showFeatures({ file, features: [3], ...labelled });
  const [local] = await session.showFeatures({ file: TEXTS, limit: 4, features: [3], ...TINY });
  expect(shown.rates).toEqual(local.rates.map((rate) => ({ ...rate, meanPeak: expect.closeTo(rate.meanPeak, 4) })));
  const audit = await session.audit({ reference: RECIPE, sae: TINY_SAE, probes });
  expect(audit.notes.join()).toContain("not tested without the terms");
  const { notes } = await session.train({ files: [RECIPE], ...NAMED, layers: [0, 1], save: false });
  expect(notes).toContain("Read from a dump, in bfloat16.");
});

describe("a dump is never taken for something else", () => {
  const other = fixture("models", "qwen3");
  it.each([
    ["no model but the probe's", { file: VLLM, hook: NAMED.hook }, "does not say which model it is of"],
    ["no hook", { file: VLLM, model: TINY_MODEL }, "holds 2 hooks, and does not name any"],
    ["too few hooks", { file: VLLM, model: TINY_MODEL, hook: HOOKS[1] }, "holds 2 hooks, but 1 is named"],
    ["another hook", { file: RECIPE, probes: [probeAt(2)] }, "does not hold blocks.2.hook_resid_post"],
    ["a probe of another of its hooks", { file: RECIPE, hook: HOOKS[0] }, "was made for blocks.1.hook_resid_post"],
    ["another model", { file: RECIPE, model: other }, `not ${other}`],
    ["another model's probe", { file: RECIPE, probes: [probeAt(1, { model: other })] }, "was made for"],
    ["another model's lens", { file: RECIPE, lens: "bundled" }, "not HuggingFaceTB/SmolLM2-135M-Instruct"],
    [
      "an adapter",
      {
        file: dumpFixture("exported-0.1.0", "mean.safetensors"),
        model: TINY_MODEL,
        adapters: [fixture("adapters", "lora")],
      },
      "The dump is of",
    ],
    [
      "another folder than it names",
      { file: dumpFixture("exported-0.1.0", "mean.safetensors"), model: other },
      "not on this machine",
    ],
    [
      "another width",
      { file: VLLM, ...NAMED, model: copyWith(TINY_MODEL, { "config.json": { hidden_size: 48 } }) },
      "have width 32",
    ],
  ])("with %s", async (_, input, message) => {
    await expect(start().score({ probes: [probeAt(1)], ...input })).rejects.toThrow(message);
  });

  it("with no model named", async () => {
    await expect(start().listTraces({ file: VLLM })).rejects.toThrow("does not say which model it is of");
  });

  it("with a lens that adds an adapter to its model, or that alone names a model", async () => {
    const plain = { model: TINY_MODEL, hook: HOOKS[1] };
    const lenses = { plain, tuned: { ...plain, adapters: [fixture("adapters", "lora")] } };
    const session = start(path.dirname(writeFile("tracescope.json", { version: 1, lenses })));
    const score = (input) => session.score({ probes: [probeAt(1)], ...input });
    await expect(score({ file: RECIPE, lens: "tuned" })).rejects.toThrow("The dump is of");
    await expect(score({ file: VLLM, hook: NAMED.hook, lens: "plain" })).rejects.toThrow("does not say which model");
    expectScores(await score({ file: VLLM, ...NAMED, lens: "plain" }), "float32", 1, 4);
  });

  it("after its model has changed", async () => {
    const [session, model] = [start(), copyWith(TINY_MODEL)];
    const file = await exported(session, { model });
    writeFile("model.safetensors", readFileSync(fixture("models", "llama-biased", "model.safetensors")), model);
    for (const layer of [0, 1])
      await expect(session.score({ file, probes: [probeAt(layer, { model })] })).rejects.toThrow("another version of");
  });

  it("after its adapter has changed", async () => {
    const [session, adapter] = [start(), copyWith(fixture("adapters", "lora"))];
    const input = { file: await exported(session, { adapters: [adapter], limit: 1 }), probes: [probeAt(1)] };
    expect(await session.score(input)).toHaveLength(1);
    const config = readJsonFile(path.join(adapter, "adapter_config.json"));
    writeFile("adapter_config.json", { ...config, lora_alpha: 2 * config.lora_alpha }, adapter);
    await expect(session.score(input)).rejects.toThrow(`another version of ${adapter}`);
  });

  it("beside texts, or a dump of another precision", async () => {
    const session = start();
    await expect(session.sweep({ files: [RECIPE, TEXTS] })).rejects.toThrow("cannot be read together with other");
    await expect(session.sweep({ files: [RECIPE, VLLM], ...NAMED })).rejects.toThrow("in float32, and the first in bf");
  });

  it("by the local engine, or by its cache", async () => {
    vi.stubEnv("TRACESCOPE_CACHE", scratchFolder()).stubEnv("TRACESCOPE_CACHE_GB", "1");
    onTestFinished(() => vi.unstubAllEnvs());
    const session = start();
    const probes = [probeAt(1)];
    const zeroed = editedDump((_, bytes) => bytes("hidden_states").fill(0));
    for (let round = 0; round < 2; round++) {
      expect(await session.score({ file: zeroed, ...NAMED, probes })).toMatchObject([{ scores: { tiny: 0 } }]);
      expectScores(await session.score({ file: TEXTS, probes, limit: 1 }), "float32", 1, 1);
      expectScores(await session.score({ file: VLLM, ...NAMED, probes, limit: 1 }), "float32", 1, 1);
    }
    const [{ turns }] = (await readTraces({ path: RECIPE })).traces;
    await expect((await open(TINY)).analyse(turns, { priority: "batch" })).rejects.toThrow("This trace is in a dump");
  });

  it("for an edit of its text", async () => {
    const [trace] = (await readTraces({ path: RECIPE })).traces;
    const analyser = await open({}, { firstTraces: [trace] });
    const edited = trace.turns.with(1, { ...trace.turns[1], text: "stop bad cannot snow" });
    await expect(analyser.analyse(edited, { priority: "batch" })).rejects.toThrow("a text that it does not hold");
  });
});

describe("pooled activations refuse, with the next step,", () => {
  const out = () => path.join(scratchFolder(), "x.safetensors");
  it.each([
    ["tokens", (session, file) => session.inspect({ file })],
    ["an SAE", (session, file) => session.train({ files: [file], sae: TINY_SAE, save: false })],
    ["an export", (session, file) => session.exportReadings({ file, out: out() })],
    ["another pooling", (session, file) => session.train({ files: [file], pooling: "max", save: false })],
    ["other roles", (session, file) => session.sweep({ files: [file], roles: ["user"] })],
    [
      "a probe of another pooling",
      (session, file) => session.score({ file, probes: [probeAt(0, { pooling: "peak" })] }),
    ],
  ])("%s", async (_, run) => {
    const session = start();
    await expect(run(session, await exported(session, { pooling: "mean" }))).rejects.toThrow("with --pooling none");
  });
});

describe("a damaged dump", () => {
  const cut = () => {
    const file = editedDump(() => undefined);
    truncateSync(file, readFileSync(file).length - 4);
    return file;
  };
  it.each([
    ["is cut", cut, "it is cut short"],
    [
      "has a strange id",
      () => editedDump((_, bytes) => bytes("token_ids").writeInt32LE(9999, 8)),
      "token 1 has the id 9999",
    ],
    [
      "has its hooks first",
      () => editedDump(({ hidden_states: { shape } }) => shape.unshift(...shape.splice(1, 1))),
      "[tokens, hooks, width]",
    ],
    ["has whole numbers", () => editedDump((header) => (header.hidden_states.dtype = "I32")), "activations are I32"],
    [
      "has unknown markers",
      () => editedDump((_, bytes) => bytes("token_ids").copy(bytes("token_ids"), 0, 8, 16)),
      "turn boundaries cannot be found",
    ],
    ["is a checkpoint", () => path.join(TINY_MODEL, "model.safetensors"), 'no tensor "hidden_states"'],
  ])("that %s says so", async (_, make, message) => {
    await expect(start().score({ file: make(), ...NAMED, probes: [probeAt(1)] })).rejects.toThrow(message);
  });

  it("loses only the trace that has a value which is not finite", async () => {
    const [session, folder] = [start(), copyOfDump("vllm")];
    editedDump((_, bytes) => bytes("hidden_states").writeFloatLE(NaN, 4 * (5 * 64 + 40)), { id: "t1", folder });
    expectScores(await session.score({ file: folder, ...NAMED, probes: [probeAt(1)] }), "float32", 1, 3);
    expect(session.said()).toContain("Trace t1: The dump holds NaN in row 5 at blocks.2.hook_resid_pre");
  });

  it("whose list of traces is missing, or another's, says so", async () => {
    const session = start();
    const [file, other] = [await exported(session, { limit: 2 }), await exported(session, { ids: ["t2", "t3"] })];
    writeFile("export.safetensors.json", readFileSync(`${other}.json`), path.dirname(file));
    await expect(session.listTraces({ file })).rejects.toThrow("is that of another export");
    rmSync(`${file}.json`);
    await expect(session.listTraces({ file })).rejects.toThrow("export.safetensors.json, which is missing");
  });

  it.each([
    ["no ids", "label\n1\n", 'has no "id"'],
    ["an id twice", "id,label\nt0,1\nt0,0\n", 'has the id "t0" more than once'],
  ])("whose table has %s is refused", async (_, table, message) => {
    const input = { file: path.join(RECIPE, "t0.safetensors"), labelTable: writeFile("a.csv", table) };
    await expect(start().listTraces(input)).rejects.toThrow(message);
  });
});

it("the manual's recipe is the script that made the fixture", () => {
  const script = readFileSync(path.join(ROOT, "scripts", "python", "dump_recipe.py"), "utf8");
  expect(readFileSync(path.join(ROOT, "docs", "clusters.md"), "utf8")).toContain(`\`\`\`python\n${script}\`\`\``);
  expect(readdirSync(RECIPE)).toHaveLength(20);
});
