import { expect, onTestFinished, test, vi } from "vitest";
import { KeyRepeat } from "../../src/extension/review/key-repeat";

/** Each press is a key, and the milliseconds since the last. */
async function countPresses(presses) {
  vi.useFakeTimers();
  onTestFinished(() => vi.useRealTimers());
  const [keys, verdicts] = [new KeyRepeat(), []];
  for (const [key, gap] of presses) {
    await vi.advanceTimersByTimeAsync(gap);
    verdicts.push(keys.isRepeat(key));
  }
  await vi.runAllTimersAsync();
  return (await Promise.all(verdicts)).filter((isRepeat) => !isRepeat).length;
}

const hold = (delay, interval) => [["1", 0], ["1", delay], ...Array(40).fill(["1", interval])];

test.each([
  ["a key held on Windows", hold(500, 33), 1],
  ["a key held with slow repeats", hold(1000, 180), 1],
  [
    "a double click",
    [
      ["1", 0],
      ["1", 150],
    ],
    1,
  ],
  [
    "one key pressed three times",
    [
      ["1", 0],
      ["1", 600],
      ["1", 2000],
    ],
    3,
  ],
  ["a held key, and then a press", [...hold(500, 33), ["1", 800]], 2],
])("%s", async (_, presses, counted) => expect(await countPresses(presses)).toBe(counted));
