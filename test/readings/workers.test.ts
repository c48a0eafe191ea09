import { availableParallelism } from "node:os";
import { expect, test, vi } from "vitest";
import { WorkerAffinity } from "../../src/readings/workers";
import { expected, worstError } from "../support/expected";
import { fixture } from "../support/files";
import { analyse, getActivations, open, TINY_HOOK } from "../support/lens";

const trace = (text) => ({ ids: Int32Array.from(text, (letter) => letter.charCodeAt(0)), text });

test.each([
  ["a trace goes past one that a busy worker's cache would serve", ["aaaaab", "cccccc"], [0], ["cccccc", 1]],
  ["where all would wait, the first goes", ["aaaaab", "aaaaac"], [0], ["aaaaab", 1]],
  ["a free worker with the prefix is preferred", ["bbbbbc"], [], ["bbbbbc", 1]],
  ["nothing goes to a busy worker", ["cccccc"], [0, 1], undefined],
])("%s", (_, waiting, busy, wanted) => {
  const affinity = new WorkerAffinity();
  ["aaaaaa", "bbbbbb"].forEach((text, worker) => affinity.assign(worker, trace(text).ids));
  const choice = affinity.choose(waiting.map(trace), 2, new Set(busy));
  expect(choice && [choice.task.text, choice.worker]).toEqual(wanted);
});

test.runIf(availableParallelism() > 1)("traces that are read side by side get transformers' activations", async () => {
  const { facts, tensors } = expected("llama");
  const analyser = await open({ model: fixture("models", "llama"), hook: TINY_HOOK });
  const batch = { priority: "batch", chunkTokens: 41 };
  await analyse(analyser, "Enough tokens to start the workers. ".repeat(500), { priority: "batch" });
  const read = vi.spyOn(analyser.source, "read");
  const analyses = await Promise.all(
    ["Another trace. ".repeat(30), facts[0].trace, facts[1].trace].map((text) => analyse(analyser, text, batch)),
  );
  expect(read.mock.calls.map(([{ worker }]) => worker)).toEqual(expect.arrayContaining([0, 1]));
  for (const index of [0, 1])
    expect(worstError(getActivations(analyses[index + 1]), tensors[index])).toBeLessThan(1e-4);
});
