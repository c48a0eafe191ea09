import {
  CodeLens,
  type Command,
  Disposable,
  EventEmitter,
  languages,
  Range,
  type TextDocument,
  window,
  workspace,
} from "vscode";
import { ListRows } from "../../protocol/files";
import { type LensStatus, PAGE_SCHEME } from "../../protocol/lsp";
import { formatQuantity } from "../../protocol/wording";
import type { Server } from "../client/server";
import { inert } from "../dialogs/messages";
import type { Services } from "../services";
import { HeaderRefresh } from "./header-refresh";
import type { Reading } from "./readings";

const lensAt = (line: number, command: Command) => new CodeLens(new Range(line, 0, line, 0), command);

const CHART: Command = { title: "$(graph-line)\u00A0Chart", command: "tracescope.showChart" };
const WHY: Command = {
  title: "Why?",
  tooltip: "Explain this score by sentence and by feature",
  command: "tracescope.explainTrace",
};

/** For a lens that has only its model. */
const NEXT_STEPS: Command[] = [
  { title: "No probe or SAE", tooltip: "This lens has only its model.", command: "" },
  { title: "Train a probe", command: "tracescope.trainProbe" },
  { title: "Add one", command: "tracescope.addProbe" },
  { title: "Choose a lens", command: "tracescope.chooseLens" },
];

export function registerCodeLenses(services: Services): Disposable {
  const { readings, server, sync } = services;
  const rowsChanged = new EventEmitter<void>();
  const headers = new HeaderRefresh();
  return Disposable.from(
    headers,
    server.onDidChangeFile(() => rowsChanged.fire()),
    workspace.onDidSaveTextDocument(() => rowsChanged.fire()),
    server.onDidChangeStatus(() => headers.request()),
    window.onDidChangeVisibleTextEditors(() => headers.request()),
    readings.onDidChange(
      ({ document, from }) => (from === 0 || readings.of(document)?.summary?.isComplete) && headers.request(),
    ),
    languages.registerCodeLensProvider(
      { scheme: "file", pattern: "**/*.{json,jsonl,ndjson,csv,tsv}" },
      {
        onDidChangeCodeLenses: rowsChanged.event,
        // The rows' places are those in the saved file.
        provideCodeLenses: async (document) => (document.isDirty ? [] : await rowLenses(document, server)),
      },
    ),
    languages.registerCodeLensProvider("*", {
      onDidChangeCodeLenses: headers.onDidChange,
      provideCodeLenses(document) {
        headers.markFresh(document);
        const reading = readings.of(document);
        if (!reading) return [];
        const header = buildHeader(reading, document.uri.scheme === PAGE_SCHEME, server.status);
        if (sync.isOnCommand(document)) header.unshift({ title: "Stop", command: "tracescope.stopHighlighting" });
        const line =
          document.uri.scheme === PAGE_SCHEME ? 0 : (reading.tokens.find(({ range }) => range)?.range?.start.line ?? 0);
        return header.map((command) => lensAt(line, command));
      },
    }),
  );
}

/** A file that is saved without line breaks has all of its rows on one line, and gets one lens for them. */
async function rowLenses({ uri }: TextDocument, server: Server): Promise<CodeLens[]> {
  const listed = await server.client.sendRequest(ListRows, { uri: uri.toString() });
  if (!listed?.total) return [];
  const all = {
    title: `$(list-flat)\u00A0List ${formatQuantity(listed.total, "trace")}`,
    command: "tracescope.openTraces",
    arguments: [uri],
  };
  const atCursor = { title: "$(eye)\u00A0Open the trace at the cursor", command: "tracescope.openTraceAtCursor" };
  const open = ({ id, page }: { id: string; page: string }) => ({
    title: `$(eye)\u00A0Open trace ${inert(id)}`,
    command: "tracescope.openPage",
    arguments: [page, false],
  });
  const rows = listed.rows.flatMap(({ line, traces }) =>
    (traces.length > 2 ? [atCursor] : traces.map(open)).map((command) => lensAt(line, command)),
  );
  return [lensAt(0, all), ...rows];
}

/**
 * VS Code redraws CodeLenses late after typing, so only a page, which cannot be edited, has its score here.
 * A narrow editor cuts the line off, so the links that are short go first.
 */
function buildHeader(
  { summary, failure, withheld }: Reading,
  isPage: boolean,
  { activity, lens }: LensStatus,
): Command[] {
  if (withheld) return [{ title: `$(eye-closed)\u00A0${withheld}`, command: "" }];
  if (failure) return [{ title: `$(refresh)\u00A0Read again: ${inert(failure)}`, command: "tracescope.readAgain" }];
  if (!summary) return [{ title: `${activity ?? "Reading"}…`, command: "" }];
  if (summary.totalTokens === 0) return [{ title: summary.notices.join(" "), command: "" }];
  const { curve, legend } = summary;
  const isBare = !curve && lens?.features === 0;
  if (isBare && !legend) return NEXT_STEPS;
  const highlight =
    curve && legend?.kind === "probe"
      ? {
          title: `${curve.name}${isPage ? `: ${curve.briefVerdict ?? "reading…"}` : ""} · ${curve.auroc}`,
          tooltip: [curve.verdict, curve.evidence, summary.readerNote].filter(Boolean).join("\n"),
        }
      : { title: legend?.title ?? "Choose what to highlight" };
  const title = `$(symbol-color)\u00A0${inert(highlight.title)}`;
  const choice = { ...highlight, title, command: "tracescope.chooseHighlight" };
  // It is there while the trace is read too, so that the line does not move under the mouse.
  return isBare ? [choice, ...NEXT_STEPS] : [CHART, ...(curve ? [WHY] : []), choice];
}
