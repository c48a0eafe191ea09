import { readdirSync, readFileSync } from "node:fs";
import path from "node:path";
import { expect, test } from "vitest";
import { buildPageUri } from "../../src/api/editor/files/pages";
import { ANSWERS } from "../support/answers";
import { objectsIn } from "../support/cli";
import { jsonLines, scratchFolder, writeFile } from "../support/files";
import { at, startAsExtension } from "../support/server";

const { trace, prompt, reply, choices, logprobs } = ANSWERS.models.llama;
const ORDER = { start: { kind: "end" }, strength: 1, temperature: 0, topP: 1, maxTokens: 16, samples: 1, seed: 0 };
const rowsIn = (file) => objectsIn(readFileSync(file, "utf8"));

test("each version of a growing page is read, however late the editor shows it, and ends as a trace file's page", async () => {
  const [server, folder] = [await startAsExtension(), scratchFolder()];
  const uri = buildPageUri(writeFile("a.jsonl", jsonLines({ messages: trace })), "0");
  const early = new Promise((resolve) =>
    server.connection.onNotification("tracescope/continuationGrew", ({ pages }) =>
      resolve(server.request("page", { uri: pages[1] }).then(({ text }) => ({ page: pages[1], text }))),
    ),
  );
  const { remark } = await server.request("continueTrace", { ...ORDER, uri, folder, direction: { feature: 3 } });
  const rows = rowsIn(path.join(folder, "continuation-1.jsonl"));
  expect(rows[0].token_ids).toEqual([...prompt, ...reply]);
  expect(remark).toBe("The reply was cut off at 16 tokens.");

  const { page, text } = await early;
  expect(text).toMatch(
    /^Trace 0:0:steered · steered by feature #3 at \+1.00, highlighted without steering · being written…/,
  );
  await server.open(page, text);
  expect((await server.reading(page)).tokens.length).toBeLessThan(rows[1].token_ids.length);
  await server.edit(page, 2, { text: (await server.request("page", { uri: page })).text });
  expect((await server.reading(page, 2)).tokens).toHaveLength(rows[1].token_ids.length);
});

test("a text is continued from the cursor, and one that cannot be leaves no file", async () => {
  const [server, folder, uri] = [await startAsExtension(), scratchFolder(), "file:///a.trace"];
  await server.open(uri, "The ferry\r\nleaves at nine.");
  const asking = server.request("continueTrace", { ...ORDER, uri, folder, start: { kind: "anew" } });
  await expect(asking).rejects.toThrow("no reply to regenerate");
  expect(readdirSync(folder)).toEqual([]);
  await server.request("continueTrace", { ...ORDER, uri, folder, cursor: at(1, 7) });
  expect(rowsIn(path.join(folder, "continuation-1.jsonl"))[0].text).toMatch(/^The ferry\nleaves(?! at nine)./su);
});

test("questions with choices are answered into a file, and those left out are named", async () => {
  const server = await startAsExtension();
  const file = writeFile("q.jsonl", jsonLines({ question: trace, choices }, { choices }));
  const input = { file, outFolder: path.dirname(file) };
  const { result, messages } = await server.request("runOperation", { operation: "askChoices", input });
  expect([result.answered, messages]).toEqual([
    1,
    [{ level: "error", text: expect.stringContaining('no "question"') }],
  ]);
  expect(rowsIn(result.output)[0].logprobs).toEqual(logprobs.map((sum) => expect.closeTo(sum, 3)));
});

test("the editor is asked before a run replaces a file, and a refusal leaves it", async () => {
  const server = await startAsExtension();
  const file = writeFile("q.jsonl", jsonLines({ question: trace, choices }));
  const out = writeFile("out.jsonl", jsonLines({ mine: true }));
  const [asked, answers] = [[], [false, true]];
  server.connection.onRequest("tracescope/approveReplacing", (question) => answers[asked.push(question.file) - 1]);
  const ask = () => server.run("askChoices", { file, out });

  await expect(ask()).rejects.toThrow("Cancelled");
  expect(rowsIn(out)).toEqual([{ mine: true }]);
  await ask();
  await ask();
  expect([asked, rowsIn(out)]).toMatchObject([[out, out], [{ choices }]]);
});
