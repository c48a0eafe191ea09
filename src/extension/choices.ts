import { existsSync } from "node:fs";
import { EventEmitter, workspace } from "vscode";
import type { Sources } from "../protocol/disputes";
import { SERVED_LENS } from "../protocol/endpoint";
import type { LensSettings } from "../protocol/lsp";
import type { ModelTint, View } from "../protocol/reading";
import type { Seat } from "../protocol/review";
import type { VllmServer, VllmSettings } from "./lenses/vllm-settings";
import type { WorkingState } from "./working-state";

/** Beyond this many, the chart's lines can no longer be distinguished. */
export const MOST_CHARTED = 6;

/** The name of the lens that is in use until another is chosen. */
const DEFAULT_LENS = "bundled";

/** What comes back with a lens when it is chosen again. A feature's index means nothing under another. */
interface OfLens {
  readonly view: View;
  /** The probe files that `tracescope.json` does not name: a quick probe, and any outside the workspace. */
  readonly extraProbes: readonly string[];
}

/** What the user has picked: the lens, and for each lens its view. */
export class Choices {
  private readonly viewChanged = new EventEmitter<View>();
  readonly onDidChangeView = this.viewChanged.event;

  constructor(
    private readonly state: WorkingState,
    private readonly vllm: VllmSettings,
  ) {
    // Version 0.1.0 kept the probes of the lens in use beside its name.
    const { lens, extraProbes } = state.get<Partial<LensSettings>>("lens") ?? {};
    if (!extraProbes) return;
    this.keep({ extraProbes });
    state.set("lens", { lens });
  }

  get lens(): string {
    const { lens = DEFAULT_LENS } = this.state.get<Partial<LensSettings>>("lens") ?? {};
    return lens === SERVED_LENS && !this.vllmServer ? DEFAULT_LENS : lens;
  }

  get view(): View {
    return this.recall(this.lens).view;
  }

  get settings(): LensSettings {
    return this.settingsFor(this.lens);
  }

  /** The address alone sends nothing: each workspace is connected by itself. */
  private get vllmServer(): VllmServer | undefined {
    return this.state.get("uses vllm") ? this.vllm.current : undefined;
  }

  settingsFor(lens: string, vllm = this.vllmServer): LensSettings {
    const configuration = workspace.getConfiguration("tracescope");
    const precision = vllm ? "exact" : configuration.get("precision", "exact");
    const engine = {
      device: configuration.get("device", "auto"),
      precision,
      ...vllm,
      ...(lens === SERVED_LENS && { model: this.state.get<string>("vllm model") }),
    };
    if (!workspace.isTrusted) return { lens, ...engine, extraProbes: [] };
    // A probe whose file has been deleted would keep the whole lens from opening.
    const extraProbes = this.recall(lens).extraProbes.filter((file) => existsSync(file));
    return { lens, extraProbes, ...engine, workspaceFolder: workspace.workspaceFolders?.at(0)?.uri.fsPath };
  }

  /** The review that is open. It outlasts a reload of the window. */
  get seat(): Seat | undefined {
    return this.state.get("seat");
  }

  takeSeat(seat: Seat | undefined): void {
    this.state.set("seat", seat);
  }

  /** The dataset whose disputes the user has asked to see. */
  get disputed(): string | undefined {
    return this.state.get("disputed");
  }

  chooseDisputed(uri: string | undefined): void {
    this.state.set("disputed", uri);
  }

  /** Undefined until the user has chosen some for a dataset. */
  getSources(uri: string): Sources | undefined {
    return this.state.get(`sources of ${uri}`);
  }

  chooseSources(uri: string, sources: Sources): void {
    this.state.set(`sources of ${uri}`, sources);
  }

  chooseLens(lens: string): void {
    this.state.set("lens", { lens });
    this.viewChanged.fire(this.view);
  }

  connectToVllm(model: string | undefined): void {
    this.state.set("vllm model", model);
    this.state.set("uses vllm", true);
    this.chooseLens(SERVED_LENS);
    // They were made for the last server's model, and would keep this one's lens from opening.
    this.chooseExtraProbes([]);
  }

  /** The server's lenses may be far too large for this machine, so the default one takes over. */
  disconnectFromVllm(): void {
    this.state.set("uses vllm", undefined);
    this.chooseLens(DEFAULT_LENS);
  }

  chooseExtraProbes(extraProbes: readonly string[]): void {
    this.keep({ extraProbes });
  }

  highlightProbe(probe: string): void {
    this.setView({ ...this.view, probe, feature: undefined, tint: undefined });
  }

  highlightSentences(bySentence: boolean): void {
    this.setView({ ...this.view, bySentence, feature: undefined, tint: undefined });
  }

  highlightFeature(feature: number): void {
    this.setView({ ...this.view, feature, tint: undefined, chartedFeatures: this.chartedWith(feature) });
  }

  highlightBy(tint: ModelTint, versus = this.view.versus): void {
    this.setView({ ...this.view, feature: undefined, tint, versus });
  }

  /** Leaves the chart as it is, for one who is going through many features. */
  tintFeature(feature: number): void {
    this.setView({ ...this.view, feature, tint: undefined });
  }

  chartOnly(chartedFeatures: readonly number[]): void {
    this.setView({ ...this.view, chartedFeatures });
  }

  chartFeature(feature: number): void {
    this.setView({ ...this.view, chartedFeatures: this.chartedWith(feature) });
  }

  dropFeature(dropped: number): void {
    const { feature, chartedFeatures } = this.view;
    const kept = chartedFeatures.filter((index) => index !== dropped);
    this.setView({ ...this.view, feature: feature === dropped ? undefined : feature, chartedFeatures: kept });
  }

  private chartedWith(feature: number): number[] {
    return [...new Set([...this.view.chartedFeatures, feature])].slice(-MOST_CHARTED);
  }

  private setView(view: View): void {
    this.keep({ view });
    this.viewChanged.fire(view);
  }

  private recall(lens: string): OfLens {
    return this.state.get(`lens ${lens}`) ?? { view: { chartedFeatures: [] }, extraProbes: [] };
  }

  private keep(change: Partial<OfLens>): void {
    this.state.set(`lens ${this.lens}`, { ...this.recall(this.lens), ...change });
  }
}
