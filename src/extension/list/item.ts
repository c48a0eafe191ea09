/** How the Traces view words what it is sent. */
import path from "node:path";
import { ThemeColor, ThemeIcon, type TreeItem, TreeItemCollapsibleState, Uri, workspace } from "vscode";
import type { Arrangement, ListedTrace, Score, TraceList } from "../../protocol/files";
import type { ProbeSummary } from "../../protocol/reading";
import { formatQuantity, formatCount } from "../../protocol/wording";
import { inert } from "../dialogs/messages";
import type { OpenFile } from "./open-files";

/** A collapsible part of a long list: the positions from `from` up to `to`. */
export interface ListRange {
  readonly file: string;
  readonly from: number;
  readonly to: number;
}

const STATES: Record<TraceList["state"], string> = {
  opening: "Still opening…",
  searching: "Still searching…",
  recalling: "Taking scores from the cache…",
  stopped: "Opening was cancelled, so there are more.",
  whole: "",
};

interface Shown extends Pick<Arrangement, "order" | "filter"> {
  readonly name: string;
  readonly probe?: ProbeSummary;
}

export function describeList(list: TraceList, { name, order, filter, probe }: Shown): string {
  const { state, total, matches, scored, unjudged, whyNoMatch, problems, hasUnknownLabels } = list;
  const all = `${formatQuantity(total, "trace")} in ${name}`;
  const isSettled = state === "whole";
  return [
    filter ? `${formatCount(matches)} of ${all} match ${filter.includes('"') ? filter : `"${filter}"`}.` : `${all}.`,
    STATES[state],
    isSettled && whyNoMatch,
    isSettled && unjudged > 0 && `${formatCount(unjudged)} could not be judged without a score: run Score All.`,
    problems > 0 && `${formatQuantity(problems, "problem")}: see Problems.`,
    hasUnknownLabels && '"Choose the Positive Labels" sets which count as positive.',
    probe && scored > 0
      ? `${scored === total ? "All" : formatCount(scored)} scored by ${probe.name} (${probe.auroc}).`
      : isSettled && matches > 0 && "Click one to read it, or run Score All.",
    order !== "File order" && describeOrder(list, order),
  ]
    .filter(Boolean)
    .join(" ");
}

export function isOrderOutdated({ scored, sortedAmong = scored }: TraceList): boolean {
  return sortedAmong < scored;
}

function describeOrder(list: TraceList, order: Arrangement["order"]): string {
  if (list.sortedAmong === undefined) return `Sorted by ${order.toLowerCase()}.`;
  const since = formatCount(list.scored - list.sortedAmong);
  return isOrderOutdated(list) ? `${order}, but for ${since} scored since: Sort Again moves them.` : `${order}.`;
}

export function buildFileItem({ uri }: OpenFile, isCurrent: boolean): TreeItem {
  const file = Uri.parse(uri);
  const name = path.basename(file.fsPath);
  return {
    id: uri,
    contextValue: "file",
    label: inert(name),
    description: isCurrent ? "listed below" : undefined,
    iconPath: new ThemeIcon(isCurrent ? "check" : "file"),
    tooltip: workspace.asRelativePath(file),
    accessibilityInformation: { label: `File ${name}${isCurrent ? ", listed below" : ""}` },
    command: { command: "tracescope.openTraces", title: "List the Traces", arguments: [file] },
  };
}

export function buildRangeItem({ file, from, to }: ListRange): TreeItem {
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
        ? `${score.text}${score.percentile ? `, percentile ${score.percentile}` : ""}, ${score.isFlagged ? "flagged" : "not flagged"}`
        : "no score";
  const words = firstWords || "(empty)";
  return {
    id: page,
    contextValue: "trace",
    label: inert(score ? `${id}\u2002${score.text}${score.percentile ? `\u2002p${score.percentile}` : ""}` : id),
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
