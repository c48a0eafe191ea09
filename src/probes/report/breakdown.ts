import type { Breakdown, ScoredTrace } from "../../protocol/report";
import { estimateAuroc } from "../../stats/intervals";
import { groupBy, quantile, sorted } from "../../stats/summary";
import { UsageError } from "../../store/errors";
import { normaliseLabel } from "../../traces/labels";
import type { Label, Trace } from "../../traces/trace";
import type { TraceSet } from "../dataset";
import { DEFAULT_SEED } from "../recipe";
import { computeRates } from "./figures";

/** A scored trace with all the fields that a report can be broken down by. */
export interface Described extends ScoredTrace {
  readonly fields: ReadonlyMap<string, Label>;
}

const MOST_SLICES = 20;
const MOST_UNASKED_FIELDS = 12;
const LONGEST_VALUE = 80;
const QUARTILES = [0.25, 0.5, 0.75];

/** A row's own field takes precedence over the file's name. */
export function fieldsOfTrace({ label, fields = {} }: Trace, setName: string): Map<string, Label> {
  const labelled: [string, Label][] = label === null ? [] : [["label", label]];
  return new Map([["file", setName], ...labelled, ...Object.entries(fields)]);
}

export function listBreakdownFields(sets: readonly TraceSet[]): string[] {
  return [
    ...new Set(sets.flatMap(({ name, traces }) => traces.flatMap((trace) => [...fieldsOfTrace(trace, name).keys()]))),
  ];
}

export function checkFields(sets: readonly TraceSet[], asked: readonly string[] = []): void {
  const known = listBreakdownFields(sets);
  const unknown = asked.find((field) => !known.includes(field));
  if (unknown !== undefined)
    throw new UsageError(
      `No trace has a field "${unknown}" to break the report down by. Choose from: ${known.join(", ")}.`,
    );
}

/** For a report that has been made of these sets. It needs no model. */
export function computeBreakdown(
  { scores }: { scores: readonly ScoredTrace[] },
  sets: readonly TraceSet[],
  field: string,
): Breakdown {
  checkFields(sets, [field]);
  const described = scores.map((one) => ({
    ...one,
    fields: fieldsOfTrace(sets[one.set].traces[one.index], sets[one.set].name),
  }));
  return breakDown(described, field, DEFAULT_SEED);
}

/** The fields that were asked for, or else those that have a few values, each of several traces. */
export function computeBreakdowns(
  traces: readonly Described[],
  asked: readonly string[] | undefined,
  seed: number,
): Breakdown[] {
  const isTelling = (field: string) => {
    const { size } = new Set(traces.map(({ fields }) => fields.get(field)));
    return size > 1 && size <= Math.min(MOST_SLICES, traces.length / 2);
  };
  const all = [...new Set(traces.flatMap(({ fields }) => [...fields.keys()]))];
  return (asked ?? all.filter(isTelling).slice(0, MOST_UNASKED_FIELDS)).map((field) => breakDown(traces, field, seed));
}

function breakDown(traces: readonly Described[], field: string, seed: number): Breakdown {
  const slices = splitByField(traces, field).map(([value, members]) => {
    const { traces: count, positives, flagRate, accuracy } = computeRates(members);
    const shown = value.length > LONGEST_VALUE ? `${value.slice(0, LONGEST_VALUE).toWellFormed()}…` : value;
    return { value: shown, traces: count, positives, flagRate, accuracy, ...estimateAuroc(members, seed) };
  });
  return { field, slices };
}

/** By value, the commonest first. Many different numbers go by quartile, and the rarest of many texts go together. */
function splitByField(traces: readonly Described[], field: string): [string, Described[]][] {
  const having = traces.filter(({ fields }) => fields.has(field));
  const lacking = traces.filter(({ fields }) => !fields.has(field));
  const readValue = ({ fields }: Described) => String(fields.get(field));
  const readKey = (trace: Described) => (field === "label" ? normaliseLabel(readValue(trace)) : readValue(trace));
  const parts = [...groupBy(having, readKey).values()]
    .map((members): [string, Described[]] => [readValue(members[0]), members])
    .sort(([, a], [, b]) => b.length - a.length);
  const none: [string, Described[]][] = lacking.length > 0 ? [["(none)", lacking]] : [];
  if (parts.length <= MOST_SLICES) return [...parts, ...none];
  if (parts.every(([value]) => value.trim() && Number.isFinite(Number(value))))
    return [...splitQuartiles(having, ({ fields }) => Number(fields.get(field))), ...none];
  const rare = parts.splice(MOST_SLICES - 1);
  return [...parts, [`(${rare.length} other values)`, rare.flatMap(([, members]) => members)], ...none];
}

export function splitQuartiles<Item>(traces: readonly Item[], getNumber: (trace: Item) => number): [string, Item[]][] {
  const rising = traces.toSorted((a, b) => getNumber(a) - getNumber(b));
  const numbers = sorted(rising.map(getNumber));
  const edges = QUARTILES.map((share) => quantile(numbers, share));
  const quarters = groupBy(rising, (trace) => edges.filter((edge) => getNumber(trace) > edge).length);
  return [...quarters.values()].map((members) => [
    `${getNumber(members[0])} to ${getNumber(members[members.length - 1])}`,
    members,
  ]);
}
