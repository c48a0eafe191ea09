import { type Disposable, EventEmitter, type TextDocument, window } from "vscode";
import { ReadingFailed, ReadingGrew, Retry } from "../../protocol/lsp";
import type { ReadingSummary, ShownToken } from "../../protocol/reading";
import type { Server } from "../client/server";
import { offerRetry, SERVER_IS_DOWN } from "../dialogs/messages";
import type { DocumentSync } from "./document-sync";

/** What has arrived for a document. It has no summary until its tokens are known. */
export interface Reading {
  readonly tokens: ShownToken[];
  readonly summary?: ReadingSummary;
  readonly failure?: string;
  /** Why a review hides it. */
  readonly withheld?: string;
}

export interface ReadingChange {
  readonly document: TextDocument;
  /** The first token that is new. */
  readonly from: number;
}

/** The readings of the synced documents, and which of them the chart and the status bar speak of. */
export class Readings {
  private readonly readings = new Map<TextDocument, Reading>();
  private readonly changed = new EventEmitter<ReadingChange>();
  private readonly currentChanged = new EventEmitter<void>();
  private currentDocument?: TextDocument;
  private alerted?: string;
  readonly onDidChange = this.changed.event;
  readonly onDidChangeCurrent = this.currentChanged.event;

  constructor(
    private readonly server: Server,
    private readonly sync: DocumentSync,
    subscriptions: Disposable[],
  ) {
    subscriptions.push(
      sync.onDidChange((document) => {
        this.set(document, sync.has(document) ? this.unread() : undefined);
        this.followFocus();
      }),
      window.onDidChangeActiveTextEditor(() => this.followFocus()),
      ...[server.onDidReconfigure, server.onDidStop].map((event) => event(() => this.clear(() => true))),
      server.onDidStop(() => server.isDown && this.alert(SERVER_IS_DOWN)),
      server.client.onNotification(ReadingGrew, ({ uri, version, part: { from, tokens, summary } }) => {
        const document = this.documentAt(uri, version);
        const earlier = document && this.readings.get(document)?.tokens;
        // A part that leaves a gap belongs to a reading that has since been dropped.
        if (!earlier || from > earlier.length) return;
        earlier.length = from;
        for (const token of tokens) earlier.push(token);
        if (summary.isComplete) this.alerted = undefined;
        this.set(document, { tokens: earlier, summary }, from);
      }),
      server.client.onNotification(ReadingFailed, ({ uri, version, message, kind }) => {
        const document = this.documentAt(uri, version);
        if (!document) return;
        this.set(document, { tokens: [], [kind === "withheld" ? "withheld" : "failure"]: message });
        if (kind === "alert") this.alert(message);
      }),
    );
  }

  /** The document that is read and had the focus last. It stays current while the chart or the list has the focus. */
  get current(): TextDocument | undefined {
    return this.currentDocument;
  }

  of(document: TextDocument | undefined): Reading | undefined {
    return document && this.readings.get(document);
  }

  async retry(): Promise<void> {
    this.alerted = undefined;
    this.clear((reading) => reading.failure !== undefined);
    await this.server.client.start();
    await this.server.client.sendNotification(Retry);
  }

  private clear(which: (reading: Reading) => boolean): void {
    for (const [document, reading] of this.readings) if (which(reading)) this.set(document, this.unread());
  }

  private unread(): Reading {
    return { tokens: [], failure: this.server.isDown ? SERVER_IS_DOWN : undefined };
  }

  /** Nothing is drawn on another version of the text than the one that was read. */
  private documentAt(uri: string, version: number): TextDocument | undefined {
    const document = this.sync.find(uri);
    return document?.version === version ? document : undefined;
  }

  private set(document: TextDocument, reading: Reading | undefined, from = 0): void {
    if (reading) this.readings.set(document, reading);
    else this.readings.delete(document);
    this.changed.fire({ document, from });
  }

  private followFocus(): void {
    const visible = window.visibleTextEditors.map(({ document }) => document);
    const next = [window.activeTextEditor?.document, this.currentDocument, ...visible].find((document) =>
      this.of(document),
    );
    if (next === this.currentDocument) return;
    this.currentDocument = next;
    this.currentChanged.fire();
  }

  /** A failure that comes back at every keystroke is reported once. */
  private alert(message: string): void {
    if (this.alerted === message) return;
    this.alerted = message;
    offerRetry(message, "Read Again", () => this.retry());
  }
}
