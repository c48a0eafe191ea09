import { expect, test } from "vitest";
import { detachRows, chunkToRows } from "../../src/readings/rows";

const CHUNK = {
  start: 0,
  tokens: 3,
  activations: [Float32Array.of(1, 2, 3, 4, 5, 6), Float32Array.of(7, 8, 9)],
  features: {
    offsets: Uint32Array.of(0, 1, 3, 3),
    indices: Uint32Array.of(10, 11, 12),
    values: Float32Array.of(3, 2, 1),
    squaredErrors: Float32Array.of(0.5, 0.25, 0.125),
  },
};

test.each([
  ["a view of its chunk", () => chunkToRows(CHUNK)[1], 24],
  ["detached from the others", () => detachRows(CHUNK, 1, 2)[0], 8],
])("a row that is %s has its own token's numbers", (_, make, bytesKeptAlive) => {
  const { activations, atHooks, featureIndices, featureValues, squaredError } = make();
  const lists = [activations, ...atHooks, featureIndices, featureValues].map((values) => [...values]);
  expect([...lists, squaredError]).toEqual([[3, 4], [3, 4], [8], [11, 12], [2, 1], 0.25]);
  expect(activations.buffer.byteLength).toBe(bytesKeptAlive);
});
