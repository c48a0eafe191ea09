import { EventEmitter, once } from "node:events";
import { setTimeout } from "node:timers/promises";
import { type Diagnostic, DiagnosticSeverity } from "vscode-languageserver-types";
import type { Notice, TraceAnalysis } from "../../../analysis/trace-analysis";
import type { Priority } from "../../../engine/messages";
import { ReadingFailed, ReadingGrew } from "../../../protocol/lsp";
import type { Range, View } from "../../../protocol/reading";
import { getErrorMessage, InputError } from "../../../store/errors";
import type { EditorMap } from "../../../traces/editor-map";
import { keyOfTurns } from "../../../traces/index/entries";
import { joinTurnText, type Trace } from "../../../traces/trace";
import type { Client } from "../client";
import { Withheld } from "../../../session/blind-guard";
import type { Scores } from "../list/scores";
import { DownloadRefused, type LensManager, type OpenLens } from "../lenses/lens-manager";
import { tintInView } from "../../../analysis/presenting/predictions";
import { Presenter } from "../../../analysis/presenting/presenter";
import { LivePredictions } from "./live-predictions";
import type { Predictors } from "./predictors";

/** The trace that a document shows. */
export interface Source {
  readonly trace: Trace;
  readonly map: EditorMap;
  /** Set for a text that has been typed in since it was opened, or that a model is still writing. */
  readonly isDraft?: boolean;
  /** By default, the screen's. */
  readonly priority?: Priority;
}

export interface Tokenized {
  readonly analysis: TraceAnalysis;
  /** Each token's place in the editor. */
  readonly ranges: readonly (Range | undefined)[];
  readonly scales: OpenLens["scales"];
}

export interface Surroundings {
  readonly client: Client;
  readonly lens: LensManager;
  readonly scores: Scores;
  readonly predictors: Predictors;
  readonly view: () => View;
}

const SEVERITIES: Record<Notice["kind"], DiagnosticSeverity> = {
  empty: DiagnosticSeverity.Information,
  unscored: DiagnosticSeverity.Information,
  windows: DiagnosticSeverity.Information,
  layout: DiagnosticSeverity.Information,
  foreign: DiagnosticSeverity.Information,
  "trained on": DiagnosticSeverity.Information,
  outlier: DiagnosticSeverity.Information,
  replaced: DiagnosticSeverity.Warning,
  "poor fit": DiagnosticSeverity.Warning,
};

/** Tokenising a long text takes a while, so it waits for a pause in the typing. */
const LONG_DRAFT = { characters: 40_000, pauseMs: 300 };

class OtherSource extends InputError {}

/** The reading of one version of a document, sent to the editor as it comes in. */
export class LiveReading {
  failure?: Error;
  private tokenized?: Tokenized;
  private predictions?: LivePredictions;
  private tokensSent = 0;
  private sentAt = 0;
  private readonly life = new AbortController();
  private readonly events = new EventEmitter().setMaxListeners(0);

  constructor(
    private readonly document: { readonly uri: string; readonly version: number },
    readonly source: Promise<Source>,
    private readonly surroundings: Surroundings,
    private readonly leads: boolean,
  ) {
    this.read().catch((error: unknown) => this.fail(error));
  }

  get isCancelled(): boolean {
    return this.life.signal.aborted;
  }

  /** Resolves once `isEnough` holds or all is read. Rejects if the reading fails or is cancelled first. */
  async until(isEnough: (tokenized: Tokenized) => boolean): Promise<Tokenized> {
    for (;;) {
      if (this.tokenized && (this.tokenized.analysis.isComplete || isEnough(this.tokenized))) return this.tokenized;
      if (this.failure) throw this.failure;
      await once(this.events, "change", { signal: this.life.signal });
    }
  }

  /** Resolves once a token's prediction is known, or will not be. */
  async untilPredicted(position: number): Promise<void> {
    const { analysis } = await this.until(() => true);
    if (!tintInView(analysis, this.surroundings.view())) return;
    while (!this.failure && (this.predictions?.isAwaited(position) ?? true))
      await once(this.events, "change", { signal: this.life.signal });
  }

