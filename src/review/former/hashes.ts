/** Finds the hashes under which release 0.1.0 filed votes and predictions on the traces that are read differently now. */
import { groupBy } from "../../stats/summary";
import { InputError } from "../../store/errors";
import { sha256 } from "../../store/hash";
import { readContainerRows } from "../../traces/containers";
import type { Fields } from "../../traces/fields";
import type { TraceIndex } from "../../traces/index/trace-index";
import { readTraceRows, type TraceRow } from "../../traces/index/trace-rows";
import type { Mapping } from "../../traces/mapping";
import { buildContent } from "../../traces/rewrite/content";
import { splitRowParts } from "../../traces/shapes/parts";
import { findRecord } from "../../traces/shapes/records";
import { getFields, TextFile, tracesOfRow } from "../../traces/shapes/row";
import { UnclearField } from "../../traces/shapes/unclear-field";
import type { Item } from "../dataset";
import { readFormerTexts } from "./row";

/** The items, each with the hashes that its text had, where those are not the one that it has. */
export async function withFormerHashes(items: readonly Item[], index: TraceIndex): Promise<Item[]> {
  const found = [...items];
  for (const [member, numbers] of groupBy(items.keys(), (number) => index.getEntry(number).member)) {
    const { file, mapping } = index.members[member];
    const byPosition = groupBy(numbers, (number) => index.getEntry(number).position);
    let position = 0;
    for await (const row of readContainerRows(file, mapping, readTraceRows)) {
      const own = byPosition.get(position) ?? [];
      byPosition.delete(position++);
      const readings = own.length > 0 ? listReadings(row, mapping) : [];
      own.forEach((number, variant) => {
        const texts = readings.flatMap((reading) => reading.at(reading.length === 1 ? 0 : variant) ?? []);
        const formerHashes = [...new Set(texts.map((text) => sha256(text)))].filter(
          (hash) => hash !== items[number].hash,
        );
        if (formerHashes.length > 0) found[number] = { ...items[number], formerHashes };
      });
      // What follows the last trace may be a fault, which has been reported.
      if (byPosition.size === 0) break;
    }
  }
  return found;
}

/** Each way in which a row may have been read, as the texts of its traces. */
function listReadings(row: TraceRow, mapping: Mapping): string[][] {
  if (!("value" in row)) return [];
  const fields = row.value instanceof TextFile ? buildContent(row.value.turns) : getFields(row.value);
  const plain = findRecord(fields, mapping.textField)?.toRows(fields);
  const mappings = answersQuestion(fields, mapping) ? [mapping, {}] : [mapping];
  const ways = [[fields], plain, row.last && [row.last]].filter((rows) => rows !== undefined);
  return mappings.flatMap((one) => ways.map((rows) => rows.flatMap((each) => readFormerTexts(each, one))));
}

/** Whether fields had to be named for a row that used to open without, and its text is still from the same one. */
function answersQuestion(row: Fields, mapping: Mapping): boolean {
  if ((mapping.textField ?? mapping.promptField ?? mapping.reasoningField) === undefined) return false;
  try {
    tracesOfRow(row, 0, {});
    return false;
  } catch (error) {
    if (!(error instanceof InputError)) throw error;
    const { text, prompt = [] } = splitRowParts(row, mapping) ?? {};
    return error instanceof UnclearField && [text, ...prompt].includes(splitRowParts(row, {})?.text);
  }
}
