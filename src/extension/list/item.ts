/** How the Traces view words what it is sent. */
import { ThemeColor, ThemeIcon, type TreeItem, TreeItemCollapsibleState } from "vscode";
import type { ListedTrace, Score, TraceList } from "../../protocol/files";
import type { ProbeSummary } from "../../protocol/reading";
import { counted, formatCount } from "../../protocol/wording";
import { inert } from "../dialogs/messages";

/** A fold of a long list: the places from `from` up to `to`. */
export interface Stretch {
  readonly file: string;
  readonly from: number;
  readonly to: number;
}

const STATES: Record<TraceList["state"], string> = {
  opening: "Still opening…",
  searching: "Still searching…",
  stopped: "Opening was cancelled, so there are more.",
  whole: "",
};

export function describeList(list: TraceList, name: string, filter: string, probe: ProbeSummary | undefined): string {
  const { state, total, matches, scored, problems, hasUnknownLabels } = list;
  const all = `${counted(total, "trace")} in ${name}`;
  return [
    filter ? `${formatCount(matches)} of ${all} match ${filter.includes('"') ? filter : `"${filter}"`}.` : `${all}.`,
    STATES[state],
    problems > 0 && `${counted(problems, "problem")}: see Problems.`,
    hasUnknownLabels && '"Choose the Positive Labels" sets which count as positive.',
    probe && scored > 0
      ? `${scored === total ? "All" : formatCount(scored)} scored by ${probe.name} (${probe.auroc}).`
      : matches > 0 && "Click one to read it, or run Score All.",
  ]
    .filter(Boolean)
    .join(" ");
}

export function itemOfStretch({ file, from, to }: Stretch): TreeItem {
  return {
    id: `${file}#${from}`,
    label: `${formatCount(from + 1)} to ${formatCount(to)}`,
    collapsibleState: from === 0 ? TreeItemCollapsibleState.Expanded : TreeItemCollapsibleState.Collapsed,
  };
}

export function buildTraceItem({ id, label, positive, firstWords, page, score }: ListedTrace): TreeItem {
  const side = positive === null ? "" : positive ? " (positive)" : " (negative)";
  const verdict =
    score === undefined
      ? "not read yet"
      : score
        ? `${score.text}, ${score.isFlagged ? "flagged" : "not flagged"}`
        : "no score";
  const words = firstWords || "(empty)";
  return {
    id: page,
    contextValue: "trace",
    label: inert(score ? `${id}\u2002${score.text}` : id),
    description: inert(label === null ? words : `${label} · ${words}`),
    iconPath: getIcon(score),
    tooltip: `Trace ${id}\nLabel: ${label ?? "none"}${side}\nScore: ${verdict}\n\n${words}`,
    accessibilityInformation: { label: `Trace ${id}, ${label ?? "no label"}, ${verdict}. ${words}` },
    command: { command: "tracescope.openPage", title: "Open Trace", arguments: [page, true] },
  };
}

/** The shape carries the verdict as well as the colour. */
function getIcon(score: Score | null | undefined): ThemeIcon {
  if (!score) return new ThemeIcon(score === null ? "dash" : "circle-small", new ThemeColor("descriptionForeground"));
  return score.isFlagged
    ? new ThemeIcon("triangle-up", new ThemeColor("tracescope.for"))
    : new ThemeIcon("triangle-down", new ThemeColor("tracescope.against"));
}
