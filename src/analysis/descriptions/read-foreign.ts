/** Files of descriptions as others write them: a Neuronpedia export, a study's labels, a colleague's names, a table. */
import { existsSync, readdirSync } from "node:fs";
import path from "node:path";
import { type ArgumentOptions, readUserRows } from "../../lenses/user-files";
import { SHA256_PATTERN } from "../../store/hash";
import { sorted } from "../../stats/summary";
import { InputError, TraceError } from "../../store/errors";
import { isFolder } from "../../store/files";
import { sha256 } from "../../store/hash";
import type { TaskContext } from "../../store/progress";
import { hasContainer } from "../../traces/containers";
import { type Fields, findKey, isFields, lookUp } from "../../traces/fields";
import type { Problem } from "../../traces/index/batch";

export interface ForeignRow {
  readonly feature: number;
  readonly description: string;
  readonly source: string;
  readonly score?: number;
  /** What stands in place of a score, where that is no number. */
  readonly unreadScore?: string;
  readonly category?: string;
  /** Either of these says which SAE it is about. */
  readonly fingerprint?: string;
  readonly neuronpediaId?: string;
  /** Whatever it says of its SAE, in words. Rows that differ in this are about different SAEs. */
  readonly about: string;
}

/** Beside any of the others, `index` is a table's own numbering of its rows. */
const INDEX_KEYS = ["feature", "feature_id", "feature_idx", "feature_index", "latent", "index"];
/** In the alignment-faking study's file, `interp` is `autointerp` cut short. */
const TEXT_KEYS = ["description", "explanation", "autointerp", "interp", "name", "label"];
const SCORE_KEYS = ["score", "detection_score", "detection", "balanced_accuracy"];

/** Published files that do not name their SAE, by the hash of their features' indices, which saving them again keeps. */
const KNOWN_FILES: Partial<Record<string, string>> = {
  // feature_labels.jsonl of bigsnarfdude/autointerp
  "3b12a41fd48561b9242075f0c4853953fc9f9f7159cb940b0a0e6a672fab9579": "gemma-3-27b-it/40-gemmascope-2-res-16k",
};

/** The places are files, or folders of them. */
export async function readForeignDescriptions(
  { places, ...options }: ArgumentOptions & { readonly places: readonly string[] },
  { onProgress }: TaskContext,
): Promise<{ rows: ForeignRow[]; problems: Problem[] }> {
  const files = places.flatMap(filesIn);
  const read: { rows: ForeignRow[]; problems: Problem[] }[] = [];
  for (const file of files) {
    onProgress?.({ title: "Reading descriptions", done: read.length, total: files.length });
    const { items, problems } = await readUserRows(file, (row) => parseForeignRows(row, path.basename(file)), options);
    const rows = items.flat();
    const known = KNOWN_FILES[sha256(sorted(rows.map(({ feature }) => feature)).join())];
    read.push({
      rows: rows.map((row) => (known && !row.neuronpediaId ? { ...row, neuronpediaId: known, about: known } : row)),
      problems,
    });
  }
  return { rows: read.flatMap(({ rows }) => rows), problems: read.flatMap(({ problems }) => problems) };
}

/** An export keeps its explanations in a folder of that name, in batches. */
function filesIn(place: string): string[] {
  if (!isFolder(place)) return [place];
  const inner = path.join(place, "explanations");
  if (existsSync(inner)) return filesIn(inner);
  const files = readdirSync(place)
    .sort()
    .map((name) => path.join(place, name))
    .filter((file) => path.extname(file) && hasContainer(file) && !isFolder(file));
  if (files.length === 0) throw new InputError(`${place} holds no file of descriptions.`);
  return files;
}

function parseForeignRows(row: Fields, fileName: string): ForeignRow[] {
  const keys = Object.keys(row);
  if (keys.length > 0 && keys.every((key) => /^\d+$/.test(key)))
    return keys.flatMap((feature) => {
      const value = row[feature];
      return parseForeignRows({ ...(isFields(value) ? value : { description: value }), feature }, fileName);
    });

  const has = (name: string) => findKey(row, name) !== undefined;
  const textIn = (name: string) => {
    const value = lookUp(row, name);
    return typeof value === "string" || typeof value === "number" ? String(value).trim() : "";
  };
  const indexKey = INDEX_KEYS.find(has);
  if (indexKey === undefined) throw new TraceError('it has no "feature" or "index"');
  if (!TEXT_KEYS.some(has)) throw new TraceError('it has no "description"');
  // pandas may write 16 as 16.0, but 16.000 is how some spreadsheets write 16,000.
  const digits = /^#?(\d{1,9})(?:\.0)?$/.exec(textIn(indexKey));
  if (!digits) throw new TraceError(`its "${indexKey}" is not a feature's index`);
  const description = TEXT_KEYS.filter((name) => typeof lookUp(row, name) === "string")
    .map(textIn)
    .find(Boolean);
  if (!description) return [];

  const [model, layer, sae] = ["modelId", "layer", "sae"].map(textIn);
  const neuronpediaId = model && layer ? `${model}/${layer}` : undefined;
  const source = neuronpediaId ? "Neuronpedia export" : fileName;
  const fingerprint = SHA256_PATTERN.test(sae) ? sae : undefined;
  const about = fingerprint ?? neuronpediaId ?? [sae, layer && `layer ${layer}`].filter(Boolean).join(", ");
  const score = SCORE_KEYS.map((name) => parseScore(textIn(name))).find(Number.isFinite);
  const unreadScore = score === undefined ? SCORE_KEYS.map(textIn).find(Boolean) : undefined;
  const category = textIn("category") || undefined;
  const feature = Number(digits[1]);
  return [{ feature, description, source, score, unreadScore, category, fingerprint, neuronpediaId, about }];
}

/** A spreadsheet may write 0.85 as "0,85" or "85 %". NaN for a cell such as "n/a". */
function parseScore(cell: string): number {
  const value = Number(cell.replace(",", ".").replace("−", "-").replace(/%$/, "").trim() || NaN);
  return cell.endsWith("%") ? value / 100 : value;
}
