import { expect, onTestFinished, test, vi } from "vitest";
import { open, TINY } from "../support/lens";
import { markedTraces } from "../support/training";

test("the time left counts what the caller does with each trace, though all have been read", async () => {
  const analyser = await open(TINY);
  let now = 0;
  const clock = vi.spyOn(performance, "now").mockImplementation(() => now);
  onTestFinished(() => clock.mockRestore());
  const onProgress = vi.fn();
  const outcomes = analyser.analyseAll(markedTraces(8, 3), { onProgress });
  while (!(await outcomes.next()).done) now += 10_000;
  const { done, total, secondsLeft } = onProgress.mock.lastCall[0];
  expect([total - done, secondsLeft]).toEqual([1, 10]);
});
