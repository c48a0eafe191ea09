/** Describing and selecting features, through an endpoint that knows where each feature fires. */
import { existsSync, readFileSync } from "node:fs";
import path from "node:path";
import { expect, onTestFinished, test } from "vitest";
import { openSession } from "../../src/api";
import { parseDescription } from "../../src/analysis/descriptions/questions";
import { objectsIn, runCli } from "../support/cli";
import { completion, either, fault, NEVER, startEndpoint } from "../support/endpoint";
import { jsonLines, scratchFolder, writeFile } from "../support/files";
import { labelledFile, labelledRows } from "../support/labelled";
import { TINY } from "../support/lens";

const LENS = { model: TINY.model, sae: TINY.sae, device: "cpu" };
const isDescribing = (prompt) => prompt.includes("marked with «»");
const isRating = (prompt) => prompt.startsWith("The topic is");
const getPassage = (prompt) => /Passage: (.*)/.exec(prompt)[1];

/** It numbers its descriptions, and says Yes to everything. */
function answerPlainly() {
  let count = 0;
  return (prompt) => (isDescribing(prompt) ? completion(`Description: "thing ${++count}"`) : either("Yes", "No", 0.9));
}

async function start(answer = answerPlainly(), rows = labelledFile(40)) {
  const [endpoint, folder, messages] = [await startEndpoint(answer), scratchFolder(), []];
  const file = writeFile("set.jsonl", rows, folder);
  const onMessage = ({ text }) => messages.push({ text, requests: endpoint.requests.length });
  const session = openSession({ ...LENS, workspaceFolder: folder, onMessage });
  onTestFinished(() => session.close());
  const asked = { file, endpoint: endpoint.url, concurrency: 1 };
  const store = path.join(folder, "tracescope.autointerp.jsonl");
  return {
    ...{ endpoint, folder, file, session, messages },
    describe: (input = {}, options = {}) =>
      session.describeFeatures({ ...asked, features: [5, 9, 3], ...input }, options),
    select: (input = {}) => session.selectFeatures({ ...asked, about: "rain", candidates: 4, ...input }),
    kept: () => (existsSync(store) ? objectsIn(readFileSync(store, "utf8")) : []),
    shown: async (feature) => (await session.showFeatures({ file, features: [feature], limit: 2 }))[0].descriptions,
  };
}

test("it says its requests beforehand, makes that many, and makes none a second time", async () => {
  const { describe, endpoint, messages, kept } = await start();
  const ranked = { features: "ranked", top: 3 };
  const { requests } = await describe({ ...ranked, dryRun: true });
  expect([endpoint.requests, kept()]).toEqual([[], []]);

  const { features } = await describe(ranked);
  expect(messages).toContainEqual({ text: expect.stringContaining(`takes ${requests} requests to mock`), requests: 0 });
  expect(endpoint.requests).toHaveLength(requests);
  expect(features).toMatchObject([1, 2, 3].map((at) => ({ description: `thing ${at}`, score: 0.5, isNew: true })));
  expect(kept()).toMatchObject(Array(3).fill({ source: expect.stringMatching(/^mock at/), score: 0.5 }));

  expect(await describe(ranked)).toMatchObject({
    requests: 0,
    features: features.map((one) => ({ ...one, isNew: false })),
  });
  expect(endpoint.requests).toHaveLength(requests);
});

test("a trial shows only the description and one unmarked passage, and the score is the balanced accuracy", async () => {
  const here = await start();
  const [{ index }] = (await here.describe({ features: [5] })).features;
  const [describing, ...trials] = here.endpoint.requests.map(({ prompt }) => prompt);
  for (const prompt of trials) expect(prompt).toMatch(/^[^«]*fires on: thing 1\n\nPassage: [^«\n]*\n\n[^«\n]*$/);
  expect(describing.match(/^\(\d+\) .*«/gm).length).toBeGreaterThan(5);

  // Half of the trials fire, so one answer more or less moves the score by 1 / trials.
  const only = getPassage(trials[0]);
  here.endpoint.answer = (prompt) =>
    isDescribing(prompt) ? completion("again") : completion(getPassage(prompt) === only ? "Yes" : "No");
  const [{ score }] = (await here.describe({ features: [index], force: true })).features;
  expect(Math.abs(score - 0.5)).toBeCloseTo(1 / trials.length);
});

