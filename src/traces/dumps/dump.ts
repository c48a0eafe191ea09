/** A dump is a trace file that holds its traces' activations. */
import { isDeepStrictEqual } from "node:util";
import { sha256 } from "../../store/hash";
import type { Trace, Turn } from "../trace";
import type { Dump, DumpPlace } from "./metadata";

export const EXPORT_FORMAT = "tracescope-export";

export function isDumpFile(file: string): boolean {
  return /\.safetensors$/i.test(file);
}

export function getDump(trace: Pick<Trace, "turns">): Dump | null {
  return trace.turns.at(0)?.dumpPlace?.dump ?? null;
}

/** Whether a lens that was opened for one trace reads the other: both are of no dump, or of dumps of one kind. */
export function haveSameSource(...traces: [Pick<Trace, "turns">, Pick<Trace, "turns">]): boolean {
  const [first, second] = traces.map(getDump);
  return isDeepStrictEqual(first, second);
}

/** The text that the model saw, markers included. */
export function joinSeenText(turns: readonly Turn[]): string {
  return turns.map(({ before = "", text, after = "" }) => before + text + after).join("");
}

export function hashSeenText(turns: readonly Turn[]): string {
  return sha256(JSON.stringify(turns.map(({ role, before, text, after }) => [role, before, text, after])));
}

export function placeInDump(turns: readonly Turn[], place: Omit<DumpPlace, "textHash">): Turn[] {
  return turns.with(0, { ...turns[0], dumpPlace: { ...place, textHash: hashSeenText(turns) } });
}
