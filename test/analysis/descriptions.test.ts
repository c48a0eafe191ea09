import { existsSync, readFileSync } from "node:fs";
import path from "node:path";
import { gzipSync } from "node:zlib";
import { expect, test } from "vitest";
import { importDescriptions } from "../../src/analysis/descriptions/import";
import { nameFeature, openNeuronpedia, readDescriptions } from "../../src/analysis/descriptions/sources";
import { BUNDLED_SAE_FOLDER } from "../../src/lenses/bundled";
import { Descriptions } from "../../src/sae/descriptions/descriptions";
import { openSae } from "../../src/sae/open-sae";
import { fixture, jsonLines, readJsonFile, scratchFolder, writeFile } from "../support/files";
import { AGREES, TINY_SAE } from "../support/lens";
import { LISTED_ID, listedSae, startNeuronpedia } from "../support/neuronpedia";

const [NAMES, IMPORTED] = ["tracescope.names.jsonl", "tracescope.descriptions.jsonl"];

async function workspaceWith(saeFolder = TINY_SAE, folder = scratchFolder()) {
  const { sae, featureNotes } = await (await openSae(saeFolder, AGREES)).load();
  const lens = { sae, descriptions: new Descriptions(featureNotes) };
  return {
    ...{ sae, lens, folder },
    row: (feature, name, rest = {}) => JSON.stringify({ version: 1, sae: sae.fingerprint, feature, name, ...rest }),
    text: () => readFileSync(path.join(folder, NAMES), "utf8"),
    name: (feature, name, note = undefined) => nameFeature(sae, folder, { feature, name, note }),
    import: (place, isVouchedFor = false) =>
      importDescriptions({ places: [place], sae, workspaceFolder: folder, isVouchedFor }, {}),
    read: () => readDescriptions(lens, folder),
    of: (feature) => lens.descriptions.of(feature),
  };
}

test("the user goes before an imported file, that before Neuronpedia, and that before the tokens", async () => {
  await startNeuronpedia();
  const here = await workspaceWith(listedSae());
  here.lens.descriptions.use("data", () => ({ text: "a, b", kind: "data", source: "tokens in a.jsonl" }));
  await (await openNeuronpedia(here.lens)).lookUp([0, 1, 2]);
  await here.import(writeFile("labels.csv", "feature,description\n0,zero\n1,one\n"), true);
  await here.name(0, "mine", "why");
  expect(await here.read()).toEqual([]);
  expect([0, 1, 2, 3].map(here.of)).toMatchObject([
    { text: "mine", source: "your name", note: "why" },
    { text: "one", source: "labels.csv" },
    { text: "about 2", source: "Neuronpedia, by some-model" },
    { text: "a, b" },
  ]);
  expect(here.lens.descriptions.all(0).map(({ kind }) => kind)).toEqual(["user", "imported", "neuronpedia", "data"]);
});

test("names lie in order, a line each, belong to one SAE, and survive being given at once", async () => {
  const here = await workspaceWith();
  const other = await workspaceWith(fixture("saes", "gated"), here.folder);
  await Promise.all([here.name(10, "ten", "a note"), here.name(2, "two"), here.name(5, "five")]);
  await here.name(10, "renamed");
  await here.name(5, " ");
  expect(here.text()).toBe(jsonLines(here.row(2, "two"), here.row(10, "renamed", { note: "a note" })));

  await other.name(2, "another two");
  await Promise.all([here.read(), other.read()]);
  expect([here.of(2).text, other.of(2).text, other.of(10)]).toEqual(["two", "another two", undefined]);
});

test("a file as a merge or an editor left it is read as far as it can be, and a rename loses none of it", async () => {
  const here = await workspaceWith();
  const lines = [
    "// ours",
    "<<<<<<< HEAD",
    here.row(1, "a"),
    here.row(1, "b"),
    "{broken",
    here.row(3, "c", { version: 2 }),
    here.row(4, "d", { by: "me" }),
  ];
  writeFile(NAMES, Buffer.from(`\uFEFF${lines.join("\r\n")}`, "utf16le"), here.folder);
  expect((await here.read()).map(({ line, message }) => `${line} ${message}`)).toEqual(
    [/^1 A merge/, /^3 An earlier line/, /^4 .*not valid JSON/, /^5 .*newer Trace Scope/].map((start) =>
      expect.stringMatching(start),
    ),
  );
  expect([1, 3].map((feature) => here.of(feature)?.text)).toEqual(["b", undefined]);
  await here.name(4, "e");
  expect(here.text()).toBe([...lines.slice(0, -1), here.row(4, "e", { by: "me" }), ""].join("\r\n"));
});

const exported = (id, ...indices) => {
  const [modelId, layer] = id.split("/");
  return jsonLines(
    ...indices.map((index, at) => ({
      modelId,
      layer,
      index: String(index),
      description: `row ${at}`,
      embedding: [0.1],
    })),
  );
};

