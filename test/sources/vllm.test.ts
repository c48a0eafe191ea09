/** Against the replies that a real vLLM gave, as they were and with faults put in. */
import { copyFileSync, readFileSync } from "node:fs";
import path from "node:path";
import { afterAll, beforeAll, describe, expect, onTestFinished, test, vi } from "vitest";
import { unzstd } from "../../src/traces/containers/unzstd";
import { runCli } from "../support/cli";
import { expected } from "../support/expected";
import { copyWith, fixture, scratchFolder, writeFile } from "../support/files";
import { startHub } from "../support/hub";
import { labelledFile, labelledRows } from "../support/labelled";
import { analyse, open, tinyProbe, toTurns, weights } from "../support/lens";
import { MOE, startReplay } from "../support/vllm";
import { testBundledModel, testMixtureOfExperts } from "./vllm-cases";

describe.each([
  ["smollm2", testBundledModel],
  ["qwen3-moe", testMixtureOfExperts],
])("the recorded replies of %s", (name, testAll) => {
  let [server, close] = [];
  beforeAll(async () => (server = await startReplay(name, (release) => (close = release))) && undefined);
  afterAll(() => close());
  testAll(() => server);
});

const [{ trace: TEXT }] = expected("qwen3-moe").facts;
const TRACES = labelledRows(20).map(({ id, text }) => ({ id, turns: toTurns(text) }));
const ROW_BYTES = 2 * 64;

const isTrace = ({ body }) => body?.prompt.length > 60 && body.vllm_xargs;
const getTensor = (reply) => reply.body.activations?.residual_stream;

/** A server whose replies to some requests are changed in place, or replaced. */
async function startTampered(change, applies = isTrace) {
  const server = await startReplay("qwen3-moe");
  server.tamper = (reply, request) => (applies(request) && change(reply, request)) || reply;
  return server;
}

/** Changes a reply's bytes, and packs them again as one uncompressed zstd block. */
function changeBytes(reply, change) {
  const tensor = getTensor(reply);
  const bytes = unzstd(Buffer.from(tensor.data, "base64"), tensor.shape[0] * tensor.shape[1] * ROW_BYTES);
  change(bytes);
  const header = Buffer.from([0x28, 0xb5, 0x2f, 0xfd, 0, 0x38, 0, 0, 0]);
  header.writeUIntLE((bytes.length << 3) | 1, 6, 3);
  tensor.data = Buffer.concat([header, bytes]).toString("base64");
}

/** As a light fine-tune might: each value moves by its last bit. */
const nudge = (reply) =>
  changeBytes(reply, (bytes) => bytes.forEach((byte, at) => (bytes[at] = at % 2 ? byte : byte ^ 1)));

/** As another model might: each value changes its sign. */
const negate = (reply) =>
  changeBytes(reply, (bytes) => bytes.forEach((byte, at) => (bytes[at] = at % 2 ? byte ^ 0x80 : byte)));

async function readAll(analyser) {
  const outcomes = [];
  for await (const outcome of analyser.analyseAll(TRACES)) outcomes.push(outcome);
  return outcomes;
}

test.each([
  ["no activations", (reply) => void delete reply.body.activations, "sent no activations"],
  [
    "a token too few",
    (reply) => void getTensor(reply).shape[1]--,
    /shape \[1, \d+, 64\], where \[1, \d+, 64\] was expected/,
  ],
  [
    "another type",
    (reply) => void (getTensor(reply).original_dtype = "torch.float16"),
    "sent float16, where it had sent bfloat16",
  ],
  ["cut data", (reply) => void (getTensor(reply).data = getTensor(reply).data.slice(0, 400)), "damaged or cut short"],
  ["a NaN", (reply) => changeBytes(reply, (bytes) => bytes.writeUInt16LE(0x7fc0, 500)), "not finite"],
  [
    "a preempted pass",
    (reply) => changeBytes(reply, (bytes) => bytes.copy(bytes, 9 * ROW_BYTES)),
    "began the trace again",
  ],
  ["a page of a proxy", () => ({ status: 200, body: "Sign in" }), "does not answer as vLLM does"],
])("a reply with %s is an error", async (_, change, message) => {
  const { url } = await startTampered(change);
  await expect(analyse(await open({ vllm: url }), TEXT)).rejects.toThrow(message);
});