test.each([
  ["a refusal", () => fault(400, "no"), /400 no/],
  ["an empty reply", () => completion(" \n"), /not a short phrase/],
  ["an essay", () => completion("word ".repeat(100)), /not a short phrase/],
  ["endless reasoning", () => completion("<think>Hm", undefined, "length"), /limit of tokens/],
  ["no completion", () => ({ hello: 1 }), /chat completion/],
  ["nonsense in the trials", () => completion("spoilt"), /could not be scored.*banana/],
])("%s costs one feature, which is named and asked again", async (_, spoil, reason) => {
  const plain = answerPlainly();
  let seen = 0;
  const here = await start((prompt) => {
    if (isDescribing(prompt) && ++seen === 2) return spoil();
    return prompt.includes("fires on: spoilt") ? completion("banana") : plain(prompt);
  });
  const { features, failed } = await here.describe();
  expect([features.length, here.kept().length, failed]).toEqual([
    2,
    2,
    [{ index: expect.any(Number), reason: expect.stringMatching(reason) }],
  ]);
  const again = await here.describe();
  expect(again.features.filter(({ isNew }) => isNew)).toMatchObject([{ index: failed[0].index }]);
});

test("a run that is cancelled, or loses its endpoint, keeps what it had", async () => {
  const [plain, stop] = [answerPlainly(), new AbortController()];
  let seen = 0;
  const here = await start((prompt) => (isDescribing(prompt) && ++seen === 2 ? (stop.abort(), NEVER) : plain(prompt)));
  await expect(here.describe({}, { signal: stop.signal })).rejects.toMatchObject({ name: "AbortError" });
  expect(here.kept()).toHaveLength(1);

  here.endpoint.answer = (prompt) => (isDescribing(prompt) && ++seen > 3 ? fault(401) : plain(prompt));
  const { features, failed } = await here.describe({ features: [5, 9, 3, 1] });
  expect([features.length, here.kept().length]).toEqual([2, 2]);
  expect(failed).toMatchObject(Array(2).fill({ reason: expect.stringContaining("API key") }));
  await expect(here.describe({ features: [5, 9, 3, 1] })).rejects.toThrow("API key");
});

test("a user's name and an import stay ahead, and another model's description is kept beside the first", async () => {
  const { describe, session, shown, endpoint, folder } = await start();
  await session.renameFeature({ feature: 5, name: "mine" });
  const labels = writeFile("labels.csv", "feature,description\n5,theirs\n", folder);
  const imported = await runCli(
    ["features", "import", labels, "--made-for-this-sae", "--model", TINY.model, "--sae", TINY.sae],
    {},
    folder,
  );
  expect(imported.status).toBe(0);
  await describe({ features: [5] });
  endpoint.models = [{ id: "larger" }];
  await describe({ features: [5] });
  await describe({ features: [5], force: true });
  expect((await shown(5)).map(({ text }) => text).slice(0, 4)).toEqual(["mine", "theirs", "thing 3", "thing 1"]);
});

test("a description that another run writes meanwhile is kept", async () => {
  const plain = answerPlainly();
  const { describe, endpoint, folder, kept } = await start();
  await describe({ features: [9] });
  const theirs = { ...kept()[0], feature: 5, description: "theirs", source: "another model" };
  endpoint.answer = (prompt) => (writeFile("tracescope.autointerp.jsonl", jsonLines(theirs), folder), plain(prompt));
  await describe({ features: [5] });
  expect(kept()).toMatchObject([{ description: "thing 1", earlier: [{ description: "theirs" }] }]);
});