test("a Neuronpedia export is imported from its folder with no question, the first of a feature's rows", async () => {
  const here = await workspaceWith(listedSae());
  const folder = scratchFolder();
  writeFile("explanations/batch-0.jsonl.gz", gzipSync(exported(LISTED_ID, 7, 7)), folder);
  writeFile(
    "explanations/batch-1.jsonl.gz",
    gzipSync(exported(LISTED_ID, 8) + exported("gpt2-small/8-res-jb", 9)),
    folder,
  );
  expect((await here.import(folder)).message).toMatch(/2 features.* 1 row about other SAEs/);
  await here.read();
  expect([7, 9].map(here.of)).toMatchObject([{ text: "row 0", source: "Neuronpedia export" }, undefined]);
});

test.each([
  [
    "labels.jsonl",
    jsonLines({ feature: 3, interp: "the who", autointerp: "the whole text" }, { feature: 4, interp: "" }),
  ],
  ["labels.json", { 3: "the whole text" }],
  ["labels.csv", "feature-id,layer,description\n3,5,the whole text\n"],
  ["labels.csv", "index,feature_id,label\n0,3,the whole text\n"],
  ["labels.csv", "\uFEFFFeature ID;Description\r\n3;the whole text\r\n"],
])("%s names no SAE, so it takes the user's word: %j", async (name, content) => {
  const here = await workspaceWith();
  const file = writeFile(name, content);
  expect((await here.import(file)).question).toMatch(/does not say which SAE/);
  expect(existsSync(path.join(here.folder, IMPORTED))).toBe(false);
  expect(await here.import(file, true)).toMatchObject({ problems: [] });
  await here.read();
  expect(here.of(3)).toMatchObject({ text: "the whole text", source: name });
});

test("an object from index to a row is imported with its scores", async () => {
  const here = await workspaceWith();
  await here.import(writeFile("a.json", { 1: { explanation: "one", score: 0.9 }, 2: "two" }), true);
  await here.read();
  expect([1, 2].map(here.of)).toMatchObject([{ text: "one", score: 0.9 }, { text: "two" }]);
});

test("an imported score and category are kept, and go with the description that they came with", async () => {
  const here = await workspaceWith();
  const { problems } = await here.import(
    writeFile("a.csv", "feature;description;Score;Category\n1;one;0,85;intent\n2;two;n/a;\n3;three;0;\n4;four;85 %;\n"),
    true,
  );
  expect(problems).toEqual(['Left out the score of 1 row, which is not a number. The first is "n/a".']);
  await here.read();
  expect([1, 2, 3, 4].map(here.of)).toMatchObject([
    { score: 0.85, category: "intent" },
    { score: undefined, category: undefined },
    { score: 0 },
    { score: 0.85 },
  ]);
  await here.import(writeFile("b.csv", "feature,description\n1,another\n"), true);
  await here.read();
  expect(here.of(1)).toEqual({ text: "another", kind: "imported", source: "b.csv" });
});

test.each([
  [exported("gpt2-small/8-res-jb", 1), /describes jbloom\/GPT2-Small-SAEs-Reformatted\/blocks\.8\.hook_resid_pre, not/],
  [jsonLines({ sae: "a".repeat(64), feature: 1, name: "x" }), /fingerprint starts with aaaa/],
  [jsonLines({ feature: 1, description: "x" }, { feature: 64, description: "y" }), /feature 64, and .* has only 64/],
  [exported("ours/3-res", 1) + exported("ours/4-res", 1), /several SAEs: ours\/3-res and ours\/4-res/],
  [jsonLines(...[3, 4].map((layer) => ({ layer, feature: 1, description: "x" }))), /several SAEs: layer 3 and layer 4/],
  [jsonLines({ feature: "16.000", description: "x" }), /is not a feature's index/],
  [jsonLines({ text: "a trace", label: 1 }), /holds no descriptions.*line 1/],
])("no word of the user's puts %s on this SAE", async (content, message) => {
  const here = await workspaceWith();
  await expect(here.import(writeFile("theirs.jsonl", content), true)).rejects.toThrow(message);
  expect(existsSync(path.join(here.folder, IMPORTED))).toBe(false);
});

test("each bundled feature is a word feature, or has a model-labelled description under the SAE's fingerprint", async () => {
  const { lens, read, of } = await workspaceWith(BUNDLED_SAE_FOLDER);
  expect(await read()).toEqual([]);
  const notes = readJsonFile(path.join(BUNDLED_SAE_FOLDER, "features.json"));
  const sources = Array.from({ length: lens.sae.network.features }, (_, feature) => of(feature).source);
  const others = sources.filter((_, feature) => !notes[feature].isWord);
  expect(others).toEqual(new Array(3826).fill("model-labelled"));
});