  /** Sends all tokens again, as a new view colours them. */
  redraw(): void {
    this.tokensSent = 0;
    this.predictions?.follow(this.surroundings.view());
    if (!this.failure) this.send();
    this.events.emit("change");
  }

  cancel(): void {
    this.life.abort();
    this.predictions?.cancel();
  }

  private async read(): Promise<void> {
    const { lens, scores } = this.surroundings;
    const { signal } = this.life;
    const { trace, map, isDraft, priority = "screen" } = await this.source;
    signal.throwIfAborted();
    if (this.leads) lens.follow(trace);
    signal.throwIfAborted();
    if (!lens.reads(trace)) throw new OtherSource("The lens is reading from another source. Open this trace again.");
    if (isDraft && joinTurnText(trace.turns).length > LONG_DRAFT.characters)
      await setTimeout(LONG_DRAFT.pauseMs, undefined, { signal });
    const { analyser, scales } = await lens.open();
    const onUpdate = (analysis: TraceAnalysis) => {
      const ranges =
        this.tokenized?.ranges ??
        analysis.input.tokens.map(({ place }) => place && map.getRange(place.turn, place.span));
      this.tokenized = { analysis, ranges, scales };
      if (this.isDue(analysis, analysis.isComplete)) this.send();
      this.events.emit("change");
    };
    const analysis = await analyser.analyse(trace.turns, { priority, signal, onUpdate, isDraft });
    signal.throwIfAborted();
    this.predict(analysis);
    if (!isDraft) scores.add(keyOfTurns(trace.turns), analysis.scores);
    const start = { line: 0, character: 0 };
    const range = this.tokenized?.ranges.find(Boolean) ?? { start, end: start };
    this.report(
      analysis.notices.map(({ kind, message }) => ({
        range,
        message,
        severity: SEVERITIES[kind],
        source: "Trace Scope",
      })),
    );
  }

  private predict(analysis: TraceAnalysis): void {
    const { predictors, view } = this.surroundings;
    const predictions = new LivePredictions(analysis, predictors, (from) => {
      this.tokensSent = Math.min(this.tokensSent, from);
      if (this.isDue(analysis, !predictions.isAwaited(analysis.rows.length - 1))) this.send();
      this.events.emit("change");
    });
    this.predictions = predictions;
    predictions.follow(view());
    this.events.emit("change");
  }

  /** A fast engine would swamp the editor, where a redraw costs more the longer the trace is. */
  private isDue({ rows }: TraceAnalysis, isComplete: boolean): boolean {
    const pauseMs = Math.min(1000, rows.length / 10);
    return isComplete || this.tokensSent === 0 || performance.now() - this.sentAt >= pauseMs;
  }

  private send(): void {
    const { client, view } = this.surroundings;
    if (!this.tokenized || !client.isExtension) return;
    const { analysis, ranges, scales } = this.tokenized;
    client.notify(ReadingGrew, {
      ...this.document,
      part: new Presenter(analysis, ranges, scales, view()).partFrom(this.tokensSent),
    });
    this.tokensSent = analysis.rows.length;
    this.sentAt = performance.now();
  }

  private fail(error: unknown): void {
    if (this.isCancelled) return;
    const { client, lens } = this.surroundings;
    const message = getErrorMessage(error);
    this.failure = error instanceof Error ? error : new Error(message);
    this.events.emit("change");
    this.report([]);
    const isQuiet = error instanceof DownloadRefused || error instanceof OtherSource;
    const kind = error instanceof Withheld ? "withheld" : isQuiet || lens.isQuiet ? "quiet" : "alert";
    if (client.isExtension) client.notify(ReadingFailed, { ...this.document, message, kind });
    else client.showMessage("error", message);
  }

  private report(diagnostics: Diagnostic[]): void {
    if (!this.isCancelled) this.surroundings.client.showDiagnostics(this.document.uri, diagnostics);
  }
}