test("without labels it takes the strongest features, and in a small file it gives no score", async () => {
  const { describe } = await start(answerPlainly(), jsonLines({ text: "rain and soup" }, { text: "bread" }));
  const strongest = { features: "ranked", top: 3 };
  expect(await describe(strongest)).toMatchObject({ requests: 3, features: Array(3).fill({ score: null }) });
  expect((await describe(strongest)).requests).toBe(0);
  await expect(describe({ features: [64] })).rejects.toThrow("no feature 64");
});

test("the lens's own model describes too", async () => {
  const { session, file } = await start();
  const { model, features, failed } = await session.describeFeatures({ file, features: [5] });
  expect(model).toBe("llama");
  expect([...features, ...failed]).toMatchObject([{ index: 5 }]);
});

/** It finds the even descriptions to be about the topic. */
function answerAndRate() {
  const plain = answerPlainly();
  return (prompt) => {
    if (!isRating(prompt)) return plain(prompt);
    const number = Number(/thing (\d+)/.exec(prompt)?.[1]);
    return completion(number === 2 ? "4" : number % 2 === 0 ? "5" : "1");
  };
}

test("a selection describes and rates the most selective features, and its list trains a probe", async () => {
  const { select, endpoint, session, file, folder } = await start(answerAndRate());
  const { features, rejected, list, requests } = await select();
  expect(endpoint.requests).toHaveLength(requests);
  expect(features).toMatchObject([
    { description: "thing 4", rating: 5, score: 0.5 },
    { description: "thing 2", rating: 4 },
  ]);
  expect(list).toBe(`${features[0].index},${features[1].index}`);

  const traces = await session.topFeatures({ file, top: 0 });
  const meanPeak = (label) => {
    const side = traces.filter((trace) => trace.label === label);
    const peaks = side.map((trace) => trace.features.find(({ index }) => index === rejected[0].index)?.activation ?? 0);
    return peaks.reduce((a, b) => a + b) / side.length;
  };
  const [positive, negative] = [traces[2].label, traces[3].label].map(meanPeak);
  expect(rejected[0].selectivity).toBeCloseTo((positive - negative) / (positive + negative), 4);
  expect((await select()).requests).toBe(4);

  const out = path.join(folder, "chosen.probe.json");
  const chosen = features.map(({ index }) => index);
  await session.train({ files: [file], features: chosen, chosenOn: [file], pooling: "max", penalty: "l1", out });
  expect(JSON.parse(readFileSync(out, "utf8")).training.penalty).toBe("l1");
});

test("a locked set steers no selection: not as its file, not by copies, and not by descriptions", async () => {
  const here = await start(answerAndRate());
  const gold = labelledRows(40, 7).map((row) => ({ ...row, text: row.text.replaceAll("the", "zzz") }));
  const locked = writeFile("gold.jsonl", jsonLines(...gold), here.folder);
  writeFile("tracescope.json", { version: 1, locked: ["gold.jsonl"] }, here.folder);
  await expect(here.select({ file: locked })).rejects.toMatchObject({ name: "LockedError" });
  expect(here.endpoint.requests).toEqual([]);

  const clean = await here.select({ dryRun: true });
  here.endpoint.answer = (prompt) => (isDescribing(prompt) ? completion("from gold") : completion("No"));
  await here.describe({ file: locked, features: "all", concurrency: 8 });
  here.endpoint.answer = answerAndRate();
  here.endpoint.requests.length = 0;
  const mixed = writeFile("mixed.jsonl", labelledFile(40) + jsonLines(...gold), here.folder);
  expect(await here.select({ file: mixed })).toMatchObject({
    requests: clean.requests,
    leftOut: [{ reason: "locked" }],
  });
  expect(here.endpoint.requests.filter(({ prompt }) => /zzz|from gold/.test(prompt))).toEqual([]);
});

test.each([
  ["<think>Is it\nrain?</think>\n\n**Words for rain**", "Words for rain"],
  ["Here is the phrase:\r\n\r\n“«rain» after a verb”.\r\nIt fires because…", "rain after a verb"],
  ['"wet" or "dry"', '"wet" or "dry"'],
  ["雨について", "雨について"],
])("the reply %j is the description %j", (text, description) => {
  expect(parseDescription({ text, end: "stop" })).toBe(description);
});
