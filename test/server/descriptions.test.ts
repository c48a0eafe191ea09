import { expect, test } from "vitest";
import { at, startAsExtension, startServer } from "../support/server";
import { TINY, TINY_MODEL, TINY_SAE } from "../support/lens";
import { explained, listedSae, startNeuronpedia } from "../support/neuronpedia";
import { writeFile } from "../support/files";

const URI = "file:///a.trace";
const CURSOR = { textDocument: { uri: URI }, position: at(0, 7) };

async function reading(sae = TINY_SAE) {
  const server = await startAsExtension({ ...TINY, sae });
  await server.open(URI, "some words to read");
  return { ...server, hovered: async () => (await server.hover(URI, 0, 7)).contents.value };
}

test("standard rename names the token's strongest feature, and edits no text", async () => {
  const server = await reading();
  const strongest = /#(\d+)/.exec(await server.hovered())[1];
  expect((await server.connection.sendRequest("textDocument/prepareRename", CURSOR)).placeholder).toBe(`#${strongest}`);
  const edit = await server.connection.sendRequest("textDocument/rename", {
    ...CURSOR,
    newName: `#${strongest} my own`,
  });
  expect(edit).toEqual({ changes: {} });
  expect(await server.hovered()).toMatch(new RegExp(String.raw`#${strongest}\b.*"my own \\\(your name.*\| my own`));

  const named = await server.request("getFeatureName", { feature: Number(strongest) });
  await expect(server.request("setFeatureName", { ...named, sae: "a".repeat(64) })).rejects.toThrow("another SAE now");
  const lines = `${JSON.stringify({ version: 1, ...named, name: "from a colleague" })}\n{broken\n`;
  writeFile("tracescope.names.jsonl", lines, server.settings.workspaceFolder);
  await server.notify("rereadDescriptions", {});
  await expect.poll(server.hovered).toContain("from a colleague");
  expect(
    server.sent("publishDiagnostics").findLast(({ uri }) => uri.endsWith("names.jsonl")).diagnostics,
  ).toMatchObject([{ range: { start: { line: 1 } } }]);
});

test("Neuronpedia hears nothing without consent, and a hover does not wait for it", async () => {
  let release;
  const held = new Promise((resolve) => (release = resolve));
  const mock = await startNeuronpedia(() => held.then(() => explained("from afar")));
  const server = await reading(listedSae());
  let [questions, agrees] = [0, false];
  server.connection.onRequest("tracescope/approveNeuronpedia", () => (questions++, agrees));
  await server.hovered();
  await expect.poll(() => questions).toBe(1);

  const plain = startServer(["--model", TINY_MODEL, "--sae", listedSae(), "--device", "cpu"]);
  await plain.initialize();
  await plain.open(URI, "some words to read");
  await plain.hover(URI, 0, 7);
  expect(mock.requests).toEqual([]);

  agrees = true;
  await server.hovered();
  await expect.poll(() => mock.requests).toHaveLength(1);
  expect(await server.hovered()).not.toContain("from afar");
  release();
  await expect.poll(() => server.sent("descriptionsChanged")).not.toEqual([]);
  expect(await server.hovered()).toContain("from afar \\(Neuronpedia");
});

test("a failure of Neuronpedia is told once, and hovers go on", async () => {
  const mock = await startNeuronpedia(() => [429, { error: "Rate limit exceeded" }]);
  const server = await reading(listedSae());
  server.connection.onRequest("tracescope/approveNeuronpedia", () => true);
  const before = await server.hovered();
  await expect.poll(() => server.sent("showMessage")).toHaveLength(1);
  expect(await server.hovered()).toBe(before);
  expect([server.sent("showMessage"), mock.requests]).toMatchObject([
    [{ message: expect.stringContaining("limit") }],
    { length: 1 },
  ]);
});
