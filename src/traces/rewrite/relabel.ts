/** Writes a copy of a dataset with other labels, and with some more fields beside them. */
import { InputError } from "../../store/errors";
import { getExtension, readContainerRows } from "../containers";
import { type Fields, lookUp, findFieldPath, spellingOfName } from "../fields";
import type { TraceIndex } from "../index/trace-index";
import { isSameLabel } from "../labels";
import type { Mapping } from "../mapping";
import { firstFilled, USUAL_NAMES } from "../shapes/parts";
import { isPlainRow } from "../shapes/row";
import type { Label } from "../trace";
import { CONTENT_COLUMNS, buildContent } from "./content";
import { jsonRewriter } from "./json";
import { parquetRewriter } from "./parquet";
import { edited, type Rewriter, type Rewriting } from "./rewriter";
import { ROWS_WRITERS } from "./rows";
import { tableRewriter } from "./table";

export interface Relabelling {
  /** Of the copy. */
  readonly extension: string;
  readonly added: readonly string[];
  /** By the number of a trace: its label, and a value for each added field. */
  readonly getValues: (number: number) => { readonly label: Label | null; readonly added: readonly (Label | null)[] };
  readonly write: Rewriting["write"];
}

export interface Relabelled {
  /** Opens the copy, which is UTF-8. */
  readonly mapping: Mapping;
  /** Otherwise the rows were written again, and those that are no traces were left out. */
  readonly isInPlace: boolean;
}

const REWRITERS: Partial<Record<string, Rewriter>> = {
  ".json": jsonRewriter,
  ".jsonl": jsonRewriter,
  ".ndjson": jsonRewriter,
  ".csv": tableRewriter,
  ".tsv": tableRewriter,
  ".parquet": parquetRewriter,
};

export async function relabel(index: TraceIndex, relabelling: Relabelling): Promise<Relabelled> {
  const { extension, getValues, write } = relabelling;
  const [{ file, mapping }] = index.members;
  const numbers = new Map(index.ids.map((_, number) => [index.getEntry(number).position, number]));
  const layout = await buildLayout(index, numbers);
  if (!layout) return writeTraces(index, relabelling);

  const { keys, labelField, isInPlace } = layout;
  const names = relabelling.added.map((name) => freeName(name, keys));
  const added = [...(labelField === undefined ? [mapping.labelField ?? "label"] : []), ...names];
  const editsAt: Rewriting["editsAt"] = (position, row) => {
    const number = numbers.get(position);
    if (number === undefined) return [];
    const values = getValues(number);
    const own = mapping.labelField ?? firstFilled(row, USUAL_NAMES.label) ?? labelField ?? "label";
    const isKept = values.label === null || isSameLabel(values.label, index.getLabel(number));
    const label = isKept ? [] : [{ path: findFieldPath(row, own), value: values.label }];
    return [...label, ...names.map((name, at) => ({ path: [name], value: values.added[at] }))];
  };
  const rewriter = isInPlace && extension === getExtension(file) ? REWRITERS[extension] : undefined;
  if (rewriter) {
    await rewriter({ file, mapping, added, editsAt, write });
    return { mapping: { ...mapping, encoding: undefined }, isInPlace };
  }
  async function* rows() {
    for await (const [position, row] of readTraceRows(index, numbers))
      yield edited(row.value as Fields, editsAt(position, row.value as Fields));
  }
  await getRowsWriter(extension)(rows(), [...keys, ...added], write);
  return { mapping: { ...mapping, encoding: undefined, rowsKey: undefined }, isInPlace: false };
}

/** Undefined where some trace has no row of its own in which to set its label: in a folder, a log or a pair. */
async function buildLayout(index: TraceIndex, numbers: ReadonlyMap<number, number>) {
  const [{ file, mapping, name }] = index.members;
  if (name !== undefined) return undefined;
  const isJson = REWRITERS[getExtension(file)] === jsonRewriter;
  const labelNames = mapping.labelField === undefined ? USUAL_NAMES.label : [mapping.labelField];
  const layout = { keys: new Set<string>(), labelField: undefined as string | undefined, isInPlace: true };
  for await (const [, { value, source }] of readTraceRows(index, numbers)) {
    if (!isPlainRow(value, mapping)) return undefined;
    for (const key of Object.keys(value)) layout.keys.add(key);
    layout.labelField ??= labelNames.find((field) => lookUp(value, field) !== undefined);
    // The rows of pandas' layouts stand nowhere in the file as objects.
    layout.isInPlace &&= !isJson || source !== undefined;
  }
  return layout;
}

async function* readTraceRows({ members: [{ file, mapping }] }: TraceIndex, numbers: ReadonlyMap<number, number>) {
  let position = 0;
  for await (const row of readContainerRows(file, mapping)) {
    if (numbers.has(position) && "value" in row) yield [position, row] as const;
    position++;
  }
}

/** A row for each trace. */
async function writeTraces(
  index: TraceIndex,
  { extension, added, getValues, write }: Relabelling,
): Promise<Relabelled> {
  function* rows() {
    for (const number of index.ids.keys()) {
      const [{ id, turns, group, fields }, values] = [index.trace(number), getValues(number)];
      const more = Object.fromEntries(added.map((name, at) => [name, values.added[at]]));
      yield { id, label: values.label, ...more, group, fields, ...buildContent(turns) };
    }
  }
  await getRowsWriter(extension)(rows(), ["id", "label", ...added, "group", "fields", ...CONTENT_COLUMNS], write);
  return { mapping: {}, isInPlace: false };
}

function getRowsWriter(extension: string) {
  const writer = ROWS_WRITERS[extension];
  if (writer) return writer;
  throw new InputError(
    `These traces cannot be written as "${extension}". Use ${Object.keys(ROWS_WRITERS).join(", ")}.`,
  );
}

/** An earlier export's fields are kept. */
function freeName(name: string, keys: ReadonlySet<string>): string {
  const taken = new Set([...keys].map(spellingOfName));
  let free = name;
  for (let round = 2; taken.has(free); round++) free = `${name}_${round}`;
  return free;
}
