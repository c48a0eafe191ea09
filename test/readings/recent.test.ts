import { expect, test } from "vitest";
import { RecentReadings } from "../../src/readings/recent";
import { chunkToRows } from "../../src/readings/rows";

test.each([
  [1, 1],
  [20, 0],
])("readings at %i hooks count in full against the limit", (hooks, kept) => {
  const recent = new RecentReadings();
  const rows = chunkToRows({ start: 0, tokens: 1, activations: new Array(hooks).fill(new Float32Array(1e6)) });
  recent.add(Int32Array.of(1), rows);
  recent.add(Int32Array.of(2), rows);
  expect(recent.findLongestPrefix(Int32Array.of(1))).toHaveLength(kept);
});
