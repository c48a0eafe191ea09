import { CancellationTokenSource, commands, type Disposable, EventEmitter, type Range } from "vscode";
import type { Overlay } from "../../protocol/chart";
import { CloseSecondLens, type LensReference, ReadThroughSecondLens, RescoreWithout } from "../../protocol/explain";
import type { Server } from "../client/server";
import { isCancellation, reportFailure } from "../dialogs/messages";
import type { Readings } from "../reading/readings";
import type { WorkingState } from "../working-state";

/** What the chart draws over the current reading. It is dropped as soon as the text, the probe or the lens changes. */
export class Overlays {
  current: Overlay = {};
  private subject?: string;
  private life = new CancellationTokenSource();
  private readonly changed = new EventEmitter<void>();
  readonly onDidChange = this.changed.event;

  constructor(
    private readonly server: Server,
    private readonly readings: Readings,
    private readonly state: WorkingState,
    subscriptions: Disposable[],
  ) {
    subscriptions.push(
      readings.onDidChange(() => this.follow()),
      readings.onDidChangeCurrent(() => this.follow()),
    );
    void commands.executeCommand("setContext", "tracescope.hasSecondLens", this.secondLens !== undefined);
  }

  async rescoreWithout(selection: Range): Promise<void> {
    const { client } = this.server;
    const { token } = this.life;
    const range = client.code2ProtocolConverter.asRange(selection);
    const effect = await client.sendRequest(RescoreWithout, { uri: this.uri, range }, token);
    if (!token.isCancellationRequested) this.set({ ...this.current, effect });
  }

  /** The second lens then reads every trace that comes to the front. */
  compareWith(lens: LensReference | undefined): void {
    this.state.set("second lens", lens);
    void commands.executeCommand("setContext", "tracescope.hasSecondLens", lens !== undefined);
    this.set({ ...this.current, second: undefined });
    // Choosing the same lens again reloads it, as its files may have changed.
    this.server.notify(CloseSecondLens, {});
    void this.readSecond();
  }

  private get secondLens(): LensReference | undefined {
    return this.state.get("second lens");
  }

  private get uri(): string {
    return this.readings.current?.uri.toString() ?? "";
  }

  private follow(): void {
    const { current } = this.readings;
    const summary = this.readings.of(current)?.summary;
    const subject = summary?.curve && JSON.stringify([this.uri, current?.version, summary.curve.name]);
    if (subject === this.subject) return;
    this.subject = subject;
    this.life.cancel();
    this.life = new CancellationTokenSource();
    this.set({});
    void this.readSecond();
  }

  private async readSecond(): Promise<void> {
    const { secondLens: lens, uri } = this;
    const { token } = this.life;
    if (!lens || !this.subject) return;
    const isWanted = () => !token.isCancellationRequested && lens === this.secondLens;
    try {
      const second = await this.server.client.sendRequest(ReadThroughSecondLens, { uri, lens }, token);
      if (isWanted()) this.set({ ...this.current, second });
    } catch (error) {
      if (!isWanted() || isCancellation(error)) return;
      this.compareWith(undefined);
      reportFailure(error);
    }
  }

  private set(overlay: Overlay): void {
    this.current = overlay;
    this.changed.fire();
  }
}
