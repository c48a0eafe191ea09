import { Engine, type EngineOptions } from "../engine/engine";
import type { Chunk } from "../engine/messages";
import type { DumpLens } from "../lenses/dump-lens";
import { InputError, TraceError } from "../store/errors";
import { hashSeenText } from "../traces/dumps/dump";
import type { Dump, DumpPlace } from "../traces/dumps/metadata";
import { type DumpFile, openDumpFile, readColumn } from "../traces/dumps/dump-file";
import type { Turn } from "../traces/trace";
import { describeRefusal } from "./capabilities";
import type { ActivationSource } from "./source";
import { encodeFeatures } from "./with-sae";

/** One trace of a dump, ready to be read. */
export interface DumpedTrace {
  readonly file: DumpFile;
  readonly place: DumpPlace;
  readonly readChunks: (signal?: AbortSignal) => AsyncGenerator<Chunk>;
}

const ROWS_IN_A_CHUNK = 512;

export function getDumpKind({ pooling }: Pick<Dump, "pooling">): "dump" | "pooled dump" {
  return pooling ? "pooled dump" : "dump";
}

/**
 * Activations that lie in files. Two dumps may hold other numbers for the same token ids, so it is never asked by ids:
 * each trace says where its own rows are.
 */
export class DumpSource implements ActivationSource {
  readonly kind;
  readonly precision;
  /** A trace's key holds its place in its dump, and that file's stamp. */
  readonly identity = "dump";
  readonly context = Infinity;
  private readonly saeEngine?: Engine;

  constructor(
    readonly lens: DumpLens,
    options: EngineOptions,
  ) {
    this.kind = getDumpKind(lens.dump);
    this.precision = lens.dump.precision;
    this.saeEngine = lens.sae && Engine.forSae(lens.sae, lens.hook, options);
  }

  start(): Promise<never> {
    return Promise.reject(new InputError(describeRefusal(this.kind, "new text")));
  }

  read(): Promise<never> {
    return this.start();
  }

  async openTrace(turns: readonly Turn[]): Promise<DumpedTrace> {
    const place = turns.at(0)?.dumpPlace;
    if (place?.textHash !== hashSeenText(turns)) return this.start();
    const columns = await this.lens.findColumns(place.dump);
    const file = await openDumpFile(place.file).catch(() => undefined);
    if (file?.stamp !== place.stamp) throw new TraceError("Its dump has changed since it was opened. Open it again.");
    return { file, place, readChunks: (signal) => this.readChunks(file, place, columns, signal) };
  }

  private async *readChunks(file: DumpFile, place: DumpPlace, columns: readonly number[], signal?: AbortSignal) {
    const { saeEngine, lens } = this;
    for (let start = 0; start < place.rows; start += ROWS_IN_A_CHUNK) {
      signal?.throwIfAborted();
      const tokens = Math.min(ROWS_IN_A_CHUNK, place.rows - start);
      const activations = columns.map((column) => {
        const values = readColumn(file.columns[column], place.firstRow + start, tokens);
        checkFinite(values, start, column, place.dump);
        return values;
      });
      const chunk: Chunk = { start, tokens, activations };
      yield saeEngine ? { ...chunk, features: await encodeFeatures(saeEngine, chunk, lens.hook, signal) } : chunk;
    }
  }

  dispose(): void {
    this.saeEngine?.dispose();
  }
}

function checkFinite(values: Float32Array, start: number, column: number, { hooks, widths, precision }: Dump): void {
  let at = 0;
  while (at < values.length && Number.isFinite(values[at])) at++;
  if (at === values.length) return;
  const token = start + Math.floor(at / widths[column]);
  const advice = precision === "float16" ? "Activations can overflow float16: save bfloat16." : "Write it again.";
  throw new TraceError(`The dump holds ${values[at]} in row ${token} at ${hooks?.[column] ?? ""}. ${advice}`);
}
