import {
  type Disposable,
  EventEmitter,
  FoldingRange,
  FoldingRangeKind,
  languages,
  Range,
  type TextDocument,
  type TextDocumentContentProvider,
  type TextEditor,
  ThemeColor,
  Uri,
  ViewColumn,
  window,
  workspace,
} from "vscode";
import { GetPage, type Page, PAGE_SCHEME } from "../../protocol/lsp";
import { ASIDES } from "../../protocol/pages";
import type { Server } from "../client/server";
import { describeError } from "../dialogs/messages";
import { columnOfResult } from "../results/column";

/** Serves each trace as a read-only document. Headings are drawn from the server's list, so no trace's text can pass for one. */
export class Pages implements TextDocumentContentProvider {
  private readonly headings = new Map<string, Page["headings"]>();
  /**
   * The pages whose new text is on its way to the editor, and whether a newer one waits. With three in progress,
   * VS Code applies one's edits to the text of another, and garbles the page.
   */
  private readonly updates = new Map<string, "sent" | "outdated">();
  private readonly changed = new EventEmitter<Uri>();
  readonly onDidChange = this.changed.event;

  private readonly title = window.createTextEditorDecorationType({ fontWeight: "bold" });
  private readonly heading = window.createTextEditorDecorationType({
    isWholeLine: true,
    fontWeight: "bold",
    color: new ThemeColor("textLink.foreground"),
    backgroundColor: new ThemeColor("textBlockQuote.background"),
    borderColor: new ThemeColor("panel.border"),
    borderStyle: "solid",
    borderWidth: "1px 0 0 0",
  });

  constructor(
    private readonly server: Server,
    subscriptions: Disposable[],
  ) {
    subscriptions.push(
      this.title,
      this.heading,
      workspace.registerTextDocumentContentProvider(PAGE_SCHEME, this),
      languages.registerFoldingRangeProvider(
        { scheme: PAGE_SCHEME },
        { provideFoldingRanges: (page) => this.listFolds(page) },
      ),
      ...[server.onDidChangeFile, server.onDidRestart].map((event) => event(() => this.refresh())),
      window.onDidChangeVisibleTextEditors(() => this.decorate()),
      workspace.onDidChangeTextDocument(({ document: { uri } }) => {
        if (uri.scheme !== PAGE_SCHEME) return;
        this.decorate();
        this.arrived(uri);
      }),
      workspace.onDidCloseTextDocument(({ uri }) => {
        this.headings.delete(uri.toString());
        this.updates.delete(uri.toString());
      }),
    );
  }

  async provideTextDocumentContent(uri: Uri): Promise<string> {
    const { text, headings } = await this.server.client
      .sendRequest(GetPage, { uri: uri.toString() })
      .catch((error: unknown) => ({ text: `${describeError(error)}\n`, headings: [] }));
    this.headings.set(uri.toString(), headings);
    const shown = workspace.textDocuments.find((document) => document.uri.toString() === uri.toString());
    if (shown?.getText().replaceAll("\r\n", "\n") === text) this.arrived(uri);
    return text;
  }

  /** Opens a page where the last one was, or in the empty column that the tour makes for it, and never on top of the chart. */
  async open(page: string, preserveFocus: boolean, column?: ViewColumn): Promise<void> {
    await window.showTextDocument(Uri.parse(page), {
      viewColumn: column ?? findColumn(),
      preview: true,
      preserveFocus,
    });
  }

  /** The same from a result's link, with some of its text selected. It never covers the result. */
  async openAt(page: string, selection: Range): Promise<void> {
    const viewColumn = findColumn() === columnOfResult() ? ViewColumn.Beside : findColumn();
    await window.showTextDocument(Uri.parse(page), { viewColumn, preview: true, selection });
  }

  refresh(which: (page: Uri) => boolean = () => true): void {
    for (const { uri } of workspace.textDocuments) if (uri.scheme === PAGE_SCHEME && which(uri)) this.update(uri);
  }

  private update(page: Uri): void {
    const isUnderWay = this.updates.has(page.toString());
    this.updates.set(page.toString(), isUnderWay ? "outdated" : "sent");
    if (!isUnderWay) this.changed.fire(page);
  }

  private arrived(page: Uri): void {
    const isOutdated = this.updates.get(page.toString()) === "outdated";
    this.updates.delete(page.toString());
    if (isOutdated) this.update(page);
  }

  /** The tools start folded: they pass for imports, which the manifest has VS Code fold on these pages. */
  private listFolds({ uri, lineCount }: TextDocument): FoldingRange[] {
    const headings = this.headings.get(uri.toString()) ?? [];
    return headings.flatMap(({ line, role }, index) => {
      const end = (headings.at(index + 1)?.line ?? lineCount) - 2;
      const kind = role === ASIDES.tools ? FoldingRangeKind.Imports : FoldingRangeKind.Region;
      return role in ASIDES ? new FoldingRange(line, end, kind) : [];
    });
  }

  private decorate(): void {
    const wholeLine = (line: number) => new Range(line, 0, line, Number.MAX_SAFE_INTEGER);
    for (const editor of visiblePages()) {
      const headings = this.headings.get(editor.document.uri.toString()) ?? [];
      editor.setDecorations(this.title, [wholeLine(0)]);
      editor.setDecorations(
        this.heading,
        headings.map(({ line }) => wholeLine(line)),
      );
    }
  }
}

function findColumn(): ViewColumn {
  const { activeTabGroup } = window.tabGroups;
  const place = visiblePages().at(0) ?? (activeTabGroup.activeTab ? window.activeTextEditor : activeTabGroup);
  return place?.viewColumn ?? ViewColumn.One;
}

function visiblePages(): TextEditor[] {
  return window.visibleTextEditors.filter(({ document }) => document.uri.scheme === PAGE_SCHEME);
}
