import { isDeepStrictEqual } from "node:util";
import { commands, type Disposable, Uri, window, workspace } from "vscode";
import {
  type Act,
  Amend,
  type Destination,
  EnterReview,
  FindDrivers,
  GetSheet,
  LeaveReview,
  type Seat,
  type Sheet,
  Undo,
  type VotingPanel,
} from "../../protocol/review";
import type { Choices } from "../choices";
import type { Server } from "../client/server";
import { describeError, reportFailure } from "../dialogs/messages";
import { fileName } from "../dialogs/file-name";
import type { Pages } from "../reading/pages";
import type { Readings } from "../reading/readings";
import { type BlindnessView, PROGRESS_VIEW } from "./blindness-view";
import { KeyRepeat } from "./key-repeat";
import { introduceRater } from "./rater";
import type { ReviewFiles } from "./review-files";
import { editGuide, findEditor, ReviewScreen, staysAfterVote } from "./screen";
import { resolveSources } from "./sources";

interface Parts {
  readonly server: Server;
  readonly choices: Choices;
  readonly pages: Pages;
  readonly readings: Readings;
  readonly blindness: BlindnessView;
  readonly reviewFiles: ReviewFiles;
  readonly extensionUri: Uri;
}

/**
 * The review that is on screen, if any, and the steps through it. Only the user's own step moves the keyboard to the
 * trace, where any digit is a vote.
 */
export class OpenReview {
  private screen?: ReviewScreen;
  private panel?: Omit<VotingPanel, "staysAfterVote" | "isCovered">;
  private isBusy = false;
  private readonly keys = new KeyRepeat();

  constructor(
    private readonly parts: Parts,
    subscriptions: Disposable[],
  ) {
    const { server, readings, pages, blindness, reviewFiles } = parts;
    const refresh = (uri: string) => uri === this.seat?.uri && this.refresh().catch(reportFailure);
    const draw = () => this.isBusy || this.draw();
    subscriptions.push(
      server.onDidRestart(() => this.reconnect().catch(reportFailure)),
      server.onDidChangeFile(refresh),
      reviewFiles.onDidChange(refresh),
      blindness.onDidToggle(() => pages.refresh()),
      window.onDidChangeVisibleTextEditors(draw),
      window.onDidChangeActiveTextEditor(draw),
      workspace.onDidChangeConfiguration((change) => change.affectsConfiguration("tracescope.review") && draw()),
      readings.onDidChange(({ document }) => {
        if (readings.of(document)?.summary?.isComplete) void this.findDrivers(document.uri.toString());
      }),
    );
  }

  get seat(): Seat | undefined {
    return this.panel?.seat;
  }

  get sheet(): Sheet {
    if (!this.panel) throw new Error('No review is open. Run "Start or Resume a Review" first.');
    return this.panel.sheet;
  }

  /** @param mayCover Whether the trace may take the place of the editor that is in front. */
  async open(seat: Seat, mayCover = true): Promise<void> {
    const { choices, pages, extensionUri } = this.parts;
    const sheet = await this.enter(seat);
    if (!sheet) return;
    choices.takeSeat(seat);
    if (sheet.probe) choices.highlightProbe(sheet.probe);
    this.panel = { seat, sheet };
    await commands.executeCommand("setContext", "tracescope.hasReview", true);
    pages.refresh();
    const screen = (this.screen ??= new ReviewScreen(extensionUri, this));
    await this.step(async () => {
      await screen.arrange(seat);
      if (mayCover) await this.turnTo(sheet);
    });
  }

  /** Opens the review that was on screen when the window closed. The user may be typing in a file by now. */
  resume(): void {
    const { choices } = this.parts;
    if (!choices.seat) return;
    const mayCover = window.activeTextEditor?.document.uri.scheme !== "file";
    this.open(choices.seat, mayCover).catch((error: unknown) => {
      choices.takeSeat(undefined);
      reportFailure(error);
    });
  }

  async close(): Promise<void> {
    const { screen, parts } = this;
    if (!screen) return;
    [this.screen, this.panel] = [undefined, undefined];
    parts.choices.takeSeat(undefined);
    await screen.close();
    await parts.server.client.sendNotification(LeaveReview);
    await commands.executeCommand("setContext", "tracescope.hasReview", false);
    parts.pages.refresh();
  }

  /** For a user who closes the tab, and needs the way back. */
  async pause(): Promise<void> {
    if (!this.screen) return;
    await this.close();
    if (this.parts.blindness.isBlind) await commands.executeCommand(`${PROGRESS_VIEW}.focus`);
  }

  /** Where the trace is covered, it is brought back, and the key that was pressed does nothing else. */
  async ensureInSight(): Promise<boolean> {
    const { page } = this.sheet;
    if (this.isBusy) return false;
    if (this.screen?.shows(page)) return true;
    await this.screen?.showPage(page);
    return false;
  }

  async vote(label: string): Promise<void> {
    const { hash, reveal } = this.sheet;
    const wasBusy = this.isBusy;
    if ((await this.keys.isRepeat(`vote ${label}`)) || wasBusy || !(await this.ensureInSight())) return;
    if (this.sheet.hash !== hash) return;
    await this.step(async () => {
      const voted = await this.save({ label }, hash);
      const { nextOpen, place } = voted;
      if (nextOpen === undefined || (staysAfterVote() && !reveal))
        await this.turnTo(await this.fetch({ hash, step: 0 }));
      else await this.turnTo(await this.fetch({ hash, step: nextOpen - place }), voted);
    });
  }

