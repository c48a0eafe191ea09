import { expect, test } from "vitest";
import { runCli as run } from "../support/cli";
import { fixture, jsonLines, readJsonFile, scratchFolder, writeFile } from "../support/files";
import { TINY } from "../support/lens";
import { TRAINING } from "../support/training";

const { usage, logits } = readJsonFile(fixture("expected", "features.json"));
const folder = scratchFolder();
const LENS = ["--model", TINY.model, "--sae", TINY.sae, "--device", "cpu"];
const features = (...args) => run(["features", ...args, ...LENS], {}, folder);

/** With ids that would clear the terminal. */
const rows = TRAINING.traces.map(({ turns, label }, at) => ({ id: `\x1b[2J${at}`, text: turns[0].text, label }));
writeFile("set.jsonl", jsonLines(...rows), folder);

test.concurrent("show gives a feature's page, as JSON and as harmless text", async () => {
  const [json, text] = await Promise.all([["--json"], []].map((rest) => features("show", "3", "set.jsonl", ...rest)));
  const [{ strongest, effects, descriptions }] = json.objects();
  expect(strongest[0].activation).toBeCloseTo(usage.features[0].strongest[0][1], 3);
  expect(effects.promoted[0].id).toBe(logits.llama.promoted[0][0]);
  expect(descriptions).toMatchObject([{ source: "tokens in set.jsonl" }]);
  expect(text.stdout).toMatch(/11\.7 .*«[^]*fires in[^]*promotes[^]*cosine/);
  expect(text.stdout).not.toContain("\x1b[2J");
});

test.concurrent("show takes several features, apart or with commas, and prints a line for each", async () => {
  const [several, wrong] = await Promise.all(
    ["5", "five"].map((last) => features("show", "9,3", "#1", last, "set.jsonl", "--limit", "3", "--json")),
  );
  expect(several.objects().map(({ index }) => index)).toEqual([9, 3, 1, 5]);
  expect(wrong).toMatchObject({ status: 2, stdout: "", stderr: expect.stringContaining("whole number") });
});

test.concurrent("top and diff go by the traces' peaks", async () => {
  const [top, diff] = await Promise.all(
    ["top", "diff"].map((name) => features(name, "set.jsonl", "--limit", "2", "--top", "0", "--json")),
  );
  const [
    {
      features: [{ index }],
    },
  ] = diff.objects();
  const [first, second] = top
    .objects()
    .map((trace) => trace.features.find((one) => one.index === index)?.activation ?? 0);
  expect(first - second).toBeCloseTo(Math.max(...usage.difference), 3);
});

test.concurrent("features that rank chose give no figures on the same file", async () => {
  const [ranking] = (await features("rank", "set.jsonl", "--top", "3", "--json")).objects();
  expect(ranking).toMatchObject({ traces: 60, positives: 30, features: { length: 3 } });
  const list = ranking.features.map(({ index }) => index).join();
  const chosen = ["--features", list, "--chosen-on", "set.jsonl", "--out", "a.probe.json"];
  const trained = await run(["probe", "train", "set.jsonl", ...chosen, ...LENS], {}, folder);
  expect(trained).toMatchObject({ status: 0, stdout: "", stderr: expect.stringContaining("these same traces") });
  expect(readJsonFile(`${folder}/a.probe.json`)).not.toHaveProperty("report");
});

test.concurrent.each([
  [["show", "64", "set.jsonl"], 1, "Its features are 0 to 63"],
  [["show", "x", "set.jsonl"], 2, "whole number"],
  [["diff", "set.jsonl"], 2, "two different traces"],
])("%j is refused", async (args, status, message) => {
  expect(await features(...args)).toMatchObject({ status, stdout: "", stderr: expect.stringContaining(message) });
});
