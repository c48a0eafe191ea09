import type { Explanation, FeatureShare, SentenceShare } from "../../analysis/explain/explain-trace";
import type { Neighbour } from "../../analysis/explain/training-traces";
import { formatScore, showBriefly } from "../../analysis/wording";
import type { Section } from "../../protocol/sections";
import { formatActivation, formatFigure, formatQuantity, showOnOneLine } from "../../protocol/wording";
import { formatDescription } from "../shared/features";
import { caveats, group, paragraph, table, type TableColumn } from "../shared/sections";
import type { DescribedExplanation, TraceResult } from "./spec";
import {
  describeDistance,
  describeUnexplained,
  scoreCell,
  sentenceCell,
  showInTrace,
  viewFeatures,
  viewRows,
} from "./view-parts";

const SENTENCES: TableColumn<SentenceShare>[] = [
  { title: "No.", cell: ({ number }) => number },
  { title: "Adds", cell: ({ contribution }) => scoreCell(contribution), style: "number" },
  { title: "Sentence", cell: (sentence) => sentenceCell(sentence), style: "prose" },
  {
    title: "",
    cell: ({ number, place }) =>
      place ? { text: "Re\u2011score without", action: { kind: "rerun", changes: { without: number } } } : "",
  },
];

const FEATURES: TableColumn<DescribedExplanation["features"][number]>[] = [
  {
    title: "Feature",
    cell: ({ index, place }) => ({
      text: `#${index}`,
      action: showInTrace({ feature: index, place: place ?? undefined }),
    }),
  },
  { title: "Adds", cell: ({ contribution }) => scoreCell(contribution), style: "number" },
  {
    title: "Description, and its strongest token",
    cell: (feature) => ({ text: formatDescription(feature), detail: describeFiring(feature) }),
    style: "prose",
  },
];

/** The verdict comes first. */
export function viewExplanation(explanation: DescribedExplanation): Section[] {
  const { probe, score, threshold, flagged, sentences, features, unexplained, rest, notes } = explanation;
  const verdict = `${probe} ${formatScore(score)}, ${flagged ? "flagged" : "not flagged"} (threshold ${formatScore(threshold)}): ${describeDistance(score, explanation)}.`;
  const viewRest = ({ count, contribution }: Explanation["rest"]["features"], noun: string) =>
    count > 0 && contribution !== 0 ? `${formatQuantity(count, `other ${noun}`)}: ${formatScore(contribution)}. ` : "";
  const deciding = sentences.filter(({ contribution }) => contribution !== 0);
  const otherSentences = viewRest(rest.sentences, "sentence").trim();
  const sum = viewRest(rest.features, "feature") + describeUnexplained(score, explanation, unexplained);
  return [
    paragraph(verdict, "verdict"),
    caveats({ notes }),
    group(
      "Sentences",
      ...viewRows(deciding, SENTENCES, "sentence"),
      ...(otherSentences ? [paragraph(otherSentences, "faint")] : []),
    ),
    group("Features", ...viewFeatures(features, FEATURES), ...(features.length > 0 ? [paragraph(sum, "faint")] : [])),
    viewCsv("sentences", sentences, ["number", "start", "end", "contribution", "text"]),
    viewCsv("features", features, ["index", "contribution", "activation", "usual", "isWord", "description", "passage"]),
  ];
}

function viewCsv<Key extends string>(
  name: string,
  rows: readonly Record<Key, string | number | boolean | null>[],
  keys: readonly Key[],
): Section {
  const columns = keys.map((title) => ({ title, cell: (row: (typeof rows)[number]) => row[title] }));
  return { ...table(rows, columns, name), only: "csv" };
}

/** A feature can add by firing less than it does in the negatives. */
function describeFiring({ passage, activation, usual, isLacking }: FeatureShare): string {
  if (passage !== null && !isLacking) return `“${showOnOneLine(passage)}”`;
  return `${passage === null ? "silent" : formatActivation(activation)} here, ${formatActivation(usual)} in the negatives`;
}

export function viewWithout({ without, score }: TraceResult): Section[] {
  if (!without) return [];
  const soFar = `The score goes from ${formatScore(score)} to ${formatScore(without.score)}. Random spans are being read to compare with.`;
  const text = paragraph(`“${showBriefly(without.text.trim())}”`, "faint");
  return [group(`Without sentence ${without.sentence}`, text, paragraph(without.summary ?? soFar, "status"))];
}

export function viewNearest(nearest: readonly Neighbour[]): Section {
  const rows = table(nearest, [
    { title: "Trace", cell: ({ id, path, key }) => ({ text: id, action: showInTrace({ trace: { path, key, id } }) }) },
    { title: "Label", cell: ({ label }) => label },
    { title: "Cosine", cell: ({ similarity }) => formatFigure(similarity, 2), style: "number" },
    { title: "First words", cell: ({ text, set }) => ({ text, detail: set }), style: "prose" },
  ]);
  return group("Nearest training traces", rows);
}
