import { commands, type Disposable, EventEmitter, Uri, workspace } from "vscode";
import {
  type Act,
  Amend,
  type VotingPanel,
  EnterReview,
  FindDrivers,
  GetSheet,
  LeaveReview,
  type Seat,
  type Sheet,
  Undo,
} from "../../protocol/review";
import type { Choices } from "../choices";
import type { Server } from "../client/server";
import { describeError, reportFailure } from "../dialogs/messages";
import type { Pages } from "../reading/pages";
import type { Readings } from "../reading/readings";
import { ReviewScreen, staysAfterVote } from "./screen";

interface Parts {
  readonly server: Server;
  readonly choices: Choices;
  readonly pages: Pages;
  readonly readings: Readings;
  readonly extensionUri: Uri;
}

/** The review that this window has open, if any, and the steps through it. */
export class OpenReview {
  private screen?: ReviewScreen;
  private votingPanel?: Omit<VotingPanel, "staysAfterVote">;
  private isBusy = false;
  private readonly toggled = new EventEmitter<void>();
  readonly onDidOpenOrClose = this.toggled.event;

  constructor(
    private readonly parts: Parts,
    subscriptions: Disposable[],
  ) {
    const { server, readings } = parts;
    subscriptions.push(
      server.onDidRestart(() => this.resume()),
      server.onDidChangeFile((uri) => uri === this.seat?.uri && this.refresh()),
      workspace.onDidSaveTextDocument(({ uri }) => uri.fsPath === this.votingPanel?.sheet.guideFile && this.refresh()),
      workspace.onDidChangeConfiguration((change) => change.affectsConfiguration("tracescope.review") && this.draw()),
      readings.onDidChange(({ document }) => {
        if (readings.of(document)?.summary?.isComplete) void this.findDrivers(document.uri.toString());
      }),
    );
  }

  get seat(): Seat | undefined {
    return this.votingPanel?.seat;
  }

  get sheet(): Sheet {
    if (!this.votingPanel) throw new Error('No review is open. Run "Start or Resume a Review" first.');
    return this.votingPanel.sheet;
  }

  async open(seat: Seat): Promise<void> {
    const { server, choices, extensionUri } = this.parts;
    try {
      await choices.takeSeat(seat);
      const sheet = await server.client.sendRequest(EnterReview, seat);
      if (sheet.probe) choices.highlightProbe(sheet.probe);
      this.votingPanel = { seat, sheet };
      this.announce();
      this.screen ??= new ReviewScreen(extensionUri, this);
      await this.screen.arrange(seat);
      await this.turnTo(sheet);
    } catch (error) {
      await this.close();
      throw error;
    }
  }

  /** Goes back into the review that was open when the window or the server stopped. */
  resume(): void {
    const { seat } = this.parts.choices;
    if (seat) this.open(seat).catch(reportFailure);
  }

  async close(): Promise<void> {
    const { screen } = this;
    if (!this.parts.choices.seat) return;
    [this.screen, this.votingPanel] = [undefined, undefined];
    await this.parts.choices.takeSeat(undefined);
    await screen?.close();
    await this.parts.server.client.sendNotification(LeaveReview);
    this.announce();
  }

  vote(label: string): Promise<void> {
    return this.step(async (sheet) => {
      if (!this.screen?.shows(sheet.page)) return this.turnTo(sheet);
      const voted = await this.request({ label }, sheet.hash);
      const { nextOpen, place, hash } = voted;
      if (nextOpen === undefined || (staysAfterVote() && !sheet.reveal)) return this.turnTo(voted);
      return this.turnTo(await this.parts.server.client.sendRequest(GetSheet, { hash, step: nextOpen - place }), voted);
    });
  }

  amend(act: Act, hash = this.sheet.hash): Promise<void> {
    return this.step(async () => this.turnTo(await this.request(act, hash), this.votingPanel?.previous));
  }

  /** Back leads to the trace that was just voted on, wherever it is in the queue. */
  goBack(): Promise<void> {
    return this.votingPanel?.previous ? this.move(0, this.votingPanel.previous.hash) : this.move(-1);
  }

  move(step: number, hash = this.sheet.hash): Promise<void> {
    return this.step(async () => this.turnTo(await this.parts.server.client.sendRequest(GetSheet, { hash, step })));
  }

  undo(): Promise<void> {
    return this.step(async () => this.turnTo(await this.parts.server.client.sendRequest(Undo, {})));
  }

  draw(): void {
    if (this.votingPanel) this.screen?.draw({ ...this.votingPanel, staysAfterVote: staysAfterVote() });
  }

  refresh(): void {
    this.move(0).catch(reportFailure);
  }

  private request(act: Act, hash: string): Promise<Sheet> {
    return this.parts.server.client.sendRequest(Amend, { ...act, hash });
  }

  /** A key that comes while the last is being saved is dropped, or it would vote on a trace that nobody has read. */
  private async step(work: (sheet: Sheet) => Promise<void>): Promise<void> {
    const { sheet } = this;
    if (this.isBusy) return;
    this.isBusy = true;
    try {
      await work(sheet);
    } catch (error) {
      this.votingPanel &&= { ...this.votingPanel, failure: describeError(error) };
      this.draw();
      throw error;
    } finally {
      this.isBusy = false;
    }
  }

  private async turnTo(sheet: Sheet, previous?: Sheet): Promise<void> {
    if (!this.votingPanel) return;
    const { seat, drivers } = this.votingPanel;
    this.votingPanel = {
      seat,
      sheet,
      previous,
      drivers: sheet.page === this.votingPanel.sheet.page ? drivers : undefined,
    };
    this.parts.pages.refresh();
    await this.screen?.showPage(sheet.page);
    this.draw();
  }

  private async findDrivers(page: string): Promise<void> {
    const isCurrent = () =>
      !!this.votingPanel?.sheet.reveal && Uri.parse(this.votingPanel.sheet.page).toString() === page;
    const drivers =
      isCurrent() && (await this.parts.server.client.sendRequest(FindDrivers, { page }).catch(() => null));
    if (!drivers || !this.votingPanel || !isCurrent()) return;
    this.votingPanel = { ...this.votingPanel, drivers };
    this.draw();
  }

  private announce(): void {
    void commands.executeCommand("setContext", "tracescope.hasReview", this.votingPanel !== undefined);
    void commands.executeCommand("setContext", "tracescope.isReviewing", this.seat?.isAdjudicator === false);
    this.parts.pages.refresh();
    this.toggled.fire();
  }
}
