/** Tables for pandas and for spreadsheets, written as their rows come. */
import { appendFileSync, closeSync } from "node:fs";
import path from "node:path";
import type { SchemaElement } from "hyparquet";
import { ByteWriter, ParquetWriter } from "hyparquet-writer";
import { whileWriting } from "./files";
import type { Output } from "./output";
import { openScratchFileIn, readScratchFile } from "./scratch-file";
import { buildSpreadsheet, type Cell, formatCsvRows } from "./spreadsheet";

const PARQUET_TYPES = {
  text: { type: "BYTE_ARRAY", converted_type: "UTF8" },
  integer: { type: "INT64" },
  number: { type: "DOUBLE" },
  boolean: { type: "BOOLEAN" },
} as const;

export type ColumnType = keyof typeof PARQUET_TYPES;

export interface DataColumn<Row> {
  readonly name: string;
  readonly type: ColumnType;
  /** Each cell is a list of that type. CSV holds it as JSON. */
  readonly isList?: boolean;
  readonly cell: (row: Row) => Cell | Cell[];
}

/** The narrowest type that holds a value and those of a type. */
export function widenType(known: ColumnType | undefined, value: NonNullable<Cell>): ColumnType {
  const numeric = Number.isSafeInteger(value) ? "integer" : "number";
  const own = typeof value === "number" ? numeric : typeof value === "boolean" ? "boolean" : "text";
  if (known === undefined || known === own) return own;
  return [known, own].every((type) => type === "integer" || type === "number") ? "number" : "text";
}

/** A row group ends at whichever comes first, so that a table of any size takes little memory. */
const GROUP = { rows: 50_000, characters: 32e6 };

type Cells = (Cell | Cell[])[];

interface Encoder {
  encode(rows: readonly Cells[]): Uint8Array | string | Promise<Uint8Array>;
  end(): Uint8Array | string | Promise<Uint8Array>;
}

/** Writes Parquet or CSV, by the file's ending. The file appears whole, or not at all. */
export class TableWriter<Row> {
  private readonly encoder: Encoder;
  private spool?: number;
  private group: Cells[] = [];
  private characters = 0;

  constructor(
    private readonly output: Output,
    private readonly columns: readonly DataColumn<Row>[],
  ) {
    this.encoder = output.file.endsWith(".parquet") ? createParquetEncoder(columns) : createCsvEncoder(columns);
  }

  async append(rows: readonly Row[]): Promise<void> {
    for (const row of rows) {
      const cells = this.columns.map(({ cell }) => cell(row));
      for (const cell of cells) if (typeof cell === "string") this.characters += cell.length;
      if (this.group.push(cells) === GROUP.rows || this.characters > GROUP.characters) await this.endGroup();
    }
  }

  async finish(): Promise<void> {
    await this.endGroup();
    await this.output.write(readScratchFile(await this.addToSpool(await this.encoder.end())));
  }

  dispose(): void {
    if (this.spool !== undefined) closeSync(this.spool);
  }

  private async endGroup(): Promise<void> {
    this.characters = 0;
    await this.addToSpool(await this.encoder.encode(this.group.splice(0)));
  }

  private addToSpool(data: Uint8Array | string): Promise<number> {
    return whileWriting(this.output.file, () => {
      appendFileSync((this.spool ??= openScratchFileIn(path.dirname(this.output.file))), data);
      return Promise.resolve(this.spool);
    });
  }
}

type Heading = Omit<DataColumn<never>, "cell">;

function createCsvEncoder(columns: readonly Heading[]): Encoder {
  const header = [buildSpreadsheet([columns.map(({ name }) => name)])];
  const flatten = (cell: Cells[number]) => (Array.isArray(cell) ? JSON.stringify(cell) : cell);
  return {
    encode: (rows) => (header.pop() ?? "") + formatCsvRows(rows.map((row) => row.map(flatten))),
    end: () => "",
  };
}

function createParquetEncoder(columns: readonly Heading[]): Encoder {
  const bytes = new ByteWriter();
  const schema = [{ name: "root", num_children: columns.length }, ...columns.flatMap(buildSchema)];
  const writer = new ParquetWriter({ writer: bytes, schema });
  const takeBytes = () => {
    const taken = new Uint8Array(bytes.getBuffer());
    bytes.index = 0;
    return taken;
  };
  return {
    async encode(rows) {
      const columnData = columns.map(({ name, type }, at) => ({ name, data: rows.map((row) => cast(row[at], type)) }));
      await writer.write({ columnData, rowGroupSize: GROUP.rows });
      return takeBytes();
    },
    async end() {
      await writer.finish();
      return takeBytes();
    },
  };
}

function buildSchema({ name, type, isList }: Heading): SchemaElement[] {
  const leaf = { ...PARQUET_TYPES[type], repetition_type: "OPTIONAL" } as const;
  if (!isList) return [{ ...leaf, name }];
  return [
    { name, repetition_type: "OPTIONAL", converted_type: "LIST", num_children: 1 },
    { name: "list", repetition_type: "REPEATED", num_children: 1 },
    { ...leaf, name: "element" },
  ];
}

function cast(cell: Cells[number], type: ColumnType): unknown {
  if (cell === null || cell === undefined) return null;
  if (Array.isArray(cell)) return cell.map((item) => cast(item, type));
  return type === "text" ? String(cell) : type === "integer" ? BigInt(cell) : cell;
}
