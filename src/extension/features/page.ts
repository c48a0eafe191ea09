import {
  CancellationTokenSource,
  commands,
  Disposable,
  Uri,
  ViewColumn,
  type WebviewPanel,
  window,
  workspace,
} from "vscode";
import { RENAME_FEATURE_COMMAND } from "../../protocol/descriptions";
import {
  FEATURE_SCHEME,
  featureAddress,
  featureOfQuery,
  type FeaturePage,
  type FeatureQuery,
  type FromFeaturePage,
  GetFeatureProfile,
  GetFeatureUsage,
  GetLogitEffects,
  LocatePassage,
  type Passage,
  SummariseFeatures,
} from "../../protocol/features";
import { withSource } from "../../protocol/wording";
import { describeError, reportFailure } from "../dialogs/messages";
import { requestOperation } from "../operations/request";
import { toRange } from "../ranges";
import type { Services } from "../services";
import { loadView } from "../webview";

const VIEW_TYPE = "tracescope.feature";

/** The files whose reading the user has cancelled. A page reads on in them only when it is asked to. */
const cancelled = new Set<string>();

/**
 * The column of the trace whose definition was asked for last.
 * F12 is bound to our own command, but a click has VS Code open a definition on top of its source.
 */
let sourceColumn: ViewColumn | undefined;

const getOtherColumn = (column?: ViewColumn) => (column === ViewColumn.Two ? ViewColumn.One : ViewColumn.Two);

/** The next page that comes to the front in this column moves aside. */
export function keepInSight(column: ViewColumn | undefined): void {
  sourceColumn = column;
}

function moveOffSource(panel: WebviewPanel): void {
  const { active, viewColumn } = panel;
  if (!active || viewColumn === undefined) return;
  // `panel.reveal` would leave a blank tab behind.
  const side = viewColumn === ViewColumn.Two ? "Left" : "Right";
  if (viewColumn === sourceColumn) void commands.executeCommand(`workbench.action.moveEditorTo${side}Group`);
  sourceColumn = undefined;
}

/** Beside the trace, so that it stays in sight. */
export function openFeaturePage({ list, readings }: Services, feature: number): Promise<void> {
  const trace = window.visibleTextEditors.find(({ document }) => document === readings.current);
  return openIn(getOtherColumn(trace?.viewColumn), { feature, dataset: list.file?.toString() });
}

async function openIn(viewColumn: ViewColumn | undefined, { feature, dataset }: FeatureQuery): Promise<void> {
  await commands.executeCommand("vscode.open", Uri.from(featureAddress(feature, dataset)), {
    viewColumn,
    preview: true,
  });
}

/** A feature's address opens as its page. Where the editor wants text, as in a peek, it gets the description. */
export function registerFeaturePages(services: Services): Disposable {
  return Disposable.from(
    workspace.registerTextDocumentContentProvider(FEATURE_SCHEME, {
      async provideTextDocumentContent({ query }) {
        const features = [featureOfQuery(query).feature];
        const [summary] = await services.server.client.sendRequest(SummariseFeatures, {
          features,
        });
        return `#${summary.index} ${withSource(summary)}\n`;
      },
    }),
    window.registerCustomEditorProvider(
      VIEW_TYPE,
      {
        openCustomDocument: (uri) => ({ uri, dispose: () => undefined }),
        resolveCustomEditor: ({ uri }, panel) => {
          new PageView(services, featureOfQuery(uri.query), panel);
          moveOffSource(panel);
          panel.onDidChangeViewState(() => moveOffSource(panel));
        },
      },
      { webviewOptions: { retainContextWhenHidden: true, enableFindWidget: true } },
    ),
  );
}

class PageView {
  private page: FeaturePage = {};
  private loading = new CancellationTokenSource();

