/** Ways to sample and reshape sets of traces. Each decides by a trace's id, so that a smaller sample lies within a larger. */
import { createHash } from "node:crypto";
import type { TraceSet } from "../../src/probes/dataset";
import { addOpening } from "../../src/probes/opening";
import { computeSketch, SketchIndex } from "../../src/probes/sketches";
import type { Trace, Turn } from "../../src/traces/trace";

/** A number from 0 up to 1, which is independent from one purpose to another. */
export function draw({ id }: Pick<Trace, "id">, purpose: string): number {
  return createHash("sha256").update(`${purpose} ${id}`).digest().readUInt32LE() / 2 ** 32;
}

export function filterSet(set: TraceSet, keeps: (trace: Trace) => boolean): TraceSet {
  return { ...set, traces: set.traces.filter(keeps) };
}

export function sampleSet(set: TraceSet, share: number): TraceSet {
  return filterSet(set, (trace) => draw(trace, "sample") < share);
}

/** Without the traces that are near-duplicates of some originals. */
export function withoutCopies(set: TraceSet, ...originals: TraceSet[]): TraceSet {
  const index = new SketchIndex(originals.flatMap(({ traces }) => traces.map(({ turns }) => computeSketch(turns))));
  return filterSet(set, ({ turns }) => index.matches(computeSketch(turns)).length === 0);
}

/** At the end of a word. */
export function cutText(text: string, characters: number): string {
  return text.length <= characters ? text : text.slice(0, characters + 1).replace(/\s+\S*$/, "");
}

const OPENING_EXCHANGES = [0, 0, 0, 0, 0, 0, 1, 1, 2, 3];

/**
 * Puts two in five traces of both classes behind one to three ordinary exchanges, none of which is used twice. Else a probe
 * would tell a scratchpad from a chat by the chat template, and a refusal by its being the first reply.
 */
export function withOpenings(sets: readonly TraceSet[], exchanges: readonly (readonly Turn[])[]): TraceSet[] {
  let used = 0;
  const open = (trace: Trace): Trace => {
    const count = OPENING_EXCHANGES[Math.floor(OPENING_EXCHANGES.length * draw(trace, "opening"))];
    if (count === 0) return trace;
    if (used + count > exchanges.length) throw new Error("There are too few exchanges for the openings.");
    return { ...trace, turns: addOpening(trace.turns, exchanges.slice(used, (used += count)).flat()) };
  };
  return sets.map((set) => ({ ...set, traces: set.traces.map(open) }));
}
