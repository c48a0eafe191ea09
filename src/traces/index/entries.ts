/** An index keeps a few numbers for each trace, and no text, so that a million of them fit. */
import { closeSync, openSync } from "node:fs";
import { readRegion } from "../../store/byte-reader";
import { FileChanged, InputError } from "../../store/errors";
import { sha256 } from "../../store/hash";
import { parseLooseJson } from "../../store/json";
import { isColumnar, isOneText } from "../containers";
import { isDumpFile } from "../dumps/dump";
import { isPositive } from "../labels";
import type { Member } from "../members";
import { withoutPadding } from "../padding";
import type { Handling } from "../shapes/plain-row";
import { tracesOfRow } from "../shapes/row";
import { restoreSpellings } from "../spellings";
import { dropSpellings, listFedParts, type Trace, type Turn } from "../trace";

/** Where the JSON lies that a trace is read from again. */
export const STORES = { rowInFile: 0, rowInScratch: 1, traceInScratch: 2 };

export interface Entry {
  /** A hash of the trace's turns. */
  readonly key: number;
  readonly member: number;
  readonly store: number;
  readonly start: number;
  readonly end: number;
  /** The row's in its file, and the trace's among those of the row. */
  readonly position: number;
  readonly variant: number;
  /** -1 in a file without lines. */
  readonly line: number;
  readonly column: number;
}

/** Entries by how much room their numbers need. The memory is shared, and so crosses to a thread without a copy. */
export interface PackedEntries {
  readonly length: number;
  readonly wide: Float64Array;
  readonly narrow: Int32Array;
}

export function packEntries(entries: readonly Entry[]): PackedEntries {
  const { length } = entries;
  const wide = new Float64Array(new SharedArrayBuffer(8 * 2 * length));
  const narrow = new Int32Array(new SharedArrayBuffer(4 * 6 * length));
  entries.forEach(({ key, member, store, start, end, position, variant, line, column }, index) => {
    wide.set([key, start], 2 * index);
    narrow.set([member, end - start, position, 4 * variant + store, line, column], 6 * index);
  });
  return { length, wide, narrow };
}

export function entryIn({ wide, narrow }: PackedEntries, index: number): Entry {
  const [key, start] = [wide[2 * index], wide[2 * index + 1]];
  const [member, bytes, position, kind, line, column] = narrow.subarray(6 * index, 6 * index + 6);
  return { key, member, store: kind % 4, start, end: start + bytes, position, variant: kind >> 2, line, column };
}

export function keyIn({ wide }: PackedEntries, index: number): number {
  return wide[2 * index];
}

/** A hash of some turns, cut to fit in a number. Their texts go in as they are, since escaping is slow. */
export function keyOfTurns(spelt: readonly Turn[]): number {
  const turns = spelt.map(dropSpellings);
  const rest = JSON.stringify(turns.map((turn) => listFedParts(turn, turn.text.length)));
  return parseInt(sha256([rest, ...turns.map(({ text }) => text)].join("")).slice(0, 13), 16);
}

/** In a folder, a trace is known by its file as well. */
export function tracesOfMember(
  value: unknown,
  position: number,
  { file, name, mapping }: Member,
  handling: Handling,
): Trace[] {
  const traces = tracesOfRow(value, position, mapping, handling);
  if (name === undefined) return traces;
  // A dump is one set of traces, however many files it takes.
  const isDump = isDumpFile(file);
  const isOwnGroup = (trace: Trace) => !isDump && mapping.groupField === undefined && trace.group !== undefined;
  return traces.map((trace) => ({
    ...trace,
    id: isDump ? trace.id : isOneText(file) ? name : `${name}:${trace.id}`,
    ...(mapping.labelField === "file" &&
      trace.label === null && { label: name, positive: isPositive(name, mapping.positive, mapping.negative) }),
    fields: { ...trace.fields, file: name },
    group: isOwnGroup(trace)
      ? `${name}:${String(trace.group)}`
      : (trace.group ?? (mapping.groupField === "file" ? name : undefined)),
  }));
}

/** Reads entries' traces back. It keeps the last file open until it is closed. */
export class EntryReader {
  private opened?: { readonly member: Member; readonly fd: number };

  constructor(
    private readonly members: readonly Member[],
    private readonly scratch: number,
  ) {}

  read(entry: Entry): Trace {
    const { store, position, variant } = entry;
    const member = this.members[entry.member];
    try {
      const json = this.packEntry(entry).toString();
      if (store === STORES.traceInScratch) return JSON.parse(json) as Trace;
      const readRow = (text: string) => {
        const row = parseLooseJson(text);
        return tracesOfMember(isColumnar(member.file) ? withoutPadding(row) : row, position, member, {}).at(variant);
      };
      const trace = readRow(json);
      if (trace) return { ...trace, turns: restoreSpellings(trace.turns, json, (row) => readRow(row)?.turns ?? []) };
    } catch {
      // It was read once, so whatever is wrong now came with a change.
    }
    throw changed(member);
  }

  packEntry({ member, store, start, end }: Entry): Buffer {
    const fd = store === STORES.rowInFile ? this.open(this.members[member]) : this.scratch;
    return readRegion({ fd, start, end });
  }

  close(): void {
    if (this.opened) closeSync(this.opened.fd);
    this.opened = undefined;
  }

  private open(member: Member): number {
    if (this.opened?.member !== member) this.close();
    return (this.opened ??= { member, fd: openSync(member.file, "r") }).fd;
  }
}

export function changed({ file }: Member): InputError {
  return new FileChanged(`${file} has changed since it was opened. Try again.`);
}
