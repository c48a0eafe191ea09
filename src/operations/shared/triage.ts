/** What the operations on a file of hits share. */
import * as z from "zod";
import { gatherSources } from "../../analysis/review/sources";
import { describeTriage, HITS_SUFFIX, type Triage, type TriagedHit } from "../../protocol/hits";
import type { ResultPage } from "../../protocol/sections";
import type { HitsUnderReview } from "../../review/hits/triage";
import { readReview } from "../../review/review";
import { amendField, field } from "../../session/field";
import { fileInput, type Input } from "../../session/inputs";
import type { Session } from "../../session/session";
import type { Task } from "../../session/task";
import { HIT_COLUMNS } from "./hit-columns";
import { openDataset } from "./review";
import { caveats, paragraph, table, type TableColumn } from "./sections";

export const hitsInput = {
  file: amendField(fileInput.file, { usage: "<hits>", title: "Hits" }, `the NAME${HITS_SUFFIX} that a scan saved`),
  judge: field(z.string().min(1).optional(), 'the predictions that "ask judge" wrote for the hits', {
    usage: "--judge <file>",
    isSource: true,
  }),
};

export async function openHits(
  session: Session,
  { file, judge }: Input<typeof hitsInput>,
  task: Task,
): Promise<HitsUnderReview> {
  const traces = await openDataset(session, { file }, task);
  const { source, index } = traces;
  const predictions = judge === undefined ? [] : [judge];
  const { dataset, detectors } = await gatherSources(
    { source, index, predictions, askProbes: () => Promise.resolve([]) },
    task,
  );
  return { dataset, traces: [...traces], review: await readReview(dataset), judge: detectors.at(0) };
}

/** @param shown The hits to list, if not all. */
export function viewTriage(triage: Triage, shown = triage.hits): ResultPage {
  const judged: TableColumn<TriagedHit> = {
    title: "judge",
    cell: ({ judge }) => (judge === undefined ? null : judge ? "yes" : "no"),
  };
  const columns: TableColumn<TriagedHit>[] = [
    { title: "id", cell: ({ id }) => id },
    { title: "status", cell: ({ status }) => status },
    ...(triage.judge ? [judged] : []),
    ...HIT_COLUMNS,
  ];
  return {
    title: `Hits of ${triage.probe}`,
    sections: [table(shown, columns, "hits"), paragraph(describeTriage(triage).join(" "), "verdict"), caveats(triage)],
  };
}
