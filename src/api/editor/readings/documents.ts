import { type Range, TextDocument, type TextDocumentContentChangeEvent } from "vscode-languageserver-textdocument";
import type { TextDocumentItem } from "vscode-languageserver-types";
import { PAGE_SCHEME, TRACE_LANGUAGE } from "../../../protocol/lsp";
import { InputError } from "../../../store/errors";
import { type Span, span } from "../../../store/units";
import { bareTextTurns, withPlainLineEndings } from "../../../traces/bare-text";
import { EditorMap } from "../../../traces/editor-map";
import { Withheld } from "../../../session/blind-guard";
import { parsePageAddress, layOutPage } from "../files/pages";
import type { TraceFiles } from "../files/trace-files";
import { LiveReading, type Source, type Surroundings } from "./live-reading";

interface Entry {
  readonly text: TextDocument;
  /** The part that is read, where it is not the whole. */
  selection?: Span;
  isEdited?: boolean;
  reading?: LiveReading;
}

/** The documents that are open in the editor, each with the reading of its latest version. */
export class Documents {
  private readonly entries = new Map<string, Entry>();

  constructor(
    private readonly files: TraceFiles,
    private readonly surroundings: Surroundings,
  ) {}

  open({ uri, languageId, version, text }: TextDocumentItem): void {
    this.entries.get(uri)?.reading?.cancel();
    const entry = { text: TextDocument.create(uri, languageId, version, text) };
    this.entries.set(uri, entry);
    if (languageId === TRACE_LANGUAGE || isPage(uri)) this.read(entry);
  }

  readInPlace(uri: string, range?: Range): void {
    const entry = this.entries.get(uri);
    if (!entry) return;
    entry.selection = range && getSpan(entry.text, range);
    this.read(entry);
  }

  change(uri: string, version: number, changes: TextDocumentContentChangeEvent[]): void {
    const entry = this.entries.get(uri);
    if (!entry) return;
    entry.isEdited = true;
    for (const change of changes) {
      entry.selection &&=
        "range" in change ? follow(entry.selection, getSpan(entry.text, change.range), change.text.length) : undefined;
      TextDocument.update(entry.text, [change], version);
    }
    if (entry.reading) this.read(entry);
  }

  close(uri: string): void {
    const reading = this.entries.get(uri)?.reading;
    this.entries.delete(uri);
    reading?.cancel();
    if (reading) this.surroundings.client.showDiagnostics(uri, []);
  }

  getReading(uri: string): LiveReading | undefined {
    return this.entries.get(uri)?.reading;
  }

  /** For a request that makes no sense without a reading. */
  requireReading(uri: string): LiveReading {
    const reading = this.getReading(uri);
    if (!reading) throw new InputError("Open a trace first.");
    return reading;
  }

  readAgain(which: (reading: LiveReading) => boolean = () => true): void {
    for (const entry of this.entries.values()) if (entry.reading && which(entry.reading)) this.read(entry, false);
  }

  redraw(): void {
    for (const { reading } of this.entries.values()) reading?.redraw();
  }

  /**
   * @param leads Whether the lens switches to this trace's source. Two documents on screen must not switch it back and
   * forth.
   */
  private read(entry: Entry, leads = true): void {
    const { uri, version } = entry.text;
    entry.reading?.cancel();
    entry.reading = new LiveReading({ uri, version }, this.getSource(entry), this.surroundings, leads);
  }

  private async getSource(entry: Entry): Promise<Source> {
    const { text } = entry;
    if (!isPage(text.uri)) {
      // It may be a copy of a trace that the rater has yet to vote on.
      if (this.files.blindGuard.isOn) throw new Withheld();
      return inPlaceSource(entry);
    }
    const { trace, page, isHidden } = await this.files.page(text.uri);
    if (isHidden) throw new Withheld();
    const shown = text.getText().replaceAll("\r\n", "\n");
    const draft = this.files.growing.recall(parsePageAddress(text.uri).file, shown);
    // Two replies that grow side by side would evict each other's KV cache if they had the same priority.
    if (draft)
      return { trace: draft.trace, map: draft.page.map, isDraft: true, priority: draft.place ? "batch" : "screen" };
    const belowTitle = (whole: string) => whole.slice(whole.indexOf("\n"));
    // The title and the fields come and go with a review.
    if (!belowTitle(shown).startsWith(belowTitle(layOutPage("", trace.turns).text)))
      throw new InputError("The trace has changed in its file. Open it again.");
    return { trace, map: page.map };
  }
}

function isPage(uri: string): boolean {
  return uri.startsWith(`${PAGE_SCHEME}:`);
}

function inPlaceSource({ text, selection, isEdited }: Entry): Source {
  const turns = bareTextTurns(withPlainLineEndings(text.getText().slice(selection?.start, selection?.end)));
  const map = EditorMap.inARow(turns, text.positionAt(selection?.start ?? 0));
  return { trace: { id: "0", label: null, positive: null, turns }, map, isDraft: isEdited };
}

function getSpan(text: TextDocument, { start, end }: Range): Span {
  return span(text.offsetAt(start), text.offsetAt(end));
}

/** Where a selection lies after an edit. What is typed at either end of it joins it. */
function follow(selection: Span, replaced: Span, insertedLength: number): Span {
  const shift = insertedLength - (replaced.end - replaced.start);
  if (replaced.start > selection.end) return selection;
  if (replaced.start < selection.start && replaced.end <= selection.start)
    return span(selection.start + shift, selection.end + shift);
  return span(Math.min(selection.start, replaced.start), Math.max(selection.end, replaced.end) + shift);
}