  amend(act: Act, hash = this.sheet.hash): Promise<void> {
    return this.step(async () => this.turnTo(await this.save(act, hash)));
  }

  /** Back leads to the trace that was just voted on, wherever it is in the queue. */
  goBack(): Promise<void> {
    return this.panel?.previous ? this.goTo({ hash: this.panel.previous.hash, step: 0 }) : this.move(-1);
  }

  move(step: number): Promise<void> {
    return this.goTo({ hash: this.sheet.hash, step });
  }

  goTo(destination: Destination): Promise<void> {
    return this.step(async () => this.turnTo(await this.fetch(destination)));
  }

  async undo(): Promise<void> {
    if ((await this.keys.isRepeat("undo")) || !(await this.ensureInSight())) return;
    await this.step(async () => this.turnTo(await this.announce(this.parts.server.client.sendRequest(Undo, {}))));
  }

  /** As a step, so that what is typed before the editor has opened is no vote. */
  async editGuide(): Promise<void> {
    const { guide } = this.sheet;
    if (guide) await this.step(() => editGuide(guide.file));
  }

  draw(): void {
    const { panel, screen } = this;
    if (panel) screen?.draw({ ...panel, staysAfterVote: staysAfterVote(), isCovered: !screen.shows(panel.sheet.page) });
  }

  /** Undefined where the user gave up. */
  private async enter(seat: Seat): Promise<Sheet | undefined> {
    const { server } = this.parts;
    if (!(await introduceRater(server))) return undefined;
    const input = { ...seat, sources: seat.isAdjudicator ? await resolveSources(this.parts, seat.uri) : undefined };
    const sheet = await server.client.sendRequest(EnterReview, input);
    if (sheet) return sheet;
    const hasReadLabels = await askWhetherRead(seat.uri);
    if (hasReadLabels === undefined) return undefined;
    return (await server.client.sendRequest(EnterReview, { ...input, hasReadLabels })) ?? undefined;
  }

  /** A new server knows that the rater is blind, but not which review is on screen. */
  private async reconnect(): Promise<void> {
    if (!this.seat) return;
    if (await this.enter(this.seat)) await this.refresh();
    else await this.close();
  }

  /** Takes up what has changed on the disk. A step that overtakes it has newer data. */
  private async refresh(): Promise<void> {
    const { panel } = this;
    if (!panel || this.isBusy) return;
    const sheet = await this.fetch({ hash: panel.sheet.hash, step: 0 });
    if (this.panel !== panel || isDeepStrictEqual(sheet, panel.sheet)) return;
    const isReplaced = sheet.page !== panel.sheet.page && findEditor(panel.sheet.page);
    this.panel = { ...panel, sheet };
    this.parts.pages.refresh();
    if (isReplaced) await this.screen?.showPage(sheet.page, true);
    this.draw();
  }

  private fetch(destination: Destination): Promise<Sheet> {
    return this.parts.server.client.sendRequest(GetSheet, destination);
  }

  private save(act: Act, hash: string): Promise<Sheet> {
    return this.announce(this.parts.server.client.sendRequest(Amend, { ...act, hash }));
  }

  private async announce(saving: Promise<Sheet>): Promise<Sheet> {
    const { seat } = this;
    const sheet = await saving;
    if (seat) this.parts.reviewFiles.announce(seat.uri);
    return sheet;
  }

  /** A key that comes while the last is being saved is dropped, or it would vote on a trace that nobody has read. */
  private async step(work: () => Promise<void>): Promise<void> {
    if (this.isBusy) return;
    this.isBusy = true;
    try {
      await work();
    } catch (error) {
      this.panel &&= { ...this.panel, failure: describeError(error) };
      throw error;
    } finally {
      this.isBusy = false;
      this.draw();
    }
  }

  private async turnTo(sheet: Sheet, previous?: Sheet): Promise<void> {
    if (!this.panel) return;
    const { seat, drivers } = this.panel;
    this.panel = { seat, sheet, previous, drivers: sheet.page === this.panel.sheet.page ? drivers : undefined };
    this.parts.pages.refresh();
    await this.screen?.showPage(sheet.page);
  }

  private async findDrivers(page: string): Promise<void> {
    const isCurrent = () => !!this.panel?.sheet.reveal && Uri.parse(this.panel.sheet.page).toString() === page;
    const drivers =
      isCurrent() && (await this.parts.server.client.sendRequest(FindDrivers, { page }).catch(() => null));
    if (!drivers || !this.panel || !isCurrent()) return;
    this.panel = { ...this.panel, drivers };
    this.draw();
  }
}

/** Only the user knows whether a list that was on screen was read. */
async function askWhetherRead(uri: string): Promise<boolean | undefined> {
  const detail =
    "A list has had them on screen. If you read any, your votes are saved as not blind, and left out of the raters' agreement.";
  const answer = await window.showInformationMessage(
    `Have you read the labels of ${fileName(uri)}?`,
    { modal: true, detail },
    { title: "No, Vote Blind", hasRead: false },
    { title: "Yes", hasRead: true },
  );
  return answer?.hasRead;
}
