import { formatScore } from "../../analysis/wording";
import type { Section } from "../../protocol/sections";
import { capitalise, formatCount, formatPercent } from "../../protocol/wording";
import { formatDescription } from "../shared/features";
import { caveats, folded, paragraph, table, type TableColumn } from "../shared/sections";
import type { DescribedGroup, SetResult } from "./spec";
import {
  describeDistance,
  describeUnexplained,
  scoreCell,
  sentenceCell,
  showInTrace,
  viewFeatures,
} from "./view-parts";

type GroupFeature = DescribedGroup["features"][number];
type Outcome = DescribedGroup["outcome"];

/** Each group is set beside the one that shows whether a feature is particular to it. */
const COUNTERPARTS: Record<Outcome, Outcome> = {
  "true positives": "false positives",
  "false positives": "true positives",
  "false negatives": "true positives",
  "true negatives": "false positives",
  flagged: "not flagged",
  "not flagged": "flagged",
};
const OPEN: readonly Outcome[] = ["true positives", "false positives", "flagged"];

export function viewSet(explanation: SetResult): Section[] {
  const { groups, notes } = explanation;
  const hasClasses = groups.some(({ outcome }) => !outcome.endsWith("flagged"));
  const nameGroup = (outcome: Outcome) => (hasClasses && outcome.endsWith("flagged") ? `others ${outcome}` : outcome);
  const counts = groups.map(({ outcome, traces }) => `${nameGroup(outcome)} ${formatCount(traces)}`).join(", ");
  const rows = groups.flatMap(({ outcome, features }) => features.map((feature) => ({ ...feature, outcome })));
  const columns = (["outcome", "index", "contribution", "rate", "isLacking", "isWord", "description"] as const).map(
    (title) => ({
      title,
      cell: (row: (typeof rows)[number]) => row[title],
    }),
  );
  return [
    paragraph(`${capitalise(counts)}.`, "verdict"),
    caveats({ notes }),
    ...groups.map((group, at) =>
      folded(
        capitalise(nameGroup(group.outcome)),
        at === 0 || OPEN.includes(group.outcome),
        ...viewGroup(group, explanation),
      ),
    ),
    { ...table(rows, columns, "features"), only: "csv" },
  ];
}

function viewGroup({ outcome, score, features, unexplained, sentences }: DescribedGroup, set: SetResult): Section[] {
  const counterpart = set.groups.filter((group) => group.outcome === COUNTERPARTS[outcome]);
  const columns: TableColumn<GroupFeature>[] = [
    { title: "Feature", cell: ({ index }) => ({ text: `#${index}`, action: showInTrace({ feature: index }) }) },
    { title: "Adds", cell: ({ contribution }) => scoreCell(contribution), style: "number" },
    ...counterpart.map(({ outcome: other }): TableColumn<GroupFeature> => ({
      title: `In ${other}`,
      cell: ({ byOutcome }) => scoreCell(byOutcome[other] ?? 0),
      style: "number",
    })),
    {
      title: "Description",
      cell: (feature) => ({ text: formatDescription(feature), detail: `fires in ${formatPercent(feature.rate, 0)}` }),
      style: "prose",
    },
  ];
  const sum = features.length > 0 ? ` ${describeUnexplained(score, set, unexplained)}` : "";
  return [
    paragraph(`Their mean score is ${formatScore(score)}: ${describeDistance(score, set)}.${sum}`, "faint"),
    ...viewFeatures(features, columns),
    folded(
      "The sentences that count most",
      features.length === 0,
      table(sentences, [
        { title: "Trace", cell: ({ trace }) => trace.id },
        { title: "Adds", cell: ({ contribution }) => scoreCell(contribution), style: "number" },
        { title: "Sentence", cell: (sentence) => sentenceCell(sentence, sentence.trace), style: "prose" },
      ]),
    ),
  ];
}
