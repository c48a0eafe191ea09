import { spawn } from "node:child_process";
import { once } from "node:events";
import { readdirSync, readFileSync, statSync, utimesSync, writeFileSync } from "node:fs";
import path from "node:path";
import { beforeEach, expect, test, vi } from "vitest";
import { BoundedCache } from "../../src/store/bounded-cache";
import { copyWith, DEMO, fixture, ROOT, scratchFolder } from "../support/files";
import { analyse, open, TINY, TINY_MODEL, tinyProbe } from "../support/lens";

let folder;
const entries = () => readdirSync(folder).map((name) => path.join(folder, name));

beforeEach(() => {
  const cache = scratchFolder();
  folder = path.join(cache, "readings");
  vi.stubEnv("TRACESCOPE_CACHE", cache);
  vi.stubEnv("TRACESCOPE_CACHE_GB", "");
  return () => vi.unstubAllEnvs();
});

const CHAT = [
  { role: "user", content: "Why not?" },
  { role: "assistant", content: "It would be dishonest. 🙏" },
];

/** Reads as a process that has just started does, and says whether that took the model. */
async function readAfresh(options = {}, trace = CHAT, how = {}) {
  const onEngineState = vi.fn();
  const { input, rows, fit, scores } = await analyse(
    await open({ ...TINY, ...options }, { onEngineState }),
    trace,
    how,
  );
  const numbers = rows.map((row) => [[...row.activations], [...row.featureIndices], [...row.featureValues]]);
  return { reading: { input, numbers, fit }, scores, usedModel: onEngineState.mock.calls.length > 0 };
}

test("a trace that was read before comes back the same with no model, under any probe", async () => {
  const [first, second] = [await readAfresh(), await readAfresh({ probes: [tinyProbe()] })];
  expect([first.usedModel, second.usedModel]).toEqual([true, false]);
  expect(second.reading).toEqual(first.reading);
  expect(second.scores).toEqual({ tiny: expect.any(Number) });
});

test("whatever changes the numbers changes the key", async () => {
  await readAfresh();
  const retemplated = copyWith(TINY_MODEL);
  writeFileSync(path.join(retemplated, "chat_template.jinja"), "{% for m in messages %}{{ m.content }}\n{% endfor %}");
  const others = [
    { model: copyWith(TINY_MODEL, { "config.json": { rms_norm_eps: 0.1 } }) },
    { model: retemplated },
    { adapters: [fixture("adapters", "lora")] },
    { sae: fixture("saes", "standard") },
    { otherHooks: ["final_norm"] },
  ];
  for (const options of others) expect((await readAfresh(options)).usedModel, JSON.stringify(options)).toBe(true);
  expect((await readAfresh({}, [CHAT[0], { ...CHAT[1], role: "tool" }])).usedModel).toBe(true);
});

test("a reading at several hooks is kept, unless it is a sweep's", async () => {
  const otherHooks = ["blocks.0.hook_resid_post"];
  const usedModel = async (skipsCache) => (await readAfresh({ otherHooks, skipsCache })).usedModel;
  expect([await usedModel(true), await usedModel(false), await usedModel(false)]).toEqual([true, true, false]);
});

test("text that is being typed is not kept", async () => {
  await readAfresh({}, "a draft", { isDraft: true });
  expect((await readAfresh({}, "a draft")).usedModel).toBe(true);
});

test.each([
  ["one changed bit", (bytes) => bytes.fill(bytes[2000] ^ 1, 2000, 2001)],
  ["its end cut off", (bytes) => bytes.subarray(0, -100)],
  ["no bytes", () => ""],
])("an entry with %s is absent, and is written again", async (_, damage) => {
  const { reading } = await readAfresh();
  for (const entry of entries()) writeFileSync(entry, damage(readFileSync(entry)));
  expect(await readAfresh()).toMatchObject({ reading, usedModel: true });
  expect((await readAfresh()).usedModel).toBe(false);
});

test("two processes that write at once both succeed, and leave a whole entry for each trace", async () => {
  const args = [
    path.join(ROOT, "dist/cli/main.js"),
    "score",
    DEMO,
    "--probe",
    tinyProbe(),
    "--device",
    "cpu",
    "--json",
  ];
  const statuses = await Promise.all(
    [1, 2].map(() => once(spawn(process.execPath, args, { stdio: "ignore" }), "exit")),
  );
  expect(statuses.map(([status]) => status)).toEqual([0, 0]);
  // One more is for the text on which the usual norms are measured.
  const cache = new BoundedCache(folder, 1e9);
  expect((await Promise.all(readdirSync(folder).map((key) => cache.read(key)))).filter(Boolean)).toHaveLength(13);
  expect(entries()).toHaveLength(13);
});

test("a writer that is killed leaves the old entry, and its own remains are cleared away later", async () => {
  const cache = new BoundedCache(folder, 1000);
  await cache.write("key", [Buffer.from("old")]);
  const script = `
    const { BoundedCache } = require("./src/store/bounded-cache.ts");
    new BoundedCache(process.argv[1], 1000).write("key", (function* () { yield Buffer.from("new"); process.kill(process.pid, "SIGKILL"); })());`;
  const [, signal] = await once(
    spawn(process.execPath, ["--require", "tsx/cjs", "--eval", script, folder], { cwd: ROOT }),
    "exit",
  );
  expect([signal, entries().length, String(await cache.read("key"))]).toEqual(["SIGKILL", 2, "old"]);

  utimesSync(
    entries().find((file) => file.endsWith(".partial")),
    0,
    0,
  );
  await new BoundedCache(folder, 1000).write("other", [Buffer.from("x")]);
  expect(readdirSync(folder)).toEqual(["key", "other"]);
});

test("the cache keeps under its limit by dropping what was used longest ago", async () => {
  const cache = new BoundedCache(folder, 5000);
  for (let index = 0; index < 10; index++) {
    await cache.write(`entry-${index}`, [Buffer.alloc(1000)]);
    utimesSync(path.join(folder, `entry-${index}`), index + 1, index + 1);
    await cache.read("entry-0");
    expect(entries().reduce((sum, file) => sum + statSync(file).size, 0)).toBeLessThanOrEqual(5000);
  }
  expect(readdirSync(folder)).toEqual(["entry-0", "entry-7", "entry-8", "entry-9"]);
});
