import {
  CancellationTokenSource,
  commands,
  type Disposable,
  EventEmitter,
  ThemeColor,
  ThemeIcon,
  type TreeDataProvider,
  type TreeItem,
  TreeItemCollapsibleState,
  window,
} from "vscode";
import { describeAgreement, type SourceSummary, type Status } from "../../protocol/disputes";
import { type DisputeList, ListDisputes, type ListedDispute } from "../../protocol/review";
import { formatQuantity, formatCount, formatFigure } from "../../protocol/wording";
import type { Choices } from "../choices";
import type { Server } from "../client/server";
import { inert, isCancellation, describeError } from "../dialogs/messages";
import { fileName } from "../dialogs/file-name";
import type { BlindnessView } from "./blindness-view";
import type { ReviewFiles } from "./review-files";
import { resolveSources } from "./sources";

const DISPUTES_VIEW = "tracescope.disputes";

const ICONS: Record<SourceSummary["kind"], string> = {
  predictions: "file",
  probe: "pulse",
  column: "table",
  votes: "person",
};

const STATUS_ICONS: Record<Status, ThemeIcon> = {
  unreviewed: new ThemeIcon("circle-large-outline"),
  unresolved: new ThemeIcon("question"),
  confirmed: new ThemeIcon("pass-filled", new ThemeColor("tracescope.against")),
  changed: new ThemeIcon("arrow-swap", new ThemeColor("tracescope.for")),
};

type Row = TreeItem & { readonly children?: Row[] };

interface Parts {
  readonly server: Server;
  readonly choices: Choices;
  readonly blindness: BlindnessView;
  readonly reviewFiles: ReviewFiles;
}

/**
 * One dataset's disputed traces, the strongest first. It shows none until asked, as a labeller comes here to begin, and it
 * works only while it is in sight.
 */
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
    const { server, choices, blindness, reviewFiles } = parts;
    const refresh = () => void this.refresh();
    subscriptions.push(
      this.view,
      ...[this.view.onDidChangeVisibility, server.onDidRestart, server.onDidReconfigure].map((event) => event(refresh)),
      server.onDidChangeFile((uri) => uri === choices.disputed && refresh()),
      reviewFiles.onDidChange((uri) => uri === choices.disputed && this.refresh(true)),
      blindness.onDidToggle(() => {
        if (blindness.isBlind) choices.chooseDisputed(undefined);
        refresh();
      }),
    );
  }

  /** The dataset whose disputes are on screen. */
  get inSight(): string | undefined {
    return this.view.visible ? this.parts.choices.disputed : undefined;
  }

  getChildren(parent?: Row): Row[] {
    return parent ? (parent.children ?? []) : this.rows;
  }

  getTreeItem(row: Row): TreeItem {
    return row;
  }

  async show(uri: string): Promise<void> {
    this.parts.choices.chooseDisputed(uri);
    const wasVisible = this.view.visible;
    await commands.executeCommand(`${DISPUTES_VIEW}.focus`);
    if (wasVisible) await this.refresh();
  }

  /** @param mayReuse Only votes have changed, so the rows stay until the new ones are there. */
  async refresh(mayReuse = false): Promise<void> {
    const uri = this.inSight;
    this.fetching.cancel();
    const { token } = (this.fetching = new CancellationTokenSource());
    if (!uri) return this.draw([]);
    if (!mayReuse) this.draw([], "Looking for disputes…");
    try {
      const sources = await resolveSources(this.parts, uri);
      const found = await this.parts.server.client.sendRequest(ListDisputes, { uri, sources, mayReuse }, token);
      if (!token.isCancellationRequested) this.draw(buildRows(found, uri), describeList(found, fileName(uri)));
    } catch (error) {
      if (!token.isCancellationRequested)
        this.draw([], isCancellation(error) ? "Cancelled. Refresh to go on." : describeError(error));
    }
  }

  private draw(rows: Row[], message?: string): void {
    [this.rows, this.view.message] = [rows, message];
    this.changed.fire();
  }
}

function describeList({ total, traces, disputes, agreement }: DisputeList, name: string): string {
  return [
    `${formatCount(total)} of ${formatQuantity(traces, "trace")} in ${name} disputed.`,
    disputes.length < total && `These are the strongest ${formatCount(disputes.length)}.`,
    agreement.traces > 0 && describeAgreement(agreement),
  ]
    .filter(Boolean)
    .join(" ");
}

function buildRows({ sources, disputes, problems, total, settled }: DisputeList, uri: string): Row[] {
  const warning = new ThemeIcon("warning", new ThemeColor("list.warningForeground"));
  const warnings = problems.map((problem) => ({ label: inert(problem), tooltip: problem, iconPath: warning }));
  const choose = {
    label: "Choose the sources…",
    iconPath: new ThemeIcon("list-selection"),
    command: { command: "tracescope.chooseSources", title: "Choose the Sources" },
  };
  const listDisputes = (isSettled: boolean) =>
    disputes
      .filter(({ settledLabel }) => (settledLabel !== null) === isSettled)
      .map((one) => buildDisputeRow(one, uri));
  return [
    ...warnings,
    ...buildGroup("Sources", sources.length, sources.length > 0 ? sources.map(buildSourceRow) : [choose]),
    ...buildGroup("Open", total - settled, listDisputes(false)),
    ...buildGroup("Settled", settled, listDisputes(true)),
  ];
}

function buildGroup(label: string, count: number, children: Row[]): Row[] {
  const collapsibleState = TreeItemCollapsibleState.Expanded;
  return children.length > 0 ? [{ id: label, label, description: formatCount(count), collapsibleState, children }] : [];
}

function buildSourceRow({ name, kind, traces, objections, auroc, note }: SourceSummary): Row {
  const figures = [
    auroc !== null && `AUROC ${formatFigure(auroc)}`,
    `objects to ${formatCount(objections)} of ${formatCount(traces)}`,
  ];
  const description = figures.filter(Boolean).join(" · ");
  const tooltip = [name, description, note].filter(Boolean).join("\n");
  const row = { label: inert(name), tooltip, iconPath: new ThemeIcon(note ? "info" : ICONS[kind]) };
  if (auroc === null && kind !== "predictions") return { ...row, description };
  // A detector's figures have a row of their own, as the names of files are long.
  const children = [{ label: "", description, tooltip, accessibilityInformation: { label: description } }];
  return { ...row, collapsibleState: TreeItemCollapsibleState.Expanded, children };
}

function buildDisputeRow({ id, label, reasons, status, settledLabel, firstWords }: ListedDispute, uri: string): Row {
  const known = label ?? "no label";
  const standing = {
    changed: `changed to ${settledLabel ?? ""}`,
    confirmed: `${known} confirmed`,
    unresolved: `${known} · ${reasons.length} against`,
    unreviewed: `${known} · ${reasons.length} against`,
  }[status];
  return {
    id: `trace ${id}`,
    label: inert(id),
    description: inert(`${standing} · ${firstWords}`),
    iconPath: STATUS_ICONS[status],
    tooltip: [`Trace ${id}: ${known}, ${status}`, ...reasons].join("\n"),
    accessibilityInformation: { label: `Trace ${id}, ${standing}. ${reasons.join(". ")}` },
    command: { command: "tracescope.decide", title: "Decide", arguments: [{ uri, trace: id }] },
  };
}
