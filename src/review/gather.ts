/** The one pass over a dataset that disputes and reviews need. */
import path from "node:path";
import { assignGroups } from "../probes/groups";
import { groupBy } from "../stats/summary";
import { InputError } from "../store/errors";
import { nameAmong } from "../store/paths";
import type { TaskContext } from "../store/progress";
import { lookUp, spellingOfName } from "../traces/fields";
import { withIndex } from "../traces/index/read";
import type { TraceIndex } from "../traces/index/trace-index";
import { isMissing } from "../traces/labels";
import type { TraceSource } from "../traces/members";
import type { Label, Trace } from "../traces/trace";
import type { Column, Dataset, Item } from "./dataset";
import type { Detector } from "./detector";
import { withFormerHashes } from "./former/hashes";
import { readPredictions } from "./predictions/read";
import { referToTrace } from "./references";

export interface DatasetInput {
  readonly source: TraceSource;
  /** Of the whole source, where the caller has it on this thread. It saves a scan. */
  readonly index?: TraceIndex;
}

export interface GatherInput extends DatasetInput {
  readonly predictions?: readonly string[];
  readonly raters?: readonly string[];
  /** The ids of the traces to keep, where not all are wanted. Predictions are checked against all. */
  readonly only?: readonly string[];
  /** Intervals need to know which traces belong together. */
  readonly withGroups?: boolean;
}

export interface Gathered {
  readonly dataset: Dataset;
  /** With the traces that were not wanted. Votes are matched against all. */
  readonly whole: Dataset;
  readonly columns: readonly Column[];
  readonly detectors: readonly Detector[];
  /** Why each of the other sources cannot be used. */
  readonly refusals: readonly string[];
  readonly groups?: readonly number[];
}

export function withDataset<Result>(
  { source, index }: DatasetInput,
  work: (index: TraceIndex) => Promise<Result>,
  task: TaskContext,
): Promise<Result> {
  return index ? work(index) : withIndex(source, work, task);
}

export function gather(input: GatherInput, task: TaskContext = {}): Promise<Gathered> {
  return withDataset(input, (index) => gatherFrom(index, input), task);
}

async function gatherFrom(index: TraceIndex, input: GatherInput): Promise<Gathered> {
  const [{ mapping }] = index.members;
  const { labelField = "label" } = mapping;
  const current: Item[] = [];
  // A column that is named in two spellings would agree with itself.
  const raters = [...groupBy(input.raters ?? [], spellingOfName).values()];
  const columns = raters.map(([name]) => ({ name, labels: [] as (Label | null)[] }));
  const kept: Trace[] = [];
  for (const number of index.ids.keys()) {
    const trace = index.trace(number);
    const { id, label, positive } = trace;
    const hasOwnId = !id.split(":").includes(String(index.getEntry(number).position));
    current.push({ ...referToTrace(trace), hasOwnId, label, positive });
    for (const { name, labels } of columns)
      labels.push(spellingOfName(name) === spellingOfName(labelField) ? label : getRating(trace, name));
    if (input.withGroups) kept.push(trace);
  }
  const items = await withFormerHashes(current, index);
  if (items.length === 0) throw new InputError(`No row of ${input.source.path} could be read.`);
  const dataset = { path: input.source.path, items, mapping };

  const empty = columns.filter(({ labels }) => labels.every((label) => label === null));
  const fields = Object.keys(index.trace(0).fields ?? {}).join(", ") || "none";
  const refusals = empty.map(({ name }) => `No trace has a label in "${name}". The other fields are: ${fields}.`);
  const detectors: Detector[] = [];
  const files = [...new Set(input.predictions?.map((file) => path.resolve(file)))];
  for (const file of files) {
    try {
      const predictions = await readPredictions(file, dataset, index);
      detectors.push({ name: nameAmong(file, files), kind: "predictions", predictions });
    } catch (error) {
      if (!(error instanceof InputError)) throw error;
      refusals.push(error.message);
    }
  }
  const only = input.only && new Set(input.only);
  const wanted = <Value>(values: Value[]) => values.filter((_, number) => only?.has(items[number].id) ?? true);
  return {
    dataset: { ...dataset, items: wanted(items) },
    whole: dataset,
    columns: columns
      .filter((one) => !empty.includes(one))
      .map(({ name, labels }) => ({ name, labels: wanted(labels) })),
    detectors,
    refusals,
    groups: input.withGroups ? assignGroups(wanted(kept)) : undefined,
  };
}

function getRating({ fields = {} }: Trace, name: string): Label | null {
  const value = (lookUp(fields, name) ?? null) as Label | null;
  return value === null || isMissing(value) ? null : value;
}
