import { existsSync } from "node:fs";
import { EventEmitter, type Memento, workspace } from "vscode";
import type { Sources } from "../protocol/disputes";
import type { LensSettings } from "../protocol/lsp";
import type { View } from "../protocol/reading";
import type { Seat } from "../protocol/review";

/** Beyond this many, the chart's lines can no longer be told apart. */
export const MOST_CHARTED = 6;

type LensChoice = Pick<LensSettings, "lens" | "extraProbes">;

/** What the user has picked: the lens, which the workspace remembers, and the view, which lasts as long as the window. */
export class Choices {
  private currentView: View = { chartedFeatures: [] };
  private readonly viewChanged = new EventEmitter<View>();
  readonly onDidChangeView = this.viewChanged.event;

  constructor(private readonly state: Memento) {}

  get view(): View {
    return this.currentView;
  }

  get settings(): LensSettings {
    const configuration = workspace.getConfiguration("tracescope");
    const engine = { device: configuration.get("device", "auto"), precision: configuration.get("precision", "exact") };
    const choice = this.state.get<LensChoice>("lens", { extraProbes: [] });
    if (!workspace.isTrusted) return { lens: choice.lens, ...engine, extraProbes: [] };
    // A probe whose file has been deleted would keep the whole lens from opening.
    const extraProbes = choice.extraProbes.filter((file) => existsSync(file));
    return {
      lens: choice.lens,
      extraProbes,
      ...engine,
      workspaceFolder: workspace.workspaceFolders?.at(0)?.uri.fsPath,
    };
  }

  /** The review that is open. It outlasts a reload of the window. */
  get seat(): Seat | undefined {
    return this.state.get("seat");
  }

  async takeSeat(seat: Seat | undefined): Promise<void> {
    await this.state.update("seat", seat);
  }

  /** Undefined until the user has chosen some for a dataset. */
  getSources(uri: string): Sources | undefined {
    return this.state.get(`sources of ${uri}`);
  }

  async chooseSources(uri: string, sources: Sources): Promise<void> {
    await this.state.update(`sources of ${uri}`, sources);
  }

  /** A feature's index means nothing under another lens, so the view starts afresh. */
  async chooseLens({ lens, extraProbes }: LensChoice): Promise<void> {
    if (lens !== this.settings.lens) this.setView({ chartedFeatures: [] });
    await this.state.update("lens", { lens, extraProbes });
  }

  highlightProbe(probe: string): void {
    this.setView({ ...this.view, probe, feature: undefined });
  }

  highlightFeature(feature: number): void {
    this.setView({ ...this.view, feature, chartedFeatures: this.chartedWith(feature) });
  }

  /** Leaves the chart as it is, for one who is going through many features. */
  tintFeature(feature: number): void {
    this.setView({ ...this.view, feature });
  }

  chartOnly(chartedFeatures: readonly number[]): void {
    this.setView({ ...this.view, chartedFeatures });
  }

  chartFeature(feature: number): void {
    this.setView({ ...this.view, chartedFeatures: this.chartedWith(feature) });
  }

  dropFeature(dropped: number): void {
    const { probe, feature, chartedFeatures } = this.view;
    const kept = chartedFeatures.filter((index) => index !== dropped);
    this.setView({ probe, feature: feature === dropped ? undefined : feature, chartedFeatures: kept });
  }

  private chartedWith(feature: number): number[] {
    return [...new Set([...this.view.chartedFeatures, feature])].slice(-MOST_CHARTED);
  }

  private setView(view: View): void {
    this.viewChanged.fire((this.currentView = view));
  }
}
