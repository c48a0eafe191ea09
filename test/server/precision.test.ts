/** What the server does about the engine's settings while it works. */
import { expect, onTestFinished, test, vi } from "vitest";
import { Client } from "../../src/api/editor/client";
import { writeFile } from "../support/files";
import { labelledFile } from "../support/labelled";
import { listEngines, TINY_MODEL, tinyProbe } from "../support/lens";
import { startAsExtension } from "../support/server";

test.each([
  [{ precision: "exact", secondsLeft: 600 }, 20, 1],
  [{ precision: "exact", secondsLeft: 600 }, 3, 0],
  [{ precision: "exact", secondsLeft: 60 }, 20, 0],
  [{ precision: "fast", secondsLeft: 600 }, 20, 0],
  [{ secondsLeft: 600 }, 20, 0],
])("work that reports %j for %i s is said to be slow %i times", async (progress, seconds, expected) => {
  vi.useFakeTimers();
  onTestFinished(() => vi.useRealTimers());
  const [said, { signal }] = [[], new AbortController()];
  class Recorder extends Client {
    notify = (_, params) => said.push(params);
    createProgressBar = async () => ({ signal, report: vi.fn(), end: vi.fn() });
  }
  await new Recorder().withProgress(signal, async ({ onProgress }) => {
    for (let done = 0; done < seconds; done++) {
      onProgress({ title: "Reading", done, total: 1000, ...progress });
      await vi.advanceTimersByTimeAsync(1000);
    }
  });
  expect(said).toHaveLength(expected);
});

test("a job that is reading starts again when the precision is switched", async () => {
  // This lens has no blocks, and so passes the self-check of `fast`.
  const hook = "blocks.0.hook_resid_pre";
  const server = await startAsExtension({ model: TINY_MODEL, hook, probes: [tinyProbe({ hook })] });
  const scoring = server.run("score", { file: writeFile("many.jsonl", labelledFile(400)) });
  await expect.poll(() => listEngines(server.child.pid), { interval: 10 }).not.toEqual([]);
  await server.request("configure", { ...server.settings, precision: "fast" });
  const { result } = await scoring;
  expect(result.map(({ precision }) => precision)).toEqual(Array(400).fill("fast"));
});

test("the engine outlasts a change of probes, and starts anew when the lens is opened again for another reason", async () => {
  const server = await startAsExtension();
  const uri = (number) => `file:///${number}.trace`;
  async function read(number, changes) {
    if (changes) await server.request("configure", { ...server.settings, ...changes });
    await server.open(uri(number), `Text number ${number}.`);
    await server.reading(uri(number));
    await server.close(uri(number));
    return listEngines(server.child.pid);
  }
  const extraProbes = [tinyProbe({ name: "added" })];
  const [first, second, third] = [await read(1), await read(2, { extraProbes }), await read(3, { extraProbes })];
  expect(first).toHaveLength(1);
  expect(second).toEqual(first);
  expect(third).toHaveLength(1);
  expect(third).not.toEqual(first);
});
