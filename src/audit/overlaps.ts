import { referenceTo, type TraceSet } from "../probes/dataset";
import { NearDuplicates } from "../probes/near-duplicates";
import { splitWords } from "../probes/trace-words";
import type { Copy, Overlap } from "./result";
import { joinTurnText } from "../traces/trace";

/** For each two sets that share any, the traces of the later that the earlier holds, or holds a near-duplicate of. */
export function findOverlaps(sets: readonly TraceSet[]): Overlap[] {
  const placed = sets.map(({ traces }, set) =>
    traces
      .map((trace, index) => ({ set, index, trace, text: joinTurnText(trace.turns), words: splitWords(trace.turns) }))
      .filter(({ trace }) => trace.turns.some(({ role, text }) => role !== "system" && text.trim())),
  );
  const searchable = placed.slice(0, -1).map((traces) => ({
    byText: new Map(traces.map((one) => [one.text, one])),
    index: NearDuplicates.among(traces.map(({ words }) => words)),
  }));
  return placed.flatMap((traces, set) => {
    return searchable.slice(0, set).flatMap(({ byText, index }, otherSet) => {
      const copies = traces.flatMap((one): Copy[] => {
        const same = byText.get(one.text);
        // Another reply to the same prompt is another trace.
        const match = same ? undefined : index.find({ ...one.words, prompt: [] }).at(0);
        const other = match ? placed[otherSet][match.other] : same;
        return other ? [{ trace: referenceTo(one), other: referenceTo(other), isIdentical: !!same }] : [];
      });
      return copies.length > 0 ? [{ set, otherSet, copies }] : [];
    });
  });
}
