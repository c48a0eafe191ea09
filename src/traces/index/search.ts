import { getErrorCode, InputError } from "../../store/errors";
import type { TaskContext } from "../../store/progress";
import { spellingOfName } from "../fields";
import { normaliseLabel } from "../labels";
import type { Member } from "../members";
import type { Trace } from "../trace";
import { entryIn, EntryReader } from "./entries";
import type { TraceIndex } from "./trace-index";

export interface SearchInput {
  readonly members: readonly Member[];
  readonly scratch: number;
  readonly blocks: TraceIndex["blocks"];
  /** In lower case. Each has to match. */
  readonly terms: readonly string[];
}

/** What the readers can put into a trace that its row does not spell. */
const ADDED_WORDS = "image audio video document file redacted reasoning null";

/** Gives the numbers of the traces that match, a block at a time and in order. */
export function searchTraces(
  { members, scratch, blocks, terms }: SearchInput,
  _: TaskContext,
  emit: (found: number[]) => void,
): void {
  const reader = new EntryReader(members, scratch);
  const clues = terms.flatMap(buildPrefilters);
  try {
    for (const { first, entries } of blocks) {
      const found: number[] = [];
      for (let place = 0; place < entries.length; place++) {
        const entry = entryIn(entries, place);
        const raw = `${reader.packEntry(entry).toString("latin1")} ${entry.position} ${members[entry.member].name ?? ""}`;
        if (clues.every((clue) => clue.test(raw)) && matches(reader.read(entry), terms)) found.push(first + place);
      }
      if (found.length > 0) emit(found);
    }
  } catch (error) {
    // The file has changed, and its new index will be searched.
    if (!(error instanceof InputError) && getErrorCode(error) !== "ENOENT") throw error;
  } finally {
    reader.close();
  }
}

/** Parsing takes most of the time, and a row can match only if its JSON holds the term's plain letters and digits. */
function buildPrefilters(term: string): RegExp[] {
  const runs = term.slice(term.indexOf(":") + 1).match(/[a-z]+|(?<![\d.])\d+/g) ?? [];
  return runs.filter((run) => !ADDED_WORDS.includes(run)).map((run) => new RegExp(run, "i"));
}

/** A term matches any part of the id, label or text. `name:value` also matches a field with that whole value. */
function matches({ id, label, turns, fields = {} }: Trace, terms: readonly string[]): boolean {
  const text = [id, label, ...turns.map((turn) => turn.text)].join("\n").toLowerCase();
  return terms.every((term) => {
    if (text.includes(term)) return true;
    const colon = term.indexOf(":");
    const [name, wanted] = [spellingOfName(term.slice(0, colon)), normaliseLabel(term.slice(colon + 1))];
    return (
      colon > 0 &&
      Object.entries({ ...fields, id }).some(
        ([key, value]) => spellingOfName(key) === name && normaliseLabel(value) === wanted,
      )
    );
  });
}
