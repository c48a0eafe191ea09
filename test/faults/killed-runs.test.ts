/** Kills while a model is being asked. */
import { readdirSync, readFileSync } from "node:fs";
import path from "node:path";
import { expect, onTestFinished, test } from "vitest";
import { objectsIn, runCli } from "../support/cli";
import { roughly, useSaboteur } from "../support/faults";
import { copyWith, jsonLines, scratchFolder, writeFile } from "../support/files";
import { labelledRows } from "../support/labelled";
import { allEngines, TINY_HOOK, TINY_MODEL } from "../support/lens";
import { startAsExtension } from "../support/server";
import { sycophancyRows } from "../support/sycophancy";

const LENS = { model: copyWith(TINY_MODEL, { "config.json": { max_position_embeddings: 1024 } }), hook: TINY_HOOK };
const writeRows = (rows) => writeFile("rows.jsonl", jsonLines(...rows));

const [choices, traces, questions] = [
  labelledRows(8).map(({ text }) => ({ question: text, choices: [" yes", " no"] })),
  labelledRows(6),
  sycophancyRows().slice(0, 4),
].map(writeRows);

/** The input of each operation that keeps a journal. */
const RUNS = {
  askChoices: (folder) => ({ file: choices, outFolder: folder }),
  judge: (folder) => ({ file: traces, question: "Is it raining?", outFolder: folder }),
  sycophancy: (folder) => ({ file: questions, withProbes: false, outFolder: folder }),
  persona: (folder) => ({
    ...{ questions: "gloomy", out: folder },
    ...{ protocols: ["harmfulness", "two-ai"], limit: 2, samples: 2, maxTokens: 2, temperature: 1, seed: 0 },
  }),
};

const rowsIn = (folder, suffix) =>
  readdirSync(folder)
    .filter((name) => name.endsWith(suffix))
    .flatMap((name) => objectsIn(readFileSync(path.join(folder, name), "utf8")));

async function killServerDuring(saboteur, server, name, params) {
  saboteur.arm("kill its parent", 5);
  server.run(name, params).catch(() => undefined);
  await expect.poll(saboteur.struck).toBeDefined();
  await expect.poll(() => server.child.signalCode).toBe("SIGKILL");
  await expect.poll(() => allEngines().map(({ pid }) => pid)).not.toContain(saboteur.struck());
}

test.each(Object.keys(RUNS))(
  "%s goes on after a killed server and a killed engine, to the same files",
  async (name) => {
    const saboteur = useSaboteur();
    const [calm, disturbed, server] = [scratchFolder(), scratchFolder(), await startAsExtension(LENS)];
    await server.run(name, RUNS[name](calm));

    await killServerDuring(saboteur, server, name, RUNS[name](disturbed));
    const [header, ...answers] = rowsIn(disturbed, ".journal");
    expect([header.version, answers.length > 0]).toEqual([1, true]);

    saboteur.arm("kill the engine");
    await (await startAsExtension(LENS)).run(name, RUNS[name](disturbed));
    expect(saboteur.struck()).toBeDefined();
    expect(readdirSync(disturbed)).toEqual(readdirSync(calm));
    for (const suffix of [".jsonl", ".journal"])
      expect(roughly(rowsIn(disturbed, suffix))).toBe(roughly(rowsIn(calm, suffix)));
  },
);

const ORDER = { start: { kind: "end" }, strength: 1, temperature: 1, topP: 1, maxTokens: 12, samples: 1, seed: 0 };

async function continuing() {
  const [server, uri] = [await startAsExtension(LENS), "file:///a.trace"];
  await server.open(uri, "The ferry leaves at");
  await server.reading(uri);
  const write = (folder) => server.request("continueTrace", { ...ORDER, uri, folder });
  const calm = scratchFolder();
  await write(calm);
  return { server, write, whole: rowsIn(calm, ".jsonl")[0] };
}

test("a continuation loses no token to a killed engine", async () => {
  const [saboteur, { write, whole }, folder] = [useSaboteur(), await continuing(), scratchFolder()];
  saboteur.arm("kill the engine", 5);
  await write(folder);
  expect(saboteur.struck()).toBeDefined();
  expect(rowsIn(folder, ".jsonl")).toEqual([whole]);
});

test("a continuation's file holds what has been written, should the server die", async () => {
  const [saboteur, { write, whole }, folder] = [useSaboteur(), await continuing(), scratchFolder()];
  saboteur.arm("stall", 12);
  write(folder).catch(() => undefined);
  await expect.poll(saboteur.struck).toBeDefined();
  onTestFinished(() => void process.kill(saboteur.struck(), "SIGKILL"));
  const fewest = whole.token_ids.length - ORDER.maxTokens + 4;
  await expect.poll(() => rowsIn(folder, ".jsonl").at(0)?.token_ids.length).toBeGreaterThan(fewest);
  const [{ end, token_ids }] = rowsIn(folder, ".jsonl");
  expect([end, token_ids]).toEqual(["unfinished", whole.token_ids.slice(0, token_ids.length)]);
});

test.skipIf(process.platform === "win32")("ask continue prints what it has when it is interrupted", async () => {
  const saboteur = useSaboteur();
  saboteur.arm("stall", 12);
  const file = writeFile("a.txt", "The ferry leaves at");
  const running = runCli(["ask", "continue", file, "--model", LENS.model, "--device", "cpu", "--json"]);
  await expect.poll(saboteur.struck).toBeDefined();
  running.child.kill("SIGINT");
  const { status, objects } = await running;
  expect([status, objects()]).toMatchObject([
    130,
    [{ end: "unfinished", text: expect.stringMatching(/^The ferry leaves at./s) }],
  ]);
});

test.skipIf(process.platform === "win32")("Ctrl+C that reaches the engine first is no crash", async () => {
  const saboteur = useSaboteur();
  saboteur.arm("stall", 12);
  const file = writeFile("a.txt", "The ferry leaves at");
  const running = runCli(["ask", "continue", file, "--model", LENS.model, "--device", "cpu", "--json"]);
  await expect.poll(saboteur.struck).toBeDefined();
  process.kill(saboteur.struck(), "SIGINT");
  expect(await running).toMatchObject({ status: 130, stderr: expect.not.stringContaining("engine stopped") });
});
