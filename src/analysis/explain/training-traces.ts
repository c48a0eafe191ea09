/** The traces that a probe was trained on, as this machine remembers them, and which of them are nearest to another. */
import { existsSync } from "node:fs";
import path from "node:path";
import { getDumpPooling } from "../../lenses/dump-lens";
import type { Lens } from "../../lenses/lens";
import type { TraceSet } from "../../probes/dataset";
import { poolRows } from "../../probes/pooling";
import { buildLensKeys, isScoredRole } from "../../probes/probe";
import type { ProbeContent } from "../../probes/probe-file";
import { cacheLimit } from "../../store/environment";
import type { Row } from "../../readings/rows";
import { addScaled, cosine } from "../../stats/vector";
import { BoundedCache } from "../../store/bounded-cache";
import { sha256 } from "../../store/hash";
import { cacheFolder } from "../../store/paths";
import { packTypedJson, unpackTypedJson } from "../../store/typed-json";
import { keyOfTurns } from "../../traces/index/entries";
import { firstWords, type Label, type Trace } from "../../traces/trace";

export interface Neighbour {
  readonly set: string;
  readonly id: string;
  readonly label: Label | null;
  /** How its scored text starts. */
  readonly text: string;
  /** The cosine of the two traces' mean activations, each minus the mean of all training traces. */
  readonly similarity: number;
  /** Its file, and a hash of its turns, by which it is found there. */
  readonly path: string;
  readonly key: number;
}

type Remembered = Omit<Neighbour, "similarity"> & { readonly activations: Float32Array };
type Trained = Pick<ProbeContent, "training" | "roles" | "tokens">;

const SHARE_OF_CACHE = 0.1;
const OPENING_CHARACTERS = 120;

/** They lie in the cache and not in the probe, whose file holds no text and no path. */
export class TrainingTraces {
  private readonly store = new BoundedCache(path.join(cacheFolder(), "training"), SHARE_OF_CACHE * cacheLimit());
  private traces: Remembered[] = [];

  constructor(
    private readonly lens: Lens,
    private readonly probe: Omit<Trained, "training">,
  ) {}

  /** @param rows The trace's scored rows. */
  add({ name, path: file }: Omit<TraceSet, "traces">, { id, label, turns }: Trace, rows: readonly Row[]): void {
    if (file === undefined || (getDumpPooling(this.lens) ?? "mean") !== "mean") return;
    const scored = turns.filter(({ role }) => isScoredRole(role, this.probe));
    const text = firstWords(scored, OPENING_CHARACTERS);
    const activations = Float32Array.from(this.average(rows));
    this.traces.push({ set: name, id, label, text, path: path.resolve(file), key: keyOfTurns(turns), activations });
  }

  async keep({ training }: Trained): Promise<void> {
    if (training && this.traces.length > 0 && this.store.limitBytes > 0)
      await this.store.write(this.getKey(training), packTypedJson(this.traces));
  }

  /** Takes those that were kept for a probe, as far as their files are still there. */
  async recall({ training }: Trained): Promise<void> {
    const records = training && (await this.store.read(this.getKey(training)));
    const traces = records ? (unpackTypedJson(records) as Remembered[]) : [];
    const present = new Set([...new Set(traces.map((trace) => trace.path))].filter((file) => existsSync(file)));
    this.traces = traces.filter((trace) => present.has(trace.path));
  }

  /** The nearest first. */
  findNearest(rows: readonly Row[], count: number): Neighbour[] {
    const { traces } = this;
    const centre = new Float64Array(this.lens.hook.width);
    const vectors = traces.map(({ activations }) => new Float64Array(activations));
    for (const vector of vectors) addScaled(centre, 1 / vectors.length, vector);
    const own = this.average(rows);
    for (const vector of [own, ...vectors]) addScaled(vector, -1, centre);
    return traces
      .map(({ activations: _, ...trace }, at) => ({ ...trace, similarity: cosine(own, vectors[at]) ?? 0 }))
      .sort((first, second) => second.similarity - first.similarity)
      .slice(0, count);
  }

  private average(rows: readonly Row[]): Float64Array {
    return poolRows(rows, { input: "residual", pooling: "mean", width: this.lens.hook.width });
  }

  private getKey({ sketches }: NonNullable<Trained["training"]>): string {
    const { roles, tokens } = this.probe;
    return sha256(JSON.stringify([buildLensKeys(this.lens, "residual"), roles, tokens, sketches.hashes]));
  }
}
