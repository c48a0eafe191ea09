import * as z from "zod";
import { readJson } from "../../store/json";
import type { Repository } from "../../store/repository";

/** What a feature fires on, and its strongest activation in the SAE's training data. */
export interface FeatureNote {
  readonly description: string;
  readonly maximum: number;
  /** Set on a word feature, which merely restates the token that it fires on. */
  readonly isWord?: boolean;
  /** The share of a varied corpus's tokens on which it fires. */
  readonly rate?: number;
  /** Its mean activation over all of those tokens, the silent ones included. */
  readonly mean?: number;
}

/** By hand, since a schema for each of thousands of notes would take longer than the rest of opening a lens. */
const isNote = (note: Partial<FeatureNote> | null) =>
  typeof note?.description === "string" &&
  typeof note.maximum === "number" &&
  typeof (note.isWord ?? false) === "boolean" &&
  typeof (note.rate ?? 0) === "number" &&
  typeof (note.mean ?? 0) === "number";

/** The notes in `features.json` beside the SAE, by feature index. Most SAEs have none. */
export async function readFeatureNotes(repository: Repository, features: number): Promise<FeatureNote[]> {
  const file = await repository.find("features.json", "local");
  const isWhole = (notes: unknown) => Array.isArray(notes) && notes.length === features && notes.every(isNote);
  const schema = z.custom<FeatureNote[]>(
    isWhole,
    `it has to list ${features} features, each with a "description" and a "maximum"; any "isWord" is true or false, and any "rate" or "mean" a number`,
  );
  return file ? readJson(file, schema) : [];
}