const isRoute = (end) => (request) => request.route.endsWith(end);
const changeListing = (change) => (reply) => void change(reply.body.data[0], reply.body.data);

test.each([
  [
    "without the plugin",
    (reply, { body }) => ({ status: 200, body: { model: body.model } }),
    "/completions",
    /"pip install vllm-lens" and "vllm serve .*qwen3-moe/,
  ],
  [
    "with another tokenizer",
    (reply) => void reply.body.tokens.pop(),
    "/tokenize",
    "tokenizes a sample text differently",
  ],
  ["of another width", (reply) => void (getTensor(reply).shape[2] = 128), "/completions", "3 layers of width 64"],
  ["with more layers", (reply) => void (getTensor(reply).shape[0] = 2), "/completions", "3 layers of width 64"],
  ["that wants a key", () => ({ status: 401, body: { error: "Unauthorized" } }), "/models", "TRACESCOPE_VLLM_KEY"],
  [
    "whose folder is not here",
    changeListing((model) => (model.root = "/scratch/moe")),
    "/models",
    "Name the model with --model",
  ],
])("a server %s is refused before any trace is sent", async (_, change, route, message) => {
  const { url } = await startTampered(change, isRoute(route));
  await expect(open({ vllm: url })).rejects.toThrow(message);
});

test.each([
  [{ hook: "blocks.1.hook_mlp_out" }, "cannot be read anywhere but at a block's output"],
  [{ hook: "blocks.3.hook_resid_post" }, "its blocks are 0 to 2"],
  [{ precision: "fast" }, "--dtype decides"],
  [{ adapters: ["one", "two"] }, "more than one adapter"],
  [{ adapters: ["mine"] }, /does not serve the adapter .*mine\. Its adapters: none/],
  [{ probes: [tinyProbe()] }, /was made for .*llama, not .*qwen3-moe/],
])("lens %# is refused before any request for activations", async (options, message) => {
  const { url, requests } = await startReplay("qwen3-moe");
  await expect(open({ ...options, vllm: url })).rejects.toThrow(message);
  expect(requests.filter(isRoute("/completions"))).toEqual([]);
});

test("a lens of another model on the hub is refused", async () => {
  const { url } = await startReplay("smollm2");
  await expect(open({ lens: "smollm2-360m", vllm: url })).rejects.toThrow(/serves .*135M.*the lens is of .*360M/);
});

test("what cannot be checked is said, and the reading goes on", async () => {
  const [notices, { url }] = [
    [],
    await startTampered(
      (reply, { route }) =>
        route === "/tokenize"
          ? { status: 404, body: { detail: "Not Found" } }
          : void (reply.body.data[0].root = "/scratch/moe"),
      ({ route }) => route === "/tokenize" || route.endsWith("/models"),
    ),
  ];
  const analyser = await open({ lens: "vllm", model: MOE, vllm: url }, { onNotice: (notice) => notices.push(notice) });
  expect((await analyse(analyser, TEXT)).isComplete).toBe(true);
  expect(notices).toEqual([
    expect.stringContaining("its tokenizer is unchecked"),
    expect.stringContaining("/scratch/moe, which is taken to be"),
  ]);
});

test("a probe is refused where the served folder has other weights", async () => {
  const { lens } = await open({ vllm: (await startReplay("qwen3-moe")).url });
  const probes = [tinyProbe({ model: MOE, weights: weights(64), fingerprints: { model: lens.model.fingerprint } })];
  const other = copyWith(MOE);
  copyFileSync(fixture("models", "qwen3", "model.safetensors"), path.join(other, "model.safetensors"));
  const { url } = await startTampered(
    changeListing((model) => (model.root = other)),
    isRoute("/models"),
  );
  await expect(open({ probes, vllm: url })).rejects.toThrow("A probe runs only on its own lens");
});

