import { appendFile, closeSync } from "node:fs";
import path from "node:path";
import { promisify } from "node:util";
import { whileWriting, writeAtomically } from "../files";
import { openScratchFileIn, readScratchFile } from "../scratch-file";
import { valueCount } from "./tensor";

interface Column {
  readonly dtype: "F32" | "I32";
  readonly rowShape: readonly number[];
  /** A scratch file on the disk that the tensors go to. A writer that is killed leaves nothing of it. */
  readonly spool: number;
  values: number;
}

/** Writes tensors that grow row by row and may not fit in memory. The file appears whole, or not at all. */
export class SafetensorsWriter {
  private readonly columns = new Map<string, Column>();

  constructor(private readonly file: string) {}

  async append(name: string, rows: Float32Array | Int32Array, ...rowShape: number[]): Promise<void> {
    await whileWriting(this.file, async () => {
      const column = this.columns.get(name) ?? {
        dtype: rows instanceof Float32Array ? "F32" : "I32",
        rowShape,
        spool: openScratchFileIn(path.dirname(this.file)),
        values: 0,
      };
      this.columns.set(name, column);
      column.values += rows.length;
      await promisify(appendFile)(column.spool, new Uint8Array(rows.buffer, rows.byteOffset, rows.byteLength));
    });
  }

  /** @param companion Writes a file that belongs with this one, so that a failure leaves both as they were. */
  async finish(metadata: Record<string, string>, companion?: (draft: string) => Promise<void>): Promise<void> {
    let offset = 0;
    const entries = [...this.columns].map(([name, { dtype, rowShape, values }]) => {
      const shape = [values / valueCount(rowShape), ...rowShape];
      return [name, { dtype, shape, data_offsets: [offset, (offset += 4 * values)] }] as const;
    });
    const json = Buffer.from(JSON.stringify({ __metadata__: metadata, ...Object.fromEntries(entries) }));
    // Padding with spaces, as the format allows, aligns the data for readers that map it.
    const header = Buffer.alloc(8 + Math.ceil(json.length / 8) * 8, " ");
    header.writeBigUInt64LE(BigInt(header.length - 8));
    json.copy(header, 8);

    const columns = [...this.columns.values()];
    async function* content() {
      yield header;
      for (const { spool } of columns) yield* readScratchFile(spool);
    }
    await writeAtomically(this.file, content(), companion);
  }

  dispose(): void {
    for (const { spool } of this.columns.values()) closeSync(spool);
  }
}
