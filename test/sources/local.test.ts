import { expect, test, vi } from "vitest";
import { open } from "../support/lens";

const conversion = vi.hoisted(() => ({ version: 1 }));
vi.mock("../../src/engine/cached-weights", async (importOriginal) => ({
  ...(await importOriginal()),
  get CONVERSION() {
    return conversion.version;
  },
}));

test.each([
  ["fast", false],
  ["exact", true],
])("after a change to the conversion of weights, readings at %s are kept: %s", async (precision, areKept) => {
  async function findKey() {
    const { source, cache } = await open({ precision });
    expect(source.precision).toBe(precision);
    return cache.lensKey;
  }
  const before = await findKey();
  conversion.version++;
  expect((await findKey()) === before).toBe(areKept);
});