test("a model on the hub gets its fingerprint from the listed hashes, and no weights are downloaded", async () => {
  const { lens } = await open({ vllm: (await startReplay("qwen3-moe")).url });
  const probes = [
    tinyProbe({ model: "other/name", weights: weights(64), fingerprints: { model: lens.model.fingerprint } }),
  ];
  const hub = await startHub(MOE);
  const { url } = await startTampered(
    changeListing((model) => (model.root = hub.id)),
    isRoute("/models"),
  );
  const analyser = await open({ probes, vllm: url });
  expect([analyser.lens.model.name, (await analyse(analyser, TEXT)).scores.tiny]).toEqual([hub.id, expect.any(Number)]);
  expect(hub.requests.filter(({ name }) => name === "model.safetensors").map(({ method }) => method)).not.toContain(
    "GET",
  );
  vi.stubEnv("HF_HUB_OFFLINE", "1");
  expect((await open({ probes, vllm: url })).lens.model.fingerprint).toBe(lens.model.fingerprint);
});

test("a served LoRA is asked for by its name", async () => {
  const server = await startReplay("qwen3-moe");
  const root = fixture("adapters", "lora");
  server.tamper = async (reply, { route, body }) => {
    if (route.endsWith("/models")) reply.body.data.push({ id: "mine", root, parent: "moe" });
    if (body?.model !== "mine") return reply;
    const response = await fetch(new URL(route, server.url), {
      method: "POST",
      body: JSON.stringify({ ...body, model: "moe" }),
    });
    return { status: response.status, body: await response.json() };
  };
  const [adapted, plain] = [await open({ adapters: ["mine"], vllm: server.url }), await open({ vllm: server.url })];
  await analyse(adapted, TEXT);
  expect(server.requests.find(isTrace).body.model).toBe("mine");
  expect(adapted.lens.adapters).toMatchObject([{ name: root, fingerprint: expect.any(String) }]);
  expect(adapted.lens.fingerprint).not.toBe(plain.lens.fingerprint);
});

test("several requests are under way, passing faults are tried again, and a refused trace stops no other", async () => {
  const faults = [
    "cut",
    { status: 503, body: {} },
    { status: 500, body: {} },
    { status: 400, body: { error: { message: "Too long." } } },
  ];
  const server = await startReplay("qwen3-moe");
  server.tamper = async (reply, request) => {
    if (!isTrace(request)) return reply;
    await vi.waitUntil(() => server.requests.filter(isTrace).length === 1 || server.mostUnderWay >= 8, 30_000);
    return (server.mostUnderWay >= 8 && faults.shift()) || reply;
  };
  const outcomes = await readAll(await open({ vllm: server.url }));
  expect(outcomes.flatMap(({ error }) => error?.message ?? [])).toEqual([expect.stringContaining("400 Too long.")]);
  expect([outcomes.length, faults]).toEqual([20, []]);
  expect(JSON.stringify(server.requests)).not.toContain("hooks");
});

test("cancelling closes the request", async () => {
  const server = await startTampered(() => new Promise(() => undefined));
  const [analyser, button] = [await open({ vllm: server.url }), new AbortController()];
  const reading = analyse(analyser, TEXT, { signal: button.signal });
  await expect.poll(() => server.requests.some(isTrace)).toBe(true);
  button.abort();
  await expect(reading).rejects.toMatchObject({ name: "AbortError" });
  await expect.poll(() => server.underWay).toBe(0);
});

test("after the server dies, the command resumes from the cache, at another address too", async () => {
  const [folder, environment] = [scratchFolder(), { TRACESCOPE_CACHE: scratchFolder(), TRACESCOPE_CACHE_GB: "1" }];
  const [file, out] = [writeFile("rows.jsonl", labelledFile(20), folder), path.join(folder, "out.safetensors")];
  const run = ({ url }) =>
    runCli(["export", file, "--out", out, "--hook", "layers.0", "--hook", "layers.2", "--vllm", url], environment);
  let answered = 0;
  const died = await run(await startTampered(() => ++answered > 8 && "cut"));
  expect(died).toMatchObject({
    status: 1,
    stderr: expect.stringMatching(/Cannot reach the vLLM server.*in the cache/),
  });
  const second = await startReplay("qwen3-moe");
  expect((await run(second)).status).toBe(0);
  expect(second.requests.filter(isTrace)).toHaveLength(12);
  expect(JSON.parse(readFileSync(`${out}.json`, "utf8"))).toMatchObject({ source: "vllm", precision: "bfloat16" });
});

