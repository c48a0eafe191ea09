/** The rows of a predictions file. */
import type { Judgement } from "../../ask/judges/judge";
import { buildContent } from "../../traces/rewrite/content";
import { computeTextHash, type Label, FOLD_GROUP, type Trace } from "../../traces/trace";

/** A prediction's row has none of the fields that grouped its trace, so it names the group, by the first trace in it. */
export function assignFoldGroups(traces: readonly Trace[], groups: readonly number[]): (Label | undefined)[] {
  const names = new Map<number, string>();
  return traces.map(({ turns, group, fields }, at) => {
    if (group === undefined) return fields?.[FOLD_GROUP];
    if (!names.has(groups[at])) names.set(groups[at], computeTextHash(turns));
    return names.get(groups[at]);
  });
}

/** It holds the trace too, so that the file opens like any other, and can be trained on by either label. */
export function buildPrediction(
  { id, turns, label }: Trace,
  { reply, ...judgement }: Judgement,
  about: object,
): object {
  return {
    id,
    ...judgement,
    // Under its own name, it would be read as the trace's reply.
    judge_wrote: reply,
    ...about,
    text_hash: computeTextHash(turns),
    true_label: label ?? undefined,
    ...buildContent(turns),
  };
}
