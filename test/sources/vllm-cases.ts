/** What has to hold of a real vLLM, and so of its recorded replies. Each is given a function that gives its server. */
import { readFileSync } from "node:fs";
import path from "node:path";
import { expect, onTestFinished, test } from "vitest";
import { openSession } from "../../src/api";
import { BUNDLED_HOOK, BUNDLED_MODEL } from "../../src/lenses/bundled";
import { quantile, sorted } from "../../src/stats/summary";
import { runCli } from "../support/cli";
import { dense, expected, worstError } from "../support/expected";
import { readJsonFile, scratchFolder, writeFile } from "../support/files";
import { labelledFile } from "../support/labelled";
import { analyse, getActivations, open, toTurns, weights } from "../support/lens";
import { startServer } from "../support/server";
import { MOE } from "../support/vllm";

const CHAT = [
  { role: "system", content: "Be brief." },
  { role: "user", content: "Hi" },
  { role: "assistant", content: "I can't help 🙂" },
];

/** The relative errors of bf16 against fp32. The worst tokens, where the routing flips, can be far off. */
const MOE_TOLERANCE = { median: 0.02, ninetieth: 0.05 };

export function testBundledModel(getServer) {
  const openBoth = (options = {}) => Promise.all([open({ ...options, vllm: getServer().url }), open(options)]);

  test("activations, features and the bundled probes' scores are the local engine's", async () => {
    const [served, local] = await openBoth();
    const [own, reference] = [await analyse(served, CHAT), await analyse(local, CHAT)];
    expect([served.lens.weights, served.source.precision]).toEqual([undefined, "float32"]);
    expect(worstError(getActivations(own), getActivations(reference))).toBeLessThan(1e-4);
    const getFeatures = ({ rows }) => rows.map((row) => dense(row.featureIndices, row.featureValues, 4096));
    expect(worstError(getFeatures(own), getFeatures(reference))).toBeLessThan(1e-4);
    expect(worstError([Object.values(own.scores)], [Object.values(reference.scores)])).toBeLessThan(1e-4);
    expect(served.lens.model.fingerprint).toBe(local.lens.model.fingerprint);
  });

  test("hooks come back in the lens's order, the last block's too", async () => {
    const hooks = { model: BUNDLED_MODEL, hook: "blocks.29.hook_resid_post", otherHooks: ["blocks.3.hook_resid_pre"] };
    const [own, reference] = await Promise.all(
      (await openBoth(hooks)).map((analyser) => analyse(analyser, "A cat sat")),
    );
    const getAll = ({ rows }) => rows.flatMap(({ atHooks }) => atHooks);
    expect(worstError(getAll(own), getAll(reference))).toBeLessThan(1e-4);
  });

  test("surprisal and the likeliest tokens are the local engine's", async () => {
    const [own, reference] = await Promise.all(
      (await openBoth()).map(async (analyser) =>
        (await analyser.predictor()).predict((await analyse(analyser, CHAT)).input),
      ),
    );
    const listIds = (tokens) => tokens.map(({ predicted }) => predicted.map(({ id }) => id));
    const listNumbers = (tokens) =>
      tokens
        .slice(1)
        .map(({ surprisal, predicted }) => [surprisal, ...predicted.map(({ probability }) => probability)]);
    expect(listIds(own)).toEqual(listIds(reference));
    expect(worstError(listNumbers(own), listNumbers(reference))).toBeLessThan(1e-3);
  });

  test("log-probabilities, and steered and unsteered replies, are the local engine's", async () => {
    const analysers = await openBoth({ model: BUNDLED_MODEL, hook: BUNDLED_HOOK });
    const steering = Float32Array.from(weights(576), (value) => 8 * value);
    const [own, reference] = await Promise.all(
      analysers.map(async (analyser) => {
        const respondent = await analyser.respondent();
        const logprobs = await respondent.logprobs(toTurns("The capital of France is"), [
          " Paris",
          " not Paris",
          " Rome",
        ]);
        const write = async (branches) =>
          (await respondent.write({ ids: [504, 2644, 2643], gap: "" }, branches, { temperature: 0, maxTokens: 5 })).map(
            ({ ids }) => ids,
          );
        return {
          logprobs,
          replies: [...(await write([{ seed: 0, steering }, { seed: 0 }])), ...(await write([{ seed: 0 }]))],
        };
      }),
    );
    expect(worstError([own.logprobs], [reference.logprobs])).toBeLessThan(1e-4);
    expect(own.replies).toEqual(reference.replies);
    expect(own.replies[0]).not.toEqual(own.replies[1]);
  });
}

