import { cpSync } from "node:fs";
import { pathToFileURL } from "node:url";
import { expect, test } from "vitest";
import { buildPageUri } from "../../src/api/editor/files/pages";
import { jsonLines, scratchFolder, writeFile } from "../support/files";
import { labelledRows } from "../support/labelled";
import { TINY, tinyProbe } from "../support/lens";
import { at, startAsExtension } from "../support/server";

const TEXT = "It is the rain.\nI will not go! Is the note in the box, or in the bag, or in the car?";
const textIn = (text, { start, end }) => text.split("\n")[start.line].slice(start.character, end.character);

async function withPage() {
  const server = await startAsExtension({ ...TINY, probes: [tinyProbe()] });
  const file = writeFile("set.jsonl", jsonLines({ id: "own", text: TEXT }, ...labelledRows(5)));
  const uri = buildPageUri(file, "own");
  const { text } = await server.request("page", { uri });
  await server.open(uri, text, "trace-page");
  const explain = async (input) => (await server.run("explain", { file, top: 0, ...input })).result;
  return { ...server, file, uri, text, explain, read: await server.reading(uri) };
}

test("a sentence leads to its text on the page, and in a document for as long as that is unchanged", async () => {
  const { request, open, explain, uri, text } = await withPage();
  const { sentences, score } = await explain({ ids: ["own"] });
  const { place } = sentences.find(({ number }) => number === 2);
  expect(textIn(text, await request("locateInTrace", { uri, place }))).toBe("I will not go!");

  const document = { uri: "file:///a.trace", turns: [{ role: "text", text: TEXT }] };
  await open(document.uri, TEXT);
  expect(
    (await explain({ file: "a.trace", trace: { id: "a", label: null, turns: document.turns } })).score,
  ).toBeCloseTo(score, 5);
  expect(textIn(TEXT, await request("locateInTrace", { ...document, place }))).toBe("I will not go!");
  await open(document.uri, `So. ${TEXT}`);
  await expect(request("locateInTrace", { ...document, place })).rejects.toThrow("has changed");
});

test("the list follows the explanation, and is ranked by unusualness once the file has been read", async () => {
  const { request, explain, uri, file } = await withPage();
  const { features } = await explain({ ids: ["own"] });
  const listed = await request("featuresIn", { uri, order: "contribution" });
  const indices = (some) => some.map(({ index }) => index);
  expect(listed.rankedBy).toBe("what each adds to tiny");
  expect(indices(listed.features)).toEqual(indices(features.filter(({ isWord }) => !isWord).slice(0, 25)));

  expect((await request("featuresIn", { uri, order: "unusual" })).rankedBy).toBe("peak activation");
  await request("featureUsage", { feature: 0, dataset: pathToFileURL(file).href, reach: "all" });
  expect((await request("featuresIn", { uri, order: "unusual" })).rankedBy).toBe("how unusual each is for this file");
});

test("a hover has the features that only restate a token after the others", async () => {
  const sae = scratchFolder();
  cpSync(TINY.sae, sae, { recursive: true });
  const notes = Array.from({ length: 64 }, (_, index) => ({ description: "", maximum: 1, isWord: index % 2 === 0 }));
  writeFile("features.json", notes, sae);
  const { open, reading, request, connection } = await startAsExtension({ ...TINY, sae });
  const [uri, position] = ["file:///a.trace", at(0, 12)];
  await open(uri, TEXT);
  await reading(uri);
  const strongest = (await request("featuresAt", { uri, position })).map(({ index }) => index);
  const { contents } = await connection.sendRequest("textDocument/hover", { textDocument: { uri }, position });
  const shown = [...contents.value.matchAll(/\[#(\d+)\]/g)].map(([, index]) => Number(index));
  expect(shown).toEqual(strongest.toSorted((first, second) => (second % 2) - (first % 2)).slice(0, 5));
  expect(shown).not.toEqual(strongest.slice(0, 5));
});
