/** Our own export, or a file with one trace's `token_ids` and `hidden_states`, as vLLM writes for each request. */
import path from "node:path";
import { LRUCache } from "lru-cache";
import { Tokenizer } from "../../models/tokenizer";
import { InputError, TraceError } from "../../store/errors";
import { placeInDump } from "../dumps/dump";
import type { DumpPlace } from "../dumps/metadata";
import { type DumpFile, openDumpFile } from "../dumps/dump-file";
import { readExported } from "../dumps/exported";
import { describeDump, fetchTokenizer, ORIGIN_KEYS } from "../dumps/origin";
import { DumpRow } from "../dumps/row";
import { cutText, findTurns } from "../dumps/turns";
import { findKey } from "../fields";
import { getId } from "../shapes/row";
import type { Container, Opening } from "./container";

/** The files of a folder share one. */
const tokenizers = new LRUCache<string, Tokenizer>({
  max: 1,
  async fetchMethod(model) {
    const refuse = () => Promise.reject(new InputError(`the tokenizer of ${model} is not downloaded`));
    return Tokenizer.load(await fetchTokenizer(model, { approve: refuse }));
  },
});

export const dumpContainer: Container = async function* (opening) {
  const { file, mapping, table, warn } = opening;
  const opened = await openDumpFile(file);
  const place = { dump: await describeDump(file, opened, mapping), file: path.resolve(file), stamp: opened.stamp };
  const labels = await table?.load();
  const rows = opened.header
    ? readExported(opening, opened, place)
    : [{ row: await readHiddenStates(opening, opened, place), progress: 1 }];
  for await (const { row, progress } of rows) {
    const joined = labels?.get(row.id) ?? (opened.header ? undefined : labels?.get(path.basename(file)));
    if (table && !joined) warn(`${path.basename(table.file)} has no row with the id "${row.id}", which has no label.`);
    const value = table ? new DumpRow(row.id, row.turns, joined ?? {}, { group: row.exported.group }) : row;
    yield { value, progress };
  }
};

async function readHiddenStates(
  { file, name = path.basename(file) }: Opening,
  { metadata, rows, readIntegers }: DumpFile,
  place: Pick<DumpPlace, "dump" | "file" | "stamp">,
): Promise<DumpRow> {
  const { model } = place.dump;
  const [ids, tokenizer] = [readIntegers("token_ids", 0, rows), await tokenizers.forceFetch(model)];
  const encoding = await tokenizer.decode(ids);
  if (!encoding) {
    const position = ids.findIndex((id) => !tokenizer.hasToken(id));
    throw new InputError(
      `token ${position} has the id ${ids[position]}, which is not in the vocabulary of ${model}. Name the model that wrote it`,
    );
  }
  // `format` is the safetensors library's own.
  const taken = ["format", ...Object.values(ORIGIN_KEYS).flat()].map((key) => findKey(metadata, key));
  const fields = Object.fromEntries(Object.entries(metadata).filter(([key]) => !taken.includes(key)));
  try {
    const cuts = findTurns(encoding, (id) => tokenizer.isSpecial(id));
    const turns = placeInDump(cutText(encoding.text, cuts), { ...place, firstRow: 0, rows });
    return new DumpRow(getId({ id: name.replace(/\.\w+$/, ""), ...fields }, 0), turns, fields);
  } catch (error) {
    throw error instanceof TraceError ? new InputError(error.message) : error;
  }
}