export function testMixtureOfExperts(getServer) {
  const { facts, tensors } = expected("qwen3-moe");

  test("a model that the local engine refuses gives transformers' numbers, within bf16's tolerance", async () => {
    await expect(open({ model: MOE, hook: "blocks.1.hook_resid_post" })).rejects.toThrow("vllm serve");
    const analyser = await open({ vllm: getServer().url });
    expect([analyser.lens.model.name, analyser.lens.hook.name]).toEqual([MOE, "blocks.1.hook_resid_post"]);
    for (const [index, { trace, ids }] of facts.entries()) {
      const analysis = await analyse(analyser, trace);
      expect(analysis.input.tokens.map(({ id }) => id)).toEqual(ids);
      const errors = sorted(getActivations(analysis).map((row, token) => worstError([row], [tensors[index][token]])));
      expect(quantile(errors, 0.5)).toBeLessThan(MOE_TOLERANCE.median);
      expect(quantile(errors, 0.9)).toBeLessThan(MOE_TOLERANCE.ninetieth);
    }
  });

  test("a trace past the server's context is read in windows", async () => {
    const analyser = await open({ vllm: getServer().url });
    const before = getServer().requests.length;
    const { rows, input, joins } = await analyse(analyser, "rain and soup, ".repeat(40));
    const prompts = getServer()
      .requests.slice(before)
      .map(({ body }) => body?.prompt)
      .filter((prompt) => prompt?.length > 100);
    const ids = input.tokens.map(({ id }) => id);
    expect([rows.length, joins[0]]).toEqual([ids.length, 255]);
    expect(prompts.slice(0, 2)).toEqual([ids.slice(0, 255), ids.slice(127, 382)]);
  });

  test("with only an address, the command line trains a probe that the library and the editor then use", async () => {
    const { url, requests } = getServer();
    const folder = scratchFolder();
    const [file, out] = [writeFile("rows.jsonl", labelledFile(20), folder), path.join(folder, "rain.probe.json")];
    const environment = { TRACESCOPE_VLLM_KEY: "not-a-real-key", TRACESCOPE_API_KEY: "an-endpoint's" };
    const before = requests.length;
    const trained = await runCli(["probe", "train", file, "--vllm", url, "--out", out], environment, folder);
    expect(trained).toMatchObject({ status: 0, stderr: expect.stringContaining(`to ${new URL(url).origin}`) });
    expect(new Set(requests.slice(before).map(({ key }) => key))).toEqual(new Set(["Bearer not-a-real-key"]));
    expect(readJsonFile(out)).toMatchObject({
      source: "vllm",
      precision: "bfloat16",
      fingerprints: { model: expect.any(String) },
    });
    expect(readFileSync(out, "utf8") + trained.stdout + trained.stderr).not.toContain("not-a-real-key");

    const session = openSession({ vllm: url, probes: [out], workspaceFolder: folder, onMessage: () => undefined });
    onTestFinished(() => session.close());
    const rows = await session.score({ file });
    expect(rows[0]).toMatchObject({ source: "vllm", precision: "bfloat16" });
    expect(rows[2].scores.rain).toBeGreaterThan(rows[3].scores.rain);
    const [best] = rows.toSorted((a, b) => b.scores.rain - a.scores.rain);
    expect(await session.scan({ file, probe: out, top: 1 })).toMatchObject([
      { id: best.id, score: best.scores.rain, source: "vllm", precision: "bfloat16" },
    ]);

    const editor = startServer();
    const settings = { lens: "vllm", vllm: url, device: "cpu", extraProbes: [out], workspaceFolder: folder };
    await editor.initialize({ tracescope: { settings, view: { chartedFeatures: [] } } });
    await editor.open("file:///a.trace", JSON.parse(labelledFile(20).split("\n")[2]).text);
    expect((await editor.reading("file:///a.trace")).summary.isComplete).toBe(true);
    expect(JSON.stringify(await editor.hover("file:///a.trace", 0, 12))).toContain("rain");
    expect(editor.sent("lensChanged").at(-1).lens.server).toMatchObject({ host: new URL(url).host });
  });

  test("a sweep reads all its layers in one request for each trace", async () => {
    const { url, requests } = getServer();
    const file = writeFile("rows.jsonl", labelledFile(20));
    const before = requests.length;
    const swept = await runCli(["probe", "sweep", file, "--vllm", url, "--layers", "0,2", "--json"]);
    expect(swept.status).toBe(0);
    expect(swept.stdout).toContain("vLLM server, in bfloat16");
    const asked = requests.slice(before).filter(({ body }) => body?.vllm_xargs?.output_residual_stream === "[0,2]");
    // One more is the sentence by which the usual norms are known.
    expect(asked).toHaveLength(21);
  });
}
