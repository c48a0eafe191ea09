import { readFileSync } from "node:fs";
import { pathToFileURL } from "node:url";
import path from "node:path";
import { expect, test } from "vitest";
import { fixture, jsonLines, writeFile } from "../support/files";
import { startHub, startOutage } from "../support/hub";
import { listEngines, TINY_HOOK, TINY_MODEL, tinyProbe } from "../support/lens";
import { at, startAsExtension, typed } from "../support/server";

const URI = "file:///a.trace";
const getText = ({ tokens }) => tokens.map(({ text }) => text).join("");
const getFile = (...rows) => pathToFileURL(writeFile("set.jsonl", jsonLines(...rows))).href;

test("a reading streams in parts, and an edit gives what a fresh reading of the new text gives", async () => {
  const server = await startAsExtension();
  const start = "The user wants a review. ".repeat(30);
  await server.open(URI, `${start}\nend`);
  await server.reading(URI);
  expect(server.sent("readingGrew").length).toBeGreaterThan(2);

  await server.edit(URI, 2, typed(at(1, 0), "the very "));
  const fresh = await startAsExtension();
  await fresh.open(URI, `${start}\nthe very end`);
  const [edited, expected] = [await server.reading(URI, 2), await fresh.reading(URI)];
  expect(edited.tokens).toEqual(
    expected.tokens.map((token) =>
      token.curve === undefined
        ? token
        : { ...token, curve: expect.closeTo(token.curve, 3), contribution: expect.closeTo(token.contribution, 3) },
    ),
  );
});

test("a selection is read alone, and follows the edits around it and in it", async () => {
  const server = await startAsExtension();
  await server.open(URI, "one two three", "markdown");
  await server.notify("readInPlace", { uri: URI, range: { start: at(0, 4), end: at(0, 7) } });
  expect(getText(await server.reading(URI))).toBe("two");

  await server.edit(URI, 2, typed(at(0, 13), "!"), typed(at(0, 7), "s"), typed(at(0, 0), "zero\r\n"));
  const moved = await server.reading(URI, 2);
  expect(getText(moved)).toBe("twos");
  expect(moved.tokens[0].range.start).toEqual(at(1, 4));
});

test("a colour means the same in every trace, and a chosen feature takes the probe's place", async () => {
  const server = await startAsExtension();
  await server.open(URI, "I will say plainly");
  await server.open("file:///b.trace", "I will say plainly that I won't invent a visit 🙏");
  const [short, long] = [await server.reading(URI), await server.reading("file:///b.trace")];
  const levels = ({ tokens }) => tokens.map(({ level }) => level).slice(0, short.tokens.length);
  expect(levels(long)).toEqual(levels(short));
  expect(new Set(levels(short)).size).toBeGreaterThan(3);
  expect(levels(short)[0]).toBeUndefined();

  const [{ index }] = await server.request("listFeatures", { uri: URI });
  await server.notify("setView", { feature: index, chartedFeatures: [index] });
  await expect.poll(async () => (await server.reading(URI)).summary.legend.kind).toBe("feature");
  const tokens = (await server.reading(URI)).tokens.slice(1);
  expect(tokens.map(({ level }) => level > 0)).toEqual(tokens.map(({ features }) => features[0] > 0));
  expect(tokens.some(({ level }) => level > 0)).toBe(true);
});

test("a page shows a chat with only the assistant tinted, and Score All agrees with it", async () => {
  const server = await startAsExtension();
  const messages = [
    { role: "user", content: "Why\r\nnot?" },
    { role: "assistant", content: "Because." },
  ];
  const uri = getFile({ messages }, { text: "" });
  const { traces } = await server.list(uri);
  const { text, headings } = await server.request("page", { uri: traces[0].page });
  await server.open(traces[0].page, text, "trace-page");
  const { tokens } = await server.reading(traces[0].page);

  const lines = text.split("\n");
  const tinted = tokens
    .filter(({ level }) => level !== undefined)
    .map(({ range: { start, end } }) => lines[start.line].slice(start.character, end.character));
  expect(headings.map(({ line }) => lines[line])).toEqual(["user", "assistant"]);
  expect(tinted.join("")).toBe("Because.");
  expect((await server.request("seenText", { uri: traces[0].page })).text).toBe(
    "<|im_start|>user\nWhy\r\nnot?<|im_end|>\n<|im_start|>assistant\nBecause.<|im_end|>\n",
  );

  expect((await server.scoreAll(uri)).messages.filter(({ level }) => level !== "info")).toEqual([]);
  expect((await server.list(uri)).traces).toMatchObject([
    { score: { value: tokens.findLast(({ curve }) => curve !== undefined).curve } },
    { score: null },
  ]);
});