test("a server that gives slightly other numbers under the same name is not answered from the cache", async () => {
  vi.stubEnv("TRACESCOPE_CACHE_GB", "1");
  onTestFinished(() => vi.unstubAllEnvs());
  const servers = [
    await startReplay("qwen3-moe"),
    await startTampered(nudge, isRoute("/completions")),
    await startReplay("qwen3-moe"),
  ];
  for (const { url } of servers) await analyse(await open({ vllm: url }), TEXT);
  expect(servers.map(({ requests }) => requests.filter(isTrace).length)).toEqual([1, 1, 0]);
});

test.each([
  ["that restarted with a light fine-tune is refused", 30, nudge, false],
  ["that restarted with the same weights is read", 30, undefined, true],
  ["that rounds otherwise without a restart is read", -3600, nudge, true],
  ["that has another model without a restart is refused", -3600, negate, false],
  ["without metrics that has another model is refused", undefined, negate, false],
  ["without metrics that rounds otherwise is read", undefined, nudge, true],
])("while a lens is open, a server %s", async (_, startsInSeconds, change, isRead) => {
  vi.stubEnv("TRACESCOPE_CACHE", scratchFolder());
  vi.stubEnv("TRACESCOPE_CACHE_GB", "1");
  onTestFinished(() => void vi.unstubAllEnvs().useRealTimers());
  const server = await startReplay("qwen3-moe");
  const analyser = await open({ vllm: server.url });
  await analyse(analyser, TEXT);
  const metrics = `# HELP\nprocess_start_time_seconds ${(Date.now() / 1000 + startsInSeconds).toExponential()}\n`;
  server.tamper = (reply, { route }) => {
    if (route === "/metrics") return { status: startsInSeconds ? 200 : 404, text: metrics };
    change?.(reply);
    return reply;
  };
  vi.setSystemTime(Date.now() + 60_000);
  const [{ turns }] = TRACES;
  // A refusal has to last, and has to keep the reply out of the cache.
  for (let attempt = 0; attempt < 2; attempt++) {
    const outcome = await analyser.analyse(turns, { priority: "batch" }).then(
      () => "read",
      (error) => error.message,
    );
    expect(outcome).toMatch(isRead ? /^read$/ : /may serve other weights now/);
  }
  expect(!!(await analyser.cache.get(turns))).toBe(isRead);
});

test("the lens of the server's own model reads a folder of traces", async () => {
  const folder = path.dirname(writeFile("rows.jsonl", labelledFile(20)));
  const { url } = await startReplay("qwen3-moe");
  const run = await runCli(["inspect", folder, "--lens", "vllm", "--vllm", url, "--limit", "1", "--json"]);
  expect(run.objects(), run.stderr).toMatchObject([{ source: "vllm" }]);
});

test("probes are compared through the server, for a model that the local engine refuses", async () => {
  const { url } = await startReplay("qwen3-moe");
  const probe = (name) => tinyProbe({ name, model: MOE, hook: "blocks.1.hook_resid_post", weights: weights(64) });
  const run = await runCli(["probe", "compare", "--probe", probe("a"), "--probe", probe("b"), "--vllm", url]);
  expect(run).toMatchObject({ status: 0, stdout: expect.stringContaining("1.00") });
});

test("a workspace's file cannot name a server", async () => {
  const { url, requests } = await startReplay("qwen3-moe");
  const workspaceFolder = path.dirname(
    writeFile("tracescope.json", { version: 1, lenses: { far: { model: MOE, vllm: url } } }),
  );
  await expect(open({ lens: "far", workspaceFolder })).rejects.toThrow("vllm");
  expect(requests).toEqual([]);
});
