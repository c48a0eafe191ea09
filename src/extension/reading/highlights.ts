import {
  DecorationRangeBehavior,
  type DecorationOptions,
  type Disposable,
  type Position,
  Range,
  type TextEditor,
  type TextEditorDecorationType,
  ThemeColor,
  window,
} from "vscode";
import { LEGEND_BLANK, PAGE_SCHEME } from "../../protocol/lsp";
import { comparePositions } from "../../protocol/ranges";
import type { Legend, ShownToken } from "../../protocol/reading";
import { getTint, listSwatchLevels } from "../../protocol/tints";
import { toRange } from "../ranges";
import type { Readings } from "./readings";

const LEGEND_LINE = 1;

/** In a long trace, only this many tokens above and below the screen are tinted, and scrolling moves them along. */
const TOKENS_OFF_SCREEN = 2000;

/** Tints each token of each visible document that has a reading, and draws a page's legend. */
export class Highlights {
  private readonly tints = new Map<string, TextEditorDecorationType>();
  private readonly legend = window.createTextEditorDecorationType({});
  /** A selection's own colour lies under the tints, and passes for one of them. */
  private readonly selection = window.createTextEditorDecorationType({
    outlineColor: new ThemeColor("editor.foreground"),
    outlineStyle: "solid",
    outlineWidth: "1px",
  });

  constructor(
    private readonly readings: Readings,
    private readonly subscriptions: Disposable[],
  ) {
    subscriptions.push(
      this.legend,
      this.selection,
      window.onDidChangeTextEditorSelection(
        ({ textEditor }) => readings.of(textEditor.document) && this.outline(textEditor),
      ),
      readings.onDidChange(({ document, from }) => {
        const tokens = readings.of(document)?.tokens ?? [];
        for (const editor of window.visibleTextEditors)
          if (editor.document === document && from < nearScreen(tokens, editor)[1]) this.draw(editor);
      }),
      window.onDidChangeTextEditorVisibleRanges(({ textEditor }) => {
        if ((readings.of(textEditor.document)?.tokens.length ?? 0) > TOKENS_OFF_SCREEN) this.draw(textEditor);
      }),
      window.onDidChangeVisibleTextEditors((editors) => {
        for (const editor of editors) if (readings.of(editor.document)) this.draw(editor);
      }),
    );
  }

  private draw(editor: TextEditor): void {
    const reading = this.readings.of(editor.document);
    const legend = reading?.summary?.legend;
    const ranges = new Map<TextEditorDecorationType, Range[]>();
    const pageLegend = editor.document.uri.scheme === PAGE_SCHEME ? legend : undefined;
    if (legend) {
      const swatches = pageLegend ? buildSwatches(pageLegend) : [];
      for (const { range, level } of [
        ...swatches,
        ...strongestPerCharacter(reading.tokens.slice(...nearScreen(reading.tokens, editor))),
      ]) {
        if (level === 0 && legend.kind !== "probe") continue;
        const tint = this.tint(legend.kind, level);
        const sameTint = ranges.get(tint) ?? [];
        sameTint.push(range);
        ranges.set(tint, sameTint);
      }
    }
    for (const tint of this.tints.values()) editor.setDecorations(tint, ranges.get(tint) ?? []);
    editor.setDecorations(this.legend, pageLegend ? buildCaption(pageLegend) : []);
    this.outline(editor);
  }

  private outline(editor: TextEditor): void {
    const selections = this.readings.of(editor.document) ? editor.selections : [];
    editor.setDecorations(
      this.selection,
      selections.filter(({ isEmpty }) => !isEmpty),
    );
  }

  private tint(kind: Legend["kind"], level: number): TextEditorDecorationType {
    const key = `${kind} ${level}`;
    let tint = this.tints.get(key);
    if (!tint) {
      tint = window.createTextEditorDecorationType({
        ...getTint(kind, level),
        rangeBehavior: DecorationRangeBehavior.ClosedClosed,
      });
      this.tints.set(key, tint);
      this.subscriptions.push(tint);
    }
    return tint;
  }
}

function nearScreen(tokens: readonly ShownToken[], { visibleRanges }: TextEditor): [from: number, to: number] {
  const indexAt = (position?: Position) =>
    position ? tokens.findLastIndex(({ range }) => range && comparePositions(range.start, position) <= 0) : 0;
  const [first, last] = [indexAt(visibleRanges.at(0)?.start), indexAt(visibleRanges.at(-1)?.end)];
  return [Math.max(0, first - TOKENS_OFF_SCREEN), last + TOKENS_OFF_SCREEN];
}

/** Where tokens share a character, their tints would add up to one that none of them has. */
function strongestPerCharacter(tokens: readonly ShownToken[]): { range: Range; level: number }[] {
  const kept: { range: Range; level: number }[] = [];
  for (const { range, level } of tokens) {
    if (!range || level === undefined) continue;
    const last = kept.at(-1);
    const token = { range: toRange(range), level };
    if (last && comparePositions(range.start, last.range.end) < 0) {
      if (Math.abs(level) > Math.abs(last.level)) last.range = last.range.with({ end: token.range.start });
      else token.range = token.range.with({ start: last.range.end });
    }
    kept.push(token);
  }
  return kept.filter(({ range }) => !range.isEmpty);
}

function buildSwatches(legend: Legend): { range: Range; level: number }[] {
  return listSwatchLevels(legend).map((level, step) => ({
    range: new Range(LEGEND_LINE, 2 * step, LEGEND_LINE, 2 * step + 2),
    level,
  }));
}

/** It is attached text, so that it is neither copied with the trace nor found by a search. */
function buildCaption({ measure, low, high }: Legend): DecorationOptions[] {
  const color = new ThemeColor("descriptionForeground");
  const before = { contentText: low, color, margin: "0 1ch 0 0" };
  const after = { contentText: `${high} · ${measure}`, color, margin: "0 0 0 1ch" };
  return [{ range: new Range(LEGEND_LINE, 0, LEGEND_LINE, LEGEND_BLANK.length), renderOptions: { before, after } }];
}