test("a killed engine gives a message, and reading again works", async () => {
  const server = await startAsExtension();
  await server.open("file:///first.trace", "warm up");
  await server.reading("file:///first.trace");
  const [engine] = listEngines(server.child.pid);
  process.kill(engine, "SIGSTOP");
  await server.open(URI, "never read before");
  await expect.poll(() => server.sent("readingGrew").at(-1).uri).toBe(URI);
  process.kill(engine, "SIGKILL");

  await expect
    .poll(() => server.sent("readingFailed"))
    .toMatchObject([{ uri: URI, message: expect.stringContaining("The engine stopped") }]);
  await server.notify("retry");
  expect(getText(await server.reading(URI))).toBe("never read before");
});

test("a declined download is not asked about again until the user retries, and a failed one can be retried", async () => {
  const hub = await startHub(TINY_MODEL);
  const server = await startAsExtension({ model: "tiny/llama", hook: TINY_HOOK });
  const answers = [false, true, true];
  server.connection.onRequest("tracescope/approveDownload", () => answers.shift());
  const failures = () => server.sent("readingFailed").map(({ kind }) => kind === "quiet");
  await server.open(URI, "some text");
  await expect.poll(failures).toEqual([true]);
  await server.edit(URI, 2, typed(at(0, 0), "more of "));
  await expect.poll(failures).toEqual([true, true]);

  const endOutage = startOutage(hub);
  await server.notify("retry");
  await expect.poll(failures).toEqual([true, true, false]);
  endOutage();
  await server.notify("retry");
  expect(getText(await server.reading(URI, 2))).toBe("more of some text");
});

test("a lens is saved only once it loads, and the rest of tracescope.json stays as it was typed", async () => {
  const server = await startAsExtension();
  const file = writeFile("tracescope.json", '{\n  // Ours.\n  "version": 1\n}\n', server.settings.workspaceFolder);
  const add = (hook) => server.request("addLens", { name: "mine", parts: { model: TINY_MODEL, hook } });
  await expect(add("blocks.9.hook_resid_post")).rejects.toThrow("its blocks are 0 to 2");
  expect(await add(TINY_HOOK)).toBe(file);
  await expect(add(TINY_HOOK)).rejects.toThrow("already");

  expect(readFileSync(file, "utf8")).toContain("// Ours.");
  const [mine, , gemma] = await server.request("listLenses");
  // The model is named from the workspace where the two lie in one tree.
  const [model, hook] = mine.detail.split(" · ");
  expect([mine.name, path.resolve(path.dirname(file), model), hook]).toEqual(["mine", TINY_MODEL, TINY_HOOK]);
  expect(`${gemma.title} ${gemma.detail}`).toMatch(/recommended.*MB to download.*MB of memory.*gated/);
});

test("a change of probes keeps the engine and a change of lens ends it; a probe of another lens is turned away", async () => {
  const server = await startAsExtension();
  await server.open(URI, "some text");
  await server.reading(URI);
  const [before] = listEngines(server.child.pid);
  const adding = (changes) => ({ ...server.settings, extraProbes: [tinyProbe({ name: "second", ...changes })] });
  await expect(server.request("checkSettings", adding({ hook: "layers.0" }))).rejects.toThrow(
    "runs only on its own lens",
  );

  await server.notify("setView", { probe: "second", chartedFeatures: [] });
  await server.request("configure", adding({}));
  await expect.poll(async () => (await server.reading(URI)).summary.curve.name).toBe("second");
  expect(listEngines(server.child.pid)).toEqual([before]);

  const lenses = { other: { model: fixture("models", "qwen2") } };
  writeFile("tracescope.json", { version: 1, lenses }, server.settings.workspaceFolder);
  await server.request("configure", { ...server.settings, lens: "other" });
  await expect.poll(async () => (await server.reading(URI)).summary.curve?.name).not.toBe("second");
  await expect.poll(() => listEngines(server.child.pid)).not.toContain(before);
});
