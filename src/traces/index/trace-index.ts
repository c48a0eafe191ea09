import type { TextPosition } from "../containers/container";
import { isDumpFile } from "../dumps/dump";
import { isNonAnswer, isPositive } from "../labels";
import type { Member } from "../members";
import { firstWords, type Label, type Trace } from "../trace";
import { LISTED_CHARACTERS, type Problem } from "./batch";
import { changed, type Entry, entryIn, EntryReader, keyIn, keyOfTurns, type PackedEntries } from "./entries";
import { DistinctIds } from "./ids";
import type { ScanPart } from "./scan";

/** Past this many, problems are only counted. */
const MOST_PROBLEMS = 1000;

/** The traces of a file or folder by number, 0 for the first. Their texts stay on the disk until they are asked for. */
export class TraceIndex {
  private readonly distinct = new DistinctIds();
  readonly ids: readonly string[] = this.distinct.all;
  /** Each label once, with how many traces have it. */
  readonly labelCounts = new Map<Label, { readonly label: Label; count: number }>();
  readonly blocks: { readonly first: number; readonly entries: PackedEntries }[] = [];
  problems: Problem[] = [];
  /** The errors that came after the last of `problems`. */
  unlistedErrors = 0;
  hasUnknownLabels = false;
  isPlainlyTraces = false;
  private repeatedIds = 0;
  private lastBlock?: TraceIndex["blocks"][number];
  private readonly labels: (Label | null)[] = [];
  private readonly sides = new Map<Label | null, boolean | null>();
  private readonly openings = new Map<number, string>();

  constructor(
    readonly members: readonly Member[],
    readonly scratch: number,
  ) {}

  get length(): number {
    return this.ids.length;
  }

  append({ entries, ids, labels, openings, problems, isPlainlyTraces }: ScanPart): void {
    const first = this.length;
    if (entries.length > 0) this.blocks.push({ first, entries });
    for (const problem of problems) this.report(problem);
    for (const id of ids) this.addId(id);
    for (const label of labels) this.addLabel(label);
    for (const [place, words] of openings) this.openings.set(first + place, words);
    this.isPlainlyTraces ||= isPlainlyTraces;
  }

  /** Before the lines after this one are scanned again. */
  forgetProblemsAfter(line: number): void {
    this.problems = this.problems.filter((problem) => (problem.line ?? line) <= line);
  }

  getNumber(id: string): number | undefined {
    return this.distinct.getNumber(id);
  }

  getLabel(number: number): Label | null {
    return this.labels[number];
  }

  isPositive(number: number): boolean | null {
    const { file, mapping } = this.members[this.getEntry(number).member];
    const label = this.labels[number];
    if (!isDumpFile(file)) return isPositive(label, mapping.positive, mapping.negative);
    // An export keeps the class that each label had, which no mapping of its own may tell.
    if (!this.sides.has(label)) this.sides.set(label, this.trace(number).positive);
    return this.sides.get(label) ?? null;
  }

  getEntry(number: number): Entry {
    const { first, entries } = this.getBlock(number);
    return entryIn(entries, number - first);
  }

  /** A hash of the trace's turns. */
  getKey(number: number): number {
    const { first, entries } = this.getBlock(number);
    return keyIn(entries, number - first);
  }

  /** The first trace of the last row that starts at or before a place in the file. */
  numberAt({ line, column }: TextPosition): number {
    const last = lastWhere(this.length, (number) => {
      const entry = this.getEntry(number);
      return entry.line < line || (entry.line === line && entry.column <= column);
    });
    return last - this.getEntry(last).variant;
  }

  /** Throws where the file no longer holds that trace there. */
  trace(number: number): Trace {
    const entry = this.getEntry(number);
    const reader = new EntryReader(this.members, this.scratch);
    try {
      const trace = reader.read(entry);
      if (keyOfTurns(trace.turns) !== entry.key) throw changed(this.members[entry.member]);
      return { ...trace, id: this.ids[number] };
    } finally {
      reader.close();
    }
  }

  firstWords(number: number): string {
    return this.openings.get(number) ?? firstWords(this.trace(number).turns, LISTED_CHARACTERS);
  }

  private getBlock(number: number): TraceIndex["blocks"][number] {
    const { blocks, lastBlock } = this;
    // Most numbers are asked for in order.
    if (lastBlock && number >= lastBlock.first && number < lastBlock.first + lastBlock.entries.length) return lastBlock;
    return (this.lastBlock = blocks[lastWhere(blocks.length, (block) => blocks[block].first <= number)]);
  }

  private addId(id: string): void {
    const number = this.length;
    const distinct = this.distinct.add(id);
    if (distinct === id) return;
    const { member, line } = this.getEntry(number);
    const message = `The id "${id}" is used more than once, so this trace is "${distinct}".`;
    // A file in which every id is repeated must leave room for its errors.
    if (this.repeatedIds++ < MOST_PROBLEMS / 10)
      this.report({ file: this.members[member].file, line: line < 0 ? undefined : line, severity: "warning", message });
  }

  /** Equal labels are kept as one value, and not as a million copies. */
  private addLabel(label: Label | null): void {
    if (label === null) return void this.labels.push(null);
    const known = this.labelCounts.get(label) ?? { label, count: 0 };
    const number = this.labels.push(known.label) - 1;
    if (known.count++ > 0) return;
    this.labelCounts.set(label, known);
    this.hasUnknownLabels ||= this.isPositive(number) === null && !isNonAnswer(label);
  }

  private report(problem: Problem): void {
    if (this.problems.length < MOST_PROBLEMS) this.problems.push(problem);
    else if (problem.severity === "error") this.unlistedErrors++;
  }
}

/** The last index for which a test holds, where it holds up to some index and not after. 0 where it never does. */
function lastWhere(length: number, holds: (index: number) => boolean): number {
  let [low, high] = [0, length - 1];
  while (low < high) {
    const middle = (low + high + 1) >> 1;
    if (holds(middle)) low = middle;
    else high = middle - 1;
  }
  return low;
}
