import path from "node:path";
import type { Analyser } from "../../../analysis/analyser";
import { completeIndex, describeByTokens, fillFromCache, requireSae } from "../../../analysis/features/index-features";
import { loadOutputHead, type OutputHead } from "../../../analysis/features/logit-effects";
import type { IndexedSet } from "../../../analysis/features/usage";
import type { TraceFile } from "../../../analysis/trace-file";
import type { Lens } from "../../../lenses/lens";
import { FeatureIndex } from "../../../readings/feature-index";
import { isCancellation } from "../../../store/errors";
import type { Client } from "../client";
import type { DescriptionStore } from "../descriptions/description-store";
import type { TraceFiles } from "../files/trace-files";
import { DownloadRefused, type LensManager } from "../lenses/lens-manager";

interface Surroundings {
  readonly client: Client;
  readonly lens: LensManager;
  readonly files: TraceFiles;
  readonly descriptions: DescriptionStore;
}

interface Kept {
  readonly file: TraceFile;
  readonly fingerprint: string;
  readonly index: FeatureIndex;
  reading?: Promise<void>;
  /** The state of things when the index last gave descriptions. */
  described?: { readonly lens: Lens; readonly missing: number };
}

/** Holds the feature index of the file that was explored last, and the output head of the lens. */
export class FeatureStore {
  private kept?: Kept;
  private readonly heads = new WeakMap<Lens, Promise<OutputHead | undefined>>();

  constructor(private readonly surroundings: Surroundings) {}

  /**
   * Runs work on a file's index. With "all", the traces that it lacks are read first, behind a progress bar. That
   * outlasts a request, which the editor drops as soon as the cursor moves. If the user cancels it, the work gets the rest.
   */
  use<Result>(
    uri: string,
    reach: "all" | "cached",
    work: (set: IndexedSet & { path: string; ids: readonly string[] }, analyser: Analyser) => Result | Promise<Result>,
  ): Promise<Result> {
    const { files, lens } = this.surroundings;
    return files.use(uri, async (file) => {
      const { analyser } = await lens.open();
      const kept = this.getCachedFeatures(file, analyser.lens);
      const { index: traces, source } = file;
      await fillFromCache(analyser, kept.index, (number) => traces.getKey(number));
      if (reach === "all" && kept.index.missing.length > 0)
        await (kept.reading ??= this.read(kept, analyser).finally(() => (kept.reading = undefined)));
      this.describe(analyser.lens);
      const set = {
        name: path.basename(source.path),
        path: source.path,
        ids: traces.ids,
        index: kept.index,
        traceAt: (number: number) => traces.trace(number),
        headingAt: (number: number) => ({ label: traces.getLabel(number), positive: traces.isPositive(number) }),
      };
      return work(set, analyser);
    });
  }

  /** After other work has read a file, its tokens can describe the features of an SAE that brings no descriptions. */
  async catchUp(uri: string): Promise<void> {
    const { lens } = (await this.surroundings.lens.open()).analyser;
    if (lens.sae && lens.featureNotes.length === 0) await this.use(uri, "cached", () => undefined);
  }

  /** Lets the index describe a lens's features, if it is of that lens and has anything new to say. */
  describe(lens: Lens): void {
    const { kept } = this;
    if (kept?.fingerprint !== lens.fingerprint) return;
    const { length: missing } = kept.index.missing;
    // While traces are being read, each announcement would bring a request, and that the next announcement.
    if (kept.described?.lens === lens && (kept.described.missing === missing || kept.reading)) return;
    kept.described = { lens, missing };
    describeByTokens(lens, kept.index, path.basename(kept.file.source.path));
    this.surroundings.descriptions.announceChange();
  }

  /** A download that was declined is not proposed again with each page. */
  getHead(lens: Lens): Promise<OutputHead | undefined> {
    const head = this.heads.get(lens) ?? this.surroundings.lens.downloading((host) => loadOutputHead(lens, host));
    this.heads.set(lens, head);
    head.catch((error: unknown) => error instanceof DownloadRefused || this.heads.delete(lens));
    return head;
  }

  private getCachedFeatures(file: TraceFile, lens: Lens): Kept {
    const { fingerprint } = lens;
    const { kept } = this;
    if (kept?.file === file && kept.fingerprint === fingerprint && kept.index.length === file.index.length) return kept;
    return (this.kept = {
      file,
      fingerprint,
      index: new FeatureIndex(file.index.length, requireSae(lens).network.features),
    });
  }

  private async read({ file, index }: Kept, analyser: Analyser): Promise<void> {
    const { client, lens } = this.surroundings;
    const { signal } = lens;
    try {
      await client.withProgress(signal, (task) =>
        completeIndex(analyser, index, (number) => file.index.trace(number), task),
      );
    } catch (error) {
      if (signal.aborted || !isCancellation(error)) throw error;
    }
  }
}
