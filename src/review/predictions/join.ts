/** Finds the trace of each row of a predictions file, and refuses a file that belongs to other rows. */
import { formatQuantity } from "../../protocol/wording";
import { groupBy } from "../../stats/summary";
import { InputError } from "../../store/errors";
import type { TraceIndex } from "../../traces/index/trace-index";
import { spellingOfId } from "../../traces/shapes/row";
import { joinTurnText } from "../../traces/trace";
import { answerReader, contradicts, type Dataset } from "../dataset";
import { TraceFinder } from "../references";
import type { PredictionRow } from "./rows";

export interface Joined {
  readonly row: PredictionRow;
  /** Of its trace, in the index and among the items. */
  readonly number: number;
}

export function joinRows(rows: readonly PredictionRow[], dataset: Dataset, index: TraceIndex): Joined[] {
  if (rows.every(({ hash }) => hash !== undefined)) return byHash(rows, dataset, index);
  const find = createRowFinder(rows, index);
  const joined = rows.map((row, position) => ({ row, number: find(row, position) }));
  const twice = [...groupBy(joined, ({ number }) => number).values()].find(({ length }) => length > 1);
  if (twice)
    throw new InputError(
      `${twice[0].row.place} and ${twice[1].row.place} are both about trace ${index.ids[twice[0].number]}`,
    );
  checkPreviews(joined, index);
  checkLabels(joined, dataset, index);
  return joined;
}

/** A row whose text is not in the dataset, or is that of several traces which its id cannot tell apart, is passed over. */
function byHash(rows: readonly PredictionRow[], { items }: Dataset, index: TraceIndex): Joined[] {
  const references = rows.map(({ id = "", hash }) => ({ id: spellingOfId(id), hash: String(hash) }));
  const find = new TraceFinder(items).among(references);
  const joined = rows.flatMap((row, at) => {
    const item = find(references[at]);
    const number = item && index.getNumber(item.id);
    return number === undefined ? [] : [{ row, number }];
  });
  if (joined.length === 0) throw new InputError("it belongs to other rows: its text hashes identify no trace");
  return joined;
}

function createRowFinder(rows: readonly PredictionRow[], index: TraceIndex) {
  const numbers = new Map(index.ids.map((_, number) => [index.getEntry(number).position, number]));
  const byId = ({ id = "" }: PredictionRow) => index.getNumber(spellingOfId(id));
  const [hasIds, hasIndices] = (["id", "index"] as const).map((key) => rows.some((row) => row[key] !== undefined));
  // Without ids of its own, a dataset cannot know a detector's, and any that it seems to know may be a coincidence.
  const hasOwnIds = [...numbers].some(([position, number]) => index.ids[number] !== String(position));
  if (hasIds && (!hasIndices || (hasOwnIds && rows.some((row) => byId(row) !== undefined))))
    return (row: PredictionRow) => byId(row) ?? stranger(`no trace has the id "${row.id ?? ""}" of its ${row.place}`);
  const unclear = rows.find((row) => byId(row) !== undefined && byId(row) !== numbers.get(Number(row.index)));
  if (unclear)
    throw new InputError(
      `its ${unclear.place} is about trace ${unclear.id ?? ""} by its id, and trace ${unclear.index ?? ""} by its index. ` +
        "Keep only the one that counts the dataset's rows from 0",
    );

  if (numbers.size < index.length)
    throw new InputError('it has no "id", and the dataset has several traces to a row number. Add the traces\' ids');
  if (!hasIndices && rows.length !== numbers.size)
    stranger(
      `it has ${formatQuantity(rows.length, "row")} for ${formatQuantity(numbers.size, "trace")}, and no "id" or "sample_idx"`,
    );
  return (row: PredictionRow, position: number) =>
    numbers.get(hasIndices ? Number(row.index) : position) ??
    stranger(`the dataset, counted from 0, has no row ${row.index ?? position} for its ${row.place}`);
}

function stranger(evidence: string): never {
  throw new InputError(`it belongs to other rows: ${evidence}`);
}

/** A preview is cut short, and its white space may have been changed to fit a line. */
function checkPreviews(joined: readonly Joined[], index: TraceIndex): void {
  const squeezed = (text: string) => text.replace(/\s|\\n/g, "");
  for (const { row, number } of joined) {
    if (row.preview === undefined) continue;
    const preview = squeezed(String(row.preview).replace(/(?:\.\.\.|…)\s*$/, ""));
    const text = squeezed(joinTurnText(index.trace(number).turns));
    if (!text.includes(preview)) stranger(`the text in its ${row.place} is not that of trace ${index.ids[number]}`);
  }
}

function checkLabels(joined: readonly Joined[], dataset: Dataset, index: TraceIndex): void {
  const getAnswer = answerReader(dataset);
  const others = joined.filter(({ row: { truth }, number }) => {
    if (truth === undefined || !contradicts(getAnswer(truth), dataset.items[number])) return false;
    // The export of a review has new labels, beside those that the detector knew.
    const original = index.trace(number).fields?.original_label;
    return original === undefined || contradicts(getAnswer(truth), { label: original, ...getAnswer(original) });
  });
  if (others.length > 0)
    stranger(
      `its own labels differ from the dataset's in ${formatQuantity(others.length, "row")}, first in its ${others[0].row.place}. ` +
        'If they are the detector\'s answers, call that field "prediction"',
    );
}
