/** The tensors of one safetensors file of a dump. Only the rows that are asked for are read. */
import { stat } from "node:fs/promises";
import * as z from "zod";
import { getErrorMessage, InputError } from "../../store/errors";
import { checked, jsonIn, versionSchema } from "../../store/json";
import { type Entry, getKind, skip, unpackExactly, widenToFloat32 } from "../../store/tensors/entry";
import { readSafetensors } from "../../store/tensors/safetensors";
import { BYTES_PER_VALUE, type FloatType, type Place, readPlace, valueCount } from "../../store/tensors/tensor";
import { isSystemError } from "../containers/container";
import { EXPORT_FORMAT } from "./dump";
import { type Dump, DUMP_POOLINGS, DUMP_PRECISIONS } from "./metadata";

/** One hook's activations: [rows, width]. */
export interface Column {
  readonly place: Place;
  readonly type: FloatType;
  readonly width: number;
  /** In values, from one row to the next. */
  readonly stride: number;
}

export interface DumpFile {
  readonly stamp: string;
  readonly metadata: Readonly<Record<string, string>>;
  /** Set for our own export. */
  readonly header?: ExportHeader;
  readonly precision: Dump["precision"];
  readonly rows: number;
  readonly columns: readonly Column[];
  /** Some rows of a tensor of whole numbers, which has to have this shape: by default, one number for each row. */
  readonly readIntegers: (tensor: string, first: number, rows: number, shape?: readonly [number, number]) => number[];
}

const exportHeaderSchema = z.object({
  format: z.literal(EXPORT_FORMAT),
  version: versionSchema,
  what: z.string(),
  pooling: z.enum(["none", ...DUMP_POOLINGS]),
  precision: z.enum(DUMP_PRECISIONS).optional(),
  lens: z.object({
    model: z.string(),
    adapters: z.array(z.string()),
    hooks: z.array(z.string()).min(1),
    fingerprint: z.string(),
    modelFingerprint: z.string().optional(),
    adapterFingerprints: z.array(z.string().nullable()).optional(),
  }),
});
type ExportHeader = z.output<typeof exportHeaderSchema>;

const PRECISIONS = { F32: "float32", F16: "float16", BF16: "bfloat16" } as const;
const SHAPES = "token_ids [tokens], and hidden_states [tokens, width] or [tokens, hooks, width]";
const BYTES_IN_A_READ = 8e6;

export async function openDumpFile(file: string): Promise<DumpFile> {
  const { size, mtimeMs } = await stat(file);
  const { entries, metadata = {} } = await readSafetensors(file).catch((error: unknown) => {
    if (isSystemError(error)) throw error;
    throw new InputError(`it cannot be read as safetensors, as ${getErrorMessage(error)}. Write or copy it again`);
  });
  const getEntry = (name: string): Entry => {
    const entry = entries.get(name);
    if (entry) return entry;
    const names = [...entries.keys()].slice(0, 6).join(", ") + (entries.size > 6 ? " and more" : "");
    throw new InputError(`it has no tensor "${name}", but ${names || "none at all"}. A dump holds ${SHAPES}`);
  };
  const header = Object.hasOwn(metadata, "tracescope")
    ? checked(jsonIn(metadata.tracescope), exportHeaderSchema, "its metadata")
    : undefined;
  const { rows, columns } = header ? layOutExport(header, getEntry) : layOutHiddenStates(getEntry);
  if (rows === 0) throw new InputError("it holds no tokens");
  return {
    ...{ stamp: `${size} ${mtimeMs}`, metadata, header, rows, columns },
    precision: header?.precision ?? PRECISIONS[columns[0].type],
    readIntegers: (tensor, first, count, [length, width] = [rows, 1]) =>
      readIntegers(getEntry(tensor), tensor, length * width, { first: first * width, count: count * width }),
  };
}

function layOutExport({ what, lens }: ExportHeader, getEntry: (name: string) => Entry) {
  if (what !== "activations")
    throw new InputError(`it holds ${what}, and a dump holds activations. Export it again with --what activations`);
  const tensors = lens.hooks.map((hook, index) => getEntry(nameExportedTensor(hook, index)));
  const [rows] = tensors[0].shape;
  if (tensors.some(({ shape }) => shape.length !== 2 || shape[0] !== rows))
    throw new InputError("its activations are not in the shape in which they were exported");
  const toColumn = (entry: Entry): Column => {
    const [, width] = entry.shape;
    return { place: entry.place, type: getFloatType(entry), width, stride: width };
  };
  return { rows, columns: tensors.map(toColumn) };
}

/** The first hook's tensor is `activations`, and each other's has the hook's name after a dot. */
export function nameExportedTensor(hook: string, index: number): string {
  return index === 0 ? "activations" : `activations.${hook}`;
}

function layOutHiddenStates(getEntry: (name: string) => Entry) {
  const [states, ids] = [getEntry("hidden_states"), getEntry("token_ids")];
  const rows = valueCount(ids.shape);
  // A batch of one is often saved with its axis.
  const dropBatch = ({ shape }: Entry) => (shape[0] === 1 && shape[1] === rows && rows > 1 ? shape.slice(1) : shape);
  const shape = dropBatch(states);
  if (dropBatch(ids).length !== 1 || shape[0] !== rows || ![2, 3].includes(shape.length) || shape.slice(1).includes(0))
    throw new InputError(
      `it has token_ids [${ids.shape.join(", ")}] and hidden_states [${states.shape.join(", ")}]. ` +
        `A file of a dump holds one trace: ${SHAPES}`,
    );
  const [type, width, stride] = [getFloatType(states), shape[shape.length - 1], valueCount(shape.slice(1))];
  const toColumn = (_: unknown, hook: number): Column => {
    return { place: skip(states.place, hook * width * BYTES_PER_VALUE[type]), type, width, stride };
  };
  return { rows, columns: Array.from({ length: stride / width }, toColumn) };
}

function getFloatType({ dtype }: Entry): FloatType {
  if (Object.hasOwn(PRECISIONS, dtype)) return dtype as FloatType;
  throw new InputError(`its activations are ${dtype}. Save them as float32, float16 or bfloat16`);
}

function readIntegers(entry: Entry, name: string, total: number, run: { first: number; count: number }): number[] {
  const kind = getKind(entry.dtype);
  if (!kind || !/^[IU]/.test(entry.dtype)) throw new InputError(`its ${name} are ${entry.dtype}, not whole numbers`);
  if (valueCount(entry.shape) !== total) throw new InputError(`its ${name} do not go with its activations`);
  return unpackExactly({
    ...entry,
    place: skip(entry.place, run.first * kind.bytes),
    shape: [run.count],
    strides: [1],
  });
}

/** In fp32: [rows, width]. */
export function readColumn({ place, type, width, stride }: Column, first: number, rows: number): Float32Array {
  const [values, size] = [new Float32Array(rows * width), BYTES_PER_VALUE[type]];
  // Where other hooks lie between the rows, each row is read alone.
  const step = stride === width ? Math.ceil(BYTES_IN_A_READ / (width * size)) : 1;
  for (let row = 0; row < rows; row += step) {
    const bytes = readPlace(skip(place, (first + row) * stride * size), Math.min(step, rows - row) * width * size);
    values.set(widenToFloat32(bytes, type), row * width);
  }
  return values;
}
