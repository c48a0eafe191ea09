/** The dataset with its settled labels, the list of changes, and the sheet. */
import { createReadStream, createWriteStream, writeFileSync } from "node:fs";
import { open, writeFile } from "node:fs/promises";
import path from "node:path";
import { pipeline } from "node:stream/promises";
import { isDeepStrictEqual } from "node:util";
import { createGzip } from "node:zlib";
import { formatQuantity } from "../../protocol/wording";
import { InputError } from "../../store/errors";
import type { TaskContext } from "../../store/progress";
import type { Provenance } from "../../store/receipt";
import { getExtension } from "../../traces/containers";
import { withIndex } from "../../traces/index/read";
import type { TraceIndex } from "../../traces/index/trace-index";
import { isSameLabel } from "../../traces/labels";
import { relabel, type Relabelled } from "../../traces/rewrite/relabel";
import { toCanonicalJson } from "../../traces/fields";
import type { Trace } from "../../traces/trace";
import type { Item } from "../dataset";
import { type DatasetInput, gather, withDataset } from "../gather";
import { checkNoDoubts } from "../logs";
import { checkFields, readReview } from "../review";
import { findChanges, staleVotes } from "../summary";
import type { Settlement } from "../tally";
import { buildSheet } from "./sheet";

export type ExportFiles = readonly [dataset: string, changes: string, sheet: string];

export interface Exported {
  /** The traces and votes that went into it. */
  readonly rows: Provenance["rows"];
  readonly traces: number;
  readonly changed: number;
  /** Each has cost a vote. */
  readonly problems: readonly string[];
  readonly notes: readonly string[];
}

/** Writes drafts, over whatever is there. `saveExport` gives them the user's names. */
export function exportReview(
  { files: [traces, list, sheet], ...input }: DatasetInput & { files: ExportFiles },
  task: TaskContext = {},
): Promise<Exported> {
  const { source } = input;
  const work = async (index: TraceIndex) => {
    const { dataset } = await gather({ source, index });
    const review = await readReview(dataset);
    const { folder, tally, problems } = review;
    checkFields(review, dataset);
    checkNoDoubts(review);
    const { items } = dataset;
    const settled = items.map((item) => tally.settle(item));
    const changes = findChanges(items, settled);

    await writeFile(list, `${JSON.stringify(changes, null, 2)}\n`, { flush: true });
    await writeFile(sheet, buildSheet(index, items, tally), { flush: true });
    const { isInPlace } = await writeDataset(traces, index, items, settled);
    const { length: stale } = staleVotes(items, tally);
    const broken = index.problems.filter(({ severity }) => severity === "error").length + index.unlistedErrors;
    const notes = [
      tally.votes.length === 0 && `No label is settled, as there are no votes in ${folder}.`,
      stale > 0 &&
        `Left out: ${formatQuantity(stale, "vote")} on a trace that has changed since, or that has the same text as another.`,
      broken > 0 && !isInPlace && `Left out: ${formatQuantity(broken, "row")} that could not be read.`,
    ].filter((message) => message !== false);
    const rows = [
      ...items.map(({ id, traceHash }) => ({ id, text: traceHash })),
      ...tally.votes.map(({ rater, time }) => ({ id: rater + time, text: rater + time })),
    ];
    return { rows, traces: items.length, changed: changes.length, problems, notes };
  };
  return withDataset(input, work, task);
}

/** It is read back, to see that every text and every label is as it should be. */
async function writeDataset(
  file: string,
  index: TraceIndex,
  items: readonly Item[],
  settled: readonly Settlement[],
): Promise<Relabelled> {
  const extension = getExtension(file);
  const unpacked = file.replace(/\.gz$/i, "");
  const handle = await open(unpacked, "w");
  const copied = await relabel(index, {
    extension,
    added: ["original_label", "review_status"],
    getValues: (number) => ({ label: settled[number].label, added: [items[number].label, settled[number].status] }),
    write: (bytes) => writeFileSync(handle.fd, bytes),
  }).finally(() => handle.sync().finally(() => handle.close()));

  const isRight = await withIndex(
    { path: unpacked, stored: [[path.resolve(unpacked), copied.mapping]] },
    (copy) =>
      copy.length === items.length &&
      settled.every(({ label: wanted }, number) => {
        const [before, after] = [index.trace(number), copy.trace(number)];
        return isSameTrace(before, after) && (after.label === wanted || isSameLabel(after.label, wanted));
      }),
  );
  if (!isRight)
    throw new InputError(`As "${extension}", these traces would not read back the same. Export them as .jsonl.`);
  if (unpacked !== file)
    await pipeline(createReadStream(unpacked), createGzip(), createWriteStream(file, { flush: true }));
  return copied;
}

function isSameTrace(...traces: [Trace, Trace]): boolean {
  const [a, b] = traces.map(({ turns }) => [
    toCanonicalJson(turns.at(0)?.tools),
    ...turns.map(({ role, text }) => [role, text]),
  ]);
  return isDeepStrictEqual(a, b);
}
