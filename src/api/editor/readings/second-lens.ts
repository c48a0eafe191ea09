import { Analyser, type AnalyserOptions, pickEnvironment } from "../../../analysis/analyser";
import { loadSetup } from "../../../analysis/setup";
import type { Probe } from "../../../probes/probe";
import type { LensReference } from "../../../protocol/explain";
import type { LensManager } from "../lenses/lens-manager";

/** Holds the lens that the one in use is compared with, until either changes. */
export class SecondLens {
  private kept?: { readonly key: string; readonly opening: Promise<Analyser> };

  constructor(private readonly first: LensManager) {}

  /** @param inView Stands in where the lens has no probe of its own, as it may where only the adapters differ. */
  open(lens: LensReference, inView: Probe): Promise<Analyser> {
    const key = JSON.stringify([lens, inView.path]);
    if (this.kept?.key === key) return this.kept.opening;
    this.close();
    const kept = (this.kept = { key, opening: this.load(lens, inView) });
    const forget = () => this.kept === kept && this.close();
    this.first.signal.addEventListener("abort", forget);
    kept.opening.catch(forget);
    return kept.opening;
  }

  close(): void {
    this.kept?.opening.then((analyser) => analyser.dispose()).catch(() => undefined);
    this.kept = undefined;
  }

  private load(lens: LensReference, inView: Probe): Promise<Analyser> {
    const environment = pickEnvironment(this.first.options);
    return this.first.downloading(async (host) => {
      if ("probeFile" in lens) return Analyser.open({ ...environment, probes: [lens.probeFile] }, host);
      const options: AnalyserOptions = { ...environment, lens: lens.name };
      const hasProbes = (await loadSetup(options, host)).probes.length > 0;
      return Analyser.open(hasProbes ? options : { ...options, probes: [inView.path] }, host);
    });
  }
}
