import type { Predictor } from "../../../analysis/predictions/predictions";
import { SecondModel } from "../../../analysis/predictions/second-model";
import { versusInView } from "../../../analysis/presenting/predictions";
import type { Versus, View } from "../../../protocol/reading";
import { getErrorMessage, isCancellation } from "../../../store/errors";
import type { Client } from "../client";
import { DownloadRefused, type LensManager } from "../lenses/lens-manager";

/** Holds what the tint in view needs. A failure is kept too, or each trace would bring its message or its question back. */
export class Predictors {
  private kept?: { readonly key: string; readonly opening: Promise<Predictor>; hasFailed?: boolean };

  constructor(
    private readonly client: Client,
    private readonly lens: LensManager,
  ) {}

  open(versus: Versus | undefined): Promise<Predictor> {
    const key = JSON.stringify([versus]);
    if (this.kept?.key === key) return this.kept.opening;
    this.close();
    const kept: NonNullable<typeof this.kept> = (this.kept = { key, opening: this.load(versus) });
    this.lens.signal.addEventListener("abort", () => this.kept === kept && this.close());
    kept.opening.catch((error: unknown) => {
      kept.hasFailed = true;
      const isQuiet = isCancellation(error) || error instanceof DownloadRefused;
      if (!isQuiet) this.client.showMessage("error", getErrorMessage(error));
    });
    return kept.opening;
  }

  /** Frees a second model that the view no longer needs, and lets what has failed be tried again. */
  follow(view: View): void {
    if (this.kept?.hasFailed || this.kept?.key !== JSON.stringify([versusInView(view)])) this.close();
  }

  private close(): void {
    // The lens's own predictor is the analyser's to dispose of.
    this.kept?.opening.then((held) => held instanceof SecondModel && held.dispose()).catch(() => undefined);
    this.kept = undefined;
  }

  private async load(versus: Versus | undefined): Promise<Predictor> {
    const { analyser } = await this.lens.open();
    return this.lens.downloading(async (host) => {
      if (!versus) return analyser.predictor(host);
      const second = await SecondModel.open(analyser, versus, host);
      if (second.notes.length > 0) this.client.showMessage("info", second.notes.join(" "));
      return second;
    });
  }
}
