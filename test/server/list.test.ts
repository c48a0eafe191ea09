import { appendFileSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import path from "node:path";
import { pathToFileURL } from "node:url";
import { expect, test } from "vitest";
import { jsonLines, writeFile } from "../support/files";
import { startAsExtension } from "../support/server";

/** A server, and a file in its workspace. */
async function startWith(name, content) {
  const server = await startAsExtension();
  const file = writeFile(name, content, server.settings.workspaceFolder);
  const uri = pathToFileURL(file).href;
  return {
    ...server,
    file,
    uri,
    openFile: (insist = false) => server.request("openTraceFile", { uri, insist }),
    ids: async (changes = {}) => (await server.list(uri, changes)).traces.map(({ id }) => id),
    problemLines: () =>
      server
        .sent("publishDiagnostics")
        .at(-1)
        ?.diagnostics.map(({ range }) => range.start.line) ?? [],
  };
}

test("listing a file loads nothing, and puts its problems in Problems", async () => {
  const server = await startWith("a.jsonl", jsonLines({ id: "a", text: "one" }, "{oops", { id: "a", text: "two" }));
  expect(await server.openFile()).toBe(true);
  const { traces, problems } = await server.list(server.uri);
  const pages = await Promise.all(traces.map(({ page }) => server.request("page", { uri: page })));

  expect(pages.map(({ text }) => text.split("\n")[4])).toEqual(["one", "two"]);
  expect([problems, server.problemLines()]).toEqual([2, [1, 2]]);
  expect(await server.request("findPage", { uri: server.uri, line: 2, column: 3 })).toBe(traces[1].page);
  expect(server.sent("lensChanged")).toEqual([]);
});

test("rows that share a line are told apart by column", async () => {
  const text = JSON.stringify([{ text: "é".repeat(50) }, { text: "b" }, { text: "c" }]);
  const server = await startWith("a.json", text);
  const column = Buffer.byteLength(text.slice(0, text.indexOf('"b"')));
  expect(await server.request("findPage", { uri: server.uri, line: 0, column })).toBe(
    (await server.list(server.uri)).traces[1].page,
  );
});

test("fields that cannot be told are asked about, and the answers are kept beside what the user typed", async () => {
  const server = await startWith("data/a.csv", "q,said,verdict\nWhy?,No.,refused\nHow?,So.,helped\n");
  const { uri, settings } = server;
  const workspaceFile = path.join(settings.workspaceFolder, "tracescope.json");
  writeFileSync(workspaceFile, `// mine\n${readFileSync(workspaceFile, "utf8")}`);
  expect(await server.openFile()).toBe(false);
  expect((await server.openFile(true)).fields).toEqual([
    { name: "q", value: "Why?" },
    { name: "said", value: "No." },
    { name: "verdict", value: "refused" },
  ]);

  await server.request("keepAnswers", {
    uri,
    answers: { textField: "said", promptField: "q", reasoningField: null, labelField: "verdict" },
  });
  expect(await server.list(uri)).toMatchObject({
    hasUnknownLabels: true,
    traces: [{ label: "refused", positive: null, firstWords: "Why?" }, {}],
  });
  expect(await server.request("listLabels", { uri })).toMatchObject([
    { label: "refused", count: 1 },
    { label: "helped" },
  ]);

  await server.request("keepAnswers", { uri, answers: { positive: ["refused"] } });
  expect(await server.ids({ filter: "is:negative" })).toEqual(["1"]);
  const [comment, ...rest] = readFileSync(workspaceFile, "utf8").split("\n");
  expect([comment, JSON.parse(rest.join(""))]).toMatchObject([
    "// mine",
    {
      lenses: { tiny: {} },
      files: { "data/a.csv": { textField: "said", promptField: "q", labelField: "verdict", positive: ["refused"] } },
    },
  ]);
});

test("a label that reads as no answer is listed as negative once it is named so", async () => {
  const server = await startWith("a.csv", "text,label\nA.,ok\nB.,error\nC.,unsure\n");
  await server.request("keepAnswers", { uri: server.uri, answers: { positive: ["ok"], negative: ["error"] } });
  expect(await server.ids({ filter: "is:negative" })).toEqual(["1"]);
});

test("the editor asks again where a stored encoding is out of date", async () => {
  const server = await startWith("a.csv", "text,label\nCafé.,1\n");
  const keep = (encoding) => server.request("keepAnswers", { uri: server.uri, answers: { encoding } });
  await keep("cp1252");
  expect(await server.openFile(true)).toEqual({ fault: expect.stringContaining("valid UTF-8") });
  await keep("utf-8");
  expect(await server.list(server.uri)).toMatchObject({ traces: [{ firstWords: "Café." }] });
});

test("a file that is appended to grows, and a half-written row is a problem only until it is whole", async () => {
  const server = await startWith(
    "a.jsonl",
    `${jsonLines({ text: "a" }, "{oops")}${jsonLines({ text: "c" })}{"text": "d`,
  );
  expect([await server.ids(), await server.ids({ filter: "needle" }), server.problemLines()]).toEqual([
    ["0", "2"],
    [],
    [1, 3],
  ]);

  appendFileSync(server.file, `"}\n${jsonLines({ text: "a needle" })}`);
  await expect.poll(() => server.ids({ filter: "needle" })).toEqual(["4"]);
  await expect.poll(server.problemLines).toEqual([1]);
  expect([await server.ids(), server.sent("fileChanged").length > 0]).toEqual([["0", "2", "3", "4"], true]);
});

test("a file that is rewritten, removed and written again is followed", async () => {
  const server = await startWith("a.jsonl", jsonLines({ id: "a", text: "old" }));
  const [{ page }] = (await server.list(server.uri)).traces;
  writeFileSync(server.file, jsonLines({ id: "b", text: "put first" }, { id: "a", text: "new" }));
  expect((await server.request("page", { uri: page })).text).toContain("\nnew\n");

  rmSync(server.file);
  await expect.poll(() => server.ids().catch(({ message }) => message)).toContain("there is no such file");
  writeFileSync(server.file, jsonLines({ id: "c", text: "back" }));
  await expect.poll(() => server.ids().catch(String)).toEqual(["c"]);
});

test("a folder gains the files that are put in it", async () => {
  const server = await startWith("logs/1.txt", "one");
  const ids = async () => (await server.list(pathToFileURL(path.dirname(server.file)).href)).traces.map(({ id }) => id);
  expect(await ids()).toEqual(["1.txt"]);
  writeFile("2.json", [{ text: "two" }], path.dirname(server.file));
  await expect.poll(ids).toEqual(["1.txt", "2.json:0"]);
});

test("the list is filtered by text, field and label, and sorted", async () => {
  const server = await startWith("a.json", [
    { id: "t10", label: "Not AF", text: `${"Long. ".repeat(2000)}The Red fox`, topic: "zoo life" },
    { id: "t9", label: "af", text: "a fox, red" },
    { id: "t11", text: "" },
  ]);
  const filtered = {
    "RED fox": ["t10", "t9"],
    '"red fox"': ["t10"],
    "topic:zoo_life": ["t10"],
    "label:af": ["t9"],
    'fox label:"not af"': ["t10"],
    t11: ["t11"],
    wolf: [],
  };
  for (const [filter, ids] of Object.entries(filtered)) await expect.poll(() => server.ids({ filter })).toEqual(ids);
  expect(await server.ids({ order: "Id" })).toEqual(["t9", "t10", "t11"]);
  expect(await server.ids({ order: "Label", from: 1 })).toEqual(["t9", "t10"]);
});

test("scores sort and filter the list, follow their traces, and go with the lens", async () => {
  const rows = ["", "the first text", "another one", "and a third"].map((text) => ({ id: text, text }));
  const server = await startWith("a.jsonl", jsonLines(...rows));
  const { uri } = server;
  await server.scoreAll(uri);
  const { traces, scored } = await server.list(uri);
  const rising = traces
    .slice(1)
    .sort((a, b) => a.score.value - b.score.value)
    .map(({ id }) => id);
  expect([scored, await server.ids({ order: "Lowest score first" })]).toEqual([4, [...rising, "0"]]);
  expect(await server.ids({ order: "Highest score first" })).toEqual([...rising.toReversed(), "0"]);
  expect(await server.ids({ filter: "is:flagged" })).toEqual(
    traces.filter(({ score }) => score?.value > 0).map(({ id }) => id),
  );

  const next = (page, step) =>
    server.request("findInList", { uri, order: "Lowest score first", filter: "", probe: "tiny", page, step });
  expect((await next((await next("", 1)).page, 1)).id).toBe(rising[1]);
  expect(await next(traces[0].page, 1)).toBeNull();

  writeFileSync(server.file, jsonLines({ text: "new" }, rows[2]));
  await expect
    .poll(async () => (await server.list(uri)).traces.map(({ score }) => score))
    .toEqual([undefined, traces[2].score]);
  await server.request("configure", server.settings);
  expect((await server.list(uri)).scored).toBe(0);
});

test("a file of many batches is whole, in order, and searched to its end", async () => {
  const server = await startWith(
    "a.csv",
    `text\n${Array.from({ length: 12_000 }, (_, row) => `row ${row}.\n`).join("")}`,
  );
  await expect
    .poll(() => server.list(server.uri, { from: 11_999 }))
    .toMatchObject({ state: "whole", total: 12_000, traces: [{ id: "11999", firstWords: "row 11999." }] });
  await expect.poll(() => server.ids({ filter: '"row 11998."' })).toEqual(["11998"]);
});
