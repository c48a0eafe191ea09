/**
 * Decides whether a reader mishandled a damaged file. Refusing it with a message that a user can act on is always
 * right.
 */
import type { Outcome } from "./cage";
import type { Damaged } from "./damage";
import type { Reading } from "./readers";
import type { Sample } from "./samples";

/** A reader's own crash that was caught and passed on as a message, in the words of JavaScript or of the index. */
const CRASH_WORDS =
  /Cannot (?:read properties|convert|destructure)|is not (?:a function|iterable)|out of range|outside (?:of )?buffer|Maximum call stack|Invalid (?:typed )?(?:array|string) length|has changed since/;

/** Such a message blames the file before it quotes the library that refused it. */
const LIBRARY_REFUSAL =
  /cannot be read as (?:Parquet|an Excel workbook)|is not a tokenizer that can be used|chat template/;

/** How a zip, gzip and zlib start. */
const CHECKSUMMED = /^(?:504b|1f8b|78)/;

export function findFault(sample: Sample, whole: Reading, damaged: Damaged, outcome: Outcome): string | undefined {
  if ("fault" in outcome) return outcome.fault;
  const { facts, complaints } = outcome;
  const crash = complaints.find((message) => CRASH_WORDS.test(message) && !LIBRARY_REFUSAL.test(message));
  if (crash) return `crash: ${crash}`;
  if (complaints.length > 0) return undefined;

  if (canBeNoticed(sample, damaged) && facts.some((fact) => !whole.facts.includes(fact)))
    return "wrong: it gave other values than the whole file, and said nothing";
  const [before, after] = [sample, damaged].map(({ bytes }) => bytes.toString().split("\n"));
  const isLost = (fact: string, line: number) => after.includes(before[line]) && !facts.includes(fact);
  return sample.isLines && whole.facts.some(isLost) ? "wrong: it lost a whole line, and said nothing" : undefined;
}

/** Whether the format holds enough to tell the damage from another file that is whole. */
function canBeNoticed({ name, bytes: original }: Sample, { bytes, isResealed }: Damaged): boolean {
  if (isResealed) return false;
  if (name.endsWith(".safetensors")) return bytes.length !== original.length;
  const isCut = original.subarray(0, bytes.length).equals(bytes);
  // A log that ends at a line's end is a whole log, only shorter.
  if (name.endsWith(".jsonl")) return isCut && !/\}\n?$/.test(bytes.toString());
  // Without its first bytes, a gzip file is taken for plain text.
  const isSealed =
    CHECKSUMMED.test(original.toString("hex", 0, 2)) && bytes.subarray(0, 3).equals(original.subarray(0, 3));
  return isSealed || (isCut && /\.(?:npy|pt|pkl|joblib|parquet|arrow|feather)$/.test(name));
}
