import { openNeuronpedia, readDescriptions } from "../../../analysis/descriptions/sources";
import type { Lens } from "../../../lenses/lens";
import { ApproveNeuronpedia, DescriptionsChanged } from "../../../protocol/descriptions";
import type { Neuronpedia } from "../../../sae/descriptions/neuronpedia";
import { isCancellation, getErrorMessage } from "../../../store/errors";
import type { Client } from "../client";
import { ProblemsView } from "../files/problems";
import type { LensManager } from "../lenses/lens-manager";

/** Keeps the descriptions of the lens in use, and those on screen, up to date. */
export class DescriptionStore {
  private current?: { readonly lens: Lens; readonly neuronpedia?: Neuronpedia };
  private readonly problems: ProblemsView;
  private readonly told = new Set<string>();
  private reading = Promise.resolve();

  constructor(
    private readonly client: Client,
    private readonly lensManager: LensManager,
    private readonly redraw: () => void,
  ) {
    this.problems = new ProblemsView(client);
  }

  /** For each lens that is opened, before anything is shown through it. */
  async follow(lens: Lens, signal: AbortSignal): Promise<void> {
    const neuronpedia = await openNeuronpedia(lens);
    signal.throwIfAborted();
    this.current = { lens, neuronpedia };
    await this.read();
  }

  /** For whoever has changed a source. */
  announceChange(): void {
    this.redraw();
    this.client.notify(DescriptionsChanged, {});
  }

  async reread(): Promise<void> {
    await this.read();
    this.announceChange();
  }

  /** Returns at once. If the user agrees, Neuronpedia is asked about these features, and its answers are announced. */
  lookUp(lens: Lens, features: readonly number[]): void {
    const neuronpedia = this.current?.lens === lens ? this.current.neuronpedia : undefined;
    const unknown = features.filter((feature) => !neuronpedia?.isKnown(feature));
    if (!neuronpedia || neuronpedia.isPaused || unknown.length === 0 || !this.client.isExtension) return;
    this.ask(neuronpedia, unknown).catch((error: unknown) => {
      const message = getErrorMessage(error);
      if (!isCancellation(error) && !this.told.has(message)) this.client.showMessage("warning", message);
      this.told.add(message);
    });
  }

  private async ask(neuronpedia: Neuronpedia, features: readonly number[]): Promise<void> {
    const { signal } = this.lensManager;
    const { host } = new URL(neuronpedia.origin);
    if (!(await this.client.request(ApproveNeuronpedia, { host }))) return;
    try {
      await neuronpedia.lookUp(features, signal);
    } finally {
      if (features.some((feature) => neuronpedia.describe(feature))) this.announceChange();
    }
  }

  /** One at a time, so that an older state of the files cannot be the last to arrive. */
  private read(): Promise<void> {
    return (this.reading = this.reading.then(async () => {
      if (this.current)
        this.problems.show(await readDescriptions(this.current.lens, this.lensManager.options.workspaceFolder));
    }));
  }
}
