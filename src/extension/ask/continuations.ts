import path from "node:path";
import {
  CancellationTokenSource,
  CodeLens,
  commands,
  type Disposable,
  EventEmitter,
  languages,
  Range,
  type TextDocumentChangeEvent,
  Uri,
  ViewColumn,
  window,
  workspace,
} from "vscode";
import {
  ContinuationGrew,
  ContinueTrace,
  SaveContinuation,
  SETTING_NAMES,
  SETTINGS,
  type Settings,
} from "../../protocol/continuing";
import { PAGE_SCHEME, type RequestParams } from "../../protocol/lsp";
import { addressIn } from "../../protocol/pages";
import type { Server } from "../client/server";
import { askWhereToSave } from "../dialogs/files";
import { reportFailure, tell } from "../dialogs/messages";
import type { Pages } from "../reading/pages";

interface Writing {
  readonly stopper: CancellationTokenSource;
  readonly column: ViewColumn;
  /** Known once the pages are there. */
  file?: string;
}

/** Shows replies as they are written. Each continuation is a trace file in the extension's storage, until a copy is saved. */
export class Continuations {
  /** Those of the last one, for the next. */
  settings = Object.fromEntries(SETTING_NAMES.map((name) => [name, SETTINGS[name].byDefault])) as Settings;
  private writing?: Writing;
  private readonly folder: string;
  private readonly changed = new EventEmitter<void>();

  constructor(
    private readonly server: Server,
    pages: Pages,
    storageUri: Uri,
    subscriptions: Disposable[],
  ) {
    this.folder = Uri.joinPath(storageUri, "continuations").fsPath;
    subscriptions.push(
      server.client.onNotification(ContinuationGrew, ({ file, pages: shown }) => {
        const refresh = () => pages.refresh((page) => this.getFile(page) === file);
        refresh();
        if (!this.writing || this.writing.file === file) return;
        this.writing.file = file;
        // A short reply may be over before its page has opened.
        this.open(shown, this.writing.column).then(refresh, reportFailure);
      }),
      workspace.onDidChangeTextDocument((event) => this.followEnd(event)),
      languages.registerCodeLensProvider(
        { scheme: PAGE_SCHEME },
        { onDidChangeCodeLenses: this.changed.event, provideCodeLenses: ({ uri }) => this.buildCodeLenses(uri) },
      ),
    );
  }

  async write(input: Omit<RequestParams<typeof ContinueTrace>, "folder">, column = ViewColumn.One): Promise<void> {
    if (this.writing) throw new Error("A reply is still being written. Wait for it, or stop it.");
    const { server, folder } = this;
    const stopper = new CancellationTokenSource();
    this.settings = Object.fromEntries(SETTING_NAMES.map((name) => [name, input[name]])) as Settings;
    this.writing = { stopper, column };
    try {
      const { remark } = await server.client.sendRequest(ContinueTrace, { ...input, folder }, stopper.token);
      if (remark) tell(remark);
    } finally {
      this.writing = undefined;
      this.changed.fire();
    }
  }

  stop(): void {
    this.writing?.stopper.cancel();
  }

  /** @returns The copy. */
  async save(page: Uri | undefined): Promise<Uri | undefined> {
    const file = page && this.getFile(page);
    if (!file) throw new Error('Open a trace that "Continue This Trace" has written first.');
    if (file === this.writing?.file) throw new Error("The reply is still being written. Wait for it, or stop it.");
    const target = await askWhereToSave([path.parse(file).name], "jsonl");
    if (!target) return undefined;
    await this.server.client.sendRequest(SaveContinuation, { file, target });
    return Uri.file(target);
  }

  /** Undefined for anything but the page of a continuation. */
  private getFile({ scheme, query }: Uri): string | undefined {
    const file = scheme === PAGE_SCHEME ? addressIn(query).file : undefined;
    return file && path.dirname(file) === this.folder ? file : undefined;
  }

  /** A steered reply opens to the right, in the group of the last one or else in a new one. It gets the focus, and so the chart. */
  private async open([unsteered, ...steered]: readonly string[], column: ViewColumn): Promise<void> {
    const columns = window.visibleTextEditors.flatMap(({ document, viewColumn }) =>
      this.getFile(document.uri) && viewColumn ? viewColumn : [],
    );
    const hasPair = columns.length > 1 && columns.includes(column);
    columns.sort((a, b) => a - b);
    const left = hasPair ? columns[0] : column;
    await window.showTextDocument(Uri.parse(unsteered), { viewColumn: left, preview: false });
    for (const page of steered) {
      if (!hasPair) await commands.executeCommand("workbench.action.newGroupRight");
      const viewColumn = hasPair ? columns.at(-1) : ViewColumn.Active;
      await window.showTextDocument(Uri.parse(page), { viewColumn, preview: false });
    }
    for (const editor of window.visibleTextEditors)
      if (this.getFile(editor.document.uri)) editor.revealRange(getEnd(editor.document));
  }

  /** Whoever has scrolled up to read is left there. */
  private followEnd({ document, contentChanges }: TextDocumentChangeEvent): void {
    // The first line is the title, which changes when the writing ends.
    const grownAt = Math.max(0, ...contentChanges.map(({ range }) => range.start.line));
    if (!this.getFile(document.uri) || grownAt === 0) return;
    for (const editor of window.visibleTextEditors)
      if (editor.document === document && editor.visibleRanges.some(({ end }) => end.line >= grownAt))
        editor.revealRange(getEnd(document));
  }

  private buildCodeLenses(page: Uri): CodeLens[] {
    const file = this.getFile(page);
    if (!file) return [];
    const command =
      file === this.writing?.file
        ? { title: "$(debug-stop)\u00A0Stop", command: "tracescope.stopWriting" }
        : { title: "$(save)\u00A0Save…", command: "tracescope.saveContinuation", arguments: [page] };
    return [new CodeLens(new Range(0, 0, 0, 0), command)];
  }
}

function getEnd({ lineCount }: { readonly lineCount: number }): Range {
  return new Range(lineCount - 1, 0, lineCount - 1, 0);
}
