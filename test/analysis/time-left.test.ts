import { expect, onTestFinished, test, vi } from "vitest";
import { TimeLeft } from "../../src/store/time-left";
import { open, TINY } from "../support/lens";
import { markedTraces } from "../support/training";

function stopClock() {
  const clock = { now: 0 };
  const spy = vi.spyOn(performance, "now").mockImplementation(() => clock.now);
  onTestFinished(() => spy.mockRestore());
  return clock;
}

test.each([7, 8])("a slow consumer sets the time left, with %i of 8 results made and its first untimed", (made) => {
  const clock = stopClock();
  const timeLeft = new TimeLeft(8);
  for (const milliseconds of [60_000, ...Array(6).fill(10_000)]) {
    timeLeft.add(true);
    clock.now += milliseconds;
    timeLeft.addConsumed(milliseconds);
  }
  if (made === 8) timeLeft.add(true);
  expect(timeLeft.progress()).toEqual({ done: made, total: 8, secondsLeft: 10 });
});

test("the time left of a reading counts what the caller does with each trace", async () => {
  const analyser = await open(TINY);
  const clock = stopClock();
  const onProgress = vi.fn();
  const outcomes = analyser.analyseAll(markedTraces(8, 3), { onProgress });
  while (!(await outcomes.next()).done) clock.now += 10_000;
  const { done, total, secondsLeft } = onProgress.mock.lastCall[0];
  expect([total - done, secondsLeft]).toEqual([1, 10]);
});