  constructor(
    private readonly services: Services,
    private readonly query: FeatureQuery,
    private readonly panel: WebviewPanel,
  ) {
    const { server, extensionUri } = services;
    const listeners = Disposable.from(
      panel.webview.onDidReceiveMessage((message: FromFeaturePage) => this.receive(message).catch(reportFailure)),
      server.onDidChangeDescriptions(() => this.loadProfile()),
      server.onDidReconfigure(() => this.load()),
      server.onDidChangeFile((uri) => uri === query.dataset && this.loadUsage("cached")),
    );
    panel.onDidDispose(() => {
      listeners.dispose();
      this.loading.cancel();
    });
    loadView(panel.webview, extensionUri, "feature");
  }

  private async receive(message: FromFeaturePage): Promise<unknown> {
    const { feature, dataset } = this.query;
    switch (message.kind) {
      case "ready":
        return this.open();
      case "read the rest":
        return this.loadUsage("all");
      case "highlight":
        return this.services.choices.highlightFeature(feature);
      case "rename":
        return commands.executeCommand(RENAME_FEATURE_COMMAND, feature);
      case "describe":
        return requestOperation("describeFeatures", {
          given: { features: [feature], ...(dataset && { file: Uri.parse(dataset).fsPath }) },
        });
      case "open feature":
        return openIn(this.panel.viewColumn, { feature: message.index, dataset });
      case "open passage":
        return dataset && this.openPassage(dataset, message.passage);
    }
  }

  /** Only the opening of a page starts to read its file. A change of lens must not, as the new one may be slow. */
  private async open(): Promise<void> {
    await this.load();
    const { usage } = this.page;
    if (typeof usage === "object" && usage.unread > 0 && !cancelled.has(this.query.dataset ?? ""))
      await this.loadUsage("all");
  }

  private async load(): Promise<void> {
    const { client } = this.services.server;
    this.loading.cancel();
    this.loading = new CancellationTokenSource();
    this.show((this.page = {}));
    const { token } = this.loading;
    await Promise.all([
      this.loadProfile(),
      this.fill("effects", client.sendRequest(GetLogitEffects, this.query, token)),
      this.loadUsage("cached"),
    ]);
  }

  private loadProfile(): Promise<void> {
    return this.fill(
      "profile",
      this.services.server.client.sendRequest(GetFeatureProfile, this.query, this.loading.token),
    );
  }

  private async loadUsage(reach: "all" | "cached"): Promise<void> {
    const { feature, dataset } = this.query;
    if (dataset === undefined)
      return this.show({ usage: "Open a trace file, and then this page, to see where it fires." });
    const request = this.services.server.client.sendRequest(
      GetFeatureUsage,
      { feature, dataset, reach },
      this.loading.token,
    );
    if (reach === "cached") return this.fill("usage", request);
    this.show({ isReading: true });
    await this.fill("usage", request);
    this.show({ isReading: false });
    if (
      await request.then(
        ({ unread }) => unread > 0,
        () => false,
      )
    )
      cancelled.add(dataset);
  }

  /** An answer from before a change of lens is dropped. */
  private async fill<Part extends "profile" | "effects" | "usage">(part: Part, request: Promise<FeaturePage[Part]>) {
    const { token } = this.loading;
    const answer = await request.catch(describeError);
    if (!token.isCancellationRequested) this.show({ [part]: answer });
  }

  private show(change: FeaturePage): void {
    if (!this.loading.token.isCancellationRequested)
      void this.panel.webview.postMessage((this.page = { ...this.page, ...change }));
  }

  /** Beside the page, so that the next passage is one click away. */
  private async openPassage(dataset: string, { id, turn, span }: Passage): Promise<void> {
    const { server, choices } = this.services;
    const { uri, range } = await server.client.sendRequest(LocatePassage, { dataset, id, turn, span });
    choices.tintFeature(this.query.feature);
    const viewColumn = getOtherColumn(this.panel.viewColumn);
    await window.showTextDocument(Uri.parse(uri), { viewColumn, preview: true, selection: toRange(range) });
  }
}
