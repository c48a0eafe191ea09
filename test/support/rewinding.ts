import fc from "fast-check";
import { expect } from "vitest";
import { worstError } from "./expected";

function splitRows({ tokens, activations: [values] }) {
  const width = values.length / tokens;
  return Array.from({ length: tokens }, (_, row) => values.subarray(row * width, (row + 1) * width));
}

/** The rows from `from` on, asked for as a reader asks. After `mostChunks` it gives up, as one that is cancelled does. */
export async function readFrom(engine, ids, from, maxTokens, mostChunks = Infinity) {
  const rows = [];
  let tokensRead = 0;
  for (let chunks = 0; from + rows.length < ids.length && chunks < mostChunks; chunks++) {
    const next = from + rows.length;
    const chunk = await engine.advance({ priority: "batch", ids: Int32Array.from(ids), from: next, maxTokens });
    rows.push(...splitRows(chunk).slice(next - chunk.start));
    tokensRead += chunk.tokens;
  }
  return { rows, tokensRead };
}

/** Edits one sequence again and again, and holds each reading to one pass that uses no cache. */
export async function checkRewinding(engine, numRuns) {
  const edit = fc.record({
    kept: fc.nat(70),
    added: fc.array(fc.nat(399), { minLength: 1, maxLength: 25, size: "max" }),
    known: fc.nat(140),
    maxTokens: fc.integer({ min: 1, max: 12 }),
    mostChunks: fc.oneof(fc.constant(Infinity), fc.integer({ min: 1, max: 4 })),
  });
  let ids = [];
  let compared = 0;
  for (const { kept, added, known, maxTokens, mostChunks } of fc.sample(edit, { numRuns, seed: 1 })) {
    ids = [...ids.slice(0, kept), ...added];
    const from = Math.min(known, ids.length - added.length);
    const { rows } = await readFrom(engine, ids, from, maxTokens, mostChunks);
    const whole = splitRows(await engine.readTogether([Int32Array.from(ids)]));
    if (rows.length > 0) expect(worstError(rows, whole.slice(from, from + rows.length))).toBeLessThan(2e-5);
    compared += rows.length;
  }
  expect(compared).toBeGreaterThan(5 * numRuns);
}
