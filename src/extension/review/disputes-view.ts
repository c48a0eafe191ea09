import path from "node:path";
import {
  CancellationTokenSource,
  type Disposable,
  EventEmitter,
  ThemeColor,
  ThemeIcon,
  type TreeDataProvider,
  type TreeItem,
  TreeItemCollapsibleState,
  window,
} from "vscode";
import { describeAgreement, type SourceSummary } from "../../protocol/disputes";
import { type DisputeList, ListDisputes, type ListedDispute } from "../../protocol/review";
import { counted, formatCount, formatFigure } from "../../protocol/wording";
import type { Choices } from "../choices";
import type { Server } from "../client/server";
import { inert, isCancellation, describeError } from "../dialogs/messages";
import type { TraceList } from "../list/trace-list";
import type { OpenReview } from "./open-review";
import { resolveSources } from "./sources";

export const DISPUTES_VIEW = "tracescope.disputes";

const ICONS: Record<SourceSummary["kind"], string> = {
  predictions: "file",
  probe: "pulse",
  column: "table",
  votes: "person",
};

type Row = TreeItem & { readonly children?: Row[] };

interface Parts {
  readonly server: Server;
  readonly choices: Choices;
  readonly list: TraceList;
  readonly review: OpenReview;
}

/** The disputed traces of the file that is in the list, the strongest first. It works only while it is in sight. */
export class DisputesView implements TreeDataProvider<Row> {
  private rows: Row[] = [];
  private fetching = new CancellationTokenSource();
  private readonly changed = new EventEmitter<void>();
  readonly onDidChangeTreeData = this.changed.event;
  private readonly view = window.createTreeView(DISPUTES_VIEW, { treeDataProvider: this });

  constructor(
    private readonly parts: Parts,
    subscriptions: Disposable[],
  ) {
    const { server, list, review } = parts;
    const refresh = () => void this.refresh();
    subscriptions.push(
      this.view,
      this.view.onDidChangeVisibility(refresh),
      server.onDidChangeFile((uri) => uri === list.file?.toString() && refresh()),
      ...[list.onDidSwitchFile, review.onDidOpenOrClose, server.onDidRestart, server.onDidReconfigure].map((event) =>
        event(refresh),
      ),
    );
  }

  getChildren(parent?: Row): Row[] {
    return parent ? (parent.children ?? []) : this.rows;
  }

  getTreeItem(row: Row): TreeItem {
    return row;
  }

  async refresh(): Promise<void> {
    const { server, list } = this.parts;
    const { file } = list;
    this.fetching.cancel();
    const { token } = (this.fetching = new CancellationTokenSource());
    if (!file || !this.view.visible) return this.show([]);
    this.show([], "Looking for disputes…");
    try {
      const uri = file.toString();
      const found = await server.client.sendRequest(
        ListDisputes,
        { uri, sources: await resolveSources(this.parts, uri) },
        token,
      );
      if (token.isCancellationRequested) return;
      const rows = buildRows(found);
      this.show(rows, rows.length > 0 ? describeList(found, path.basename(file.fsPath)) : undefined);
    } catch (error) {
      if (!token.isCancellationRequested)
        this.show([], isCancellation(error) ? "Cancelled. Refresh to go on." : describeError(error));
    }
  }

  private show(rows: Row[], message?: string): void {
    [this.rows, this.view.message] = [rows, message];
    this.changed.fire();
  }
}

function describeList({ total, traces, disputes, agreement }: DisputeList, name: string): string {
  return [
    `${formatCount(total)} of ${counted(traces, "trace")} in ${name} disputed.`,
    disputes.length < total && `These are the strongest ${formatCount(disputes.length)}.`,
    agreement.traces > 0 && describeAgreement(agreement),
  ]
    .filter(Boolean)
    .join(" ");
}

function buildRows({ sources, disputes, problems }: DisputeList): Row[] {
  const warning = new ThemeIcon("warning", new ThemeColor("list.warningForeground"));
  const warnings = problems.map((problem) => ({ label: inert(problem), tooltip: problem, iconPath: warning }));
  const heading = {
    label: "Sources",
    collapsibleState: TreeItemCollapsibleState.Expanded,
    children: sources.map(rowOfSource),
  };
  return [...warnings, ...(sources.length > 0 ? [heading] : []), ...disputes.map(rowOfDispute)];
}

function rowOfSource({ name, kind, traces, objections, auroc, note }: SourceSummary): Row {
  const figures = [
    auroc !== null && `AUROC ${formatFigure(auroc)}`,
    `objects to ${formatCount(objections)} of ${formatCount(traces)}`,
  ];
  const description = figures.filter(Boolean).join(" · ");
  // The figures go first, as the names of files are long.
  return {
    label: description,
    description: inert(name),
    tooltip: [name, description, note].filter(Boolean).join("\n"),
    iconPath: new ThemeIcon(note ? "info" : ICONS[kind]),
  };
}

function rowOfDispute({ id, label, reasons, page, firstWords }: ListedDispute): Row {
  const known = label ?? "no label";
  return {
    label: inert(id),
    description: inert(`${known} · ${reasons.length} against · ${firstWords}`),
    tooltip: [`Trace ${id}: ${known}`, ...reasons].join("\n"),
    accessibilityInformation: { label: `Trace ${id}, ${known}. ${reasons.join(". ")}` },
    command: { command: "tracescope.openPage", title: "Open Trace", arguments: [page, true] },
  };
}
