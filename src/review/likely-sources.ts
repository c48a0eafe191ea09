/** Which of a dataset's fields and neighbours could be sources of disputes, and which are named as such. */
import { readdir } from "node:fs/promises";
import path from "node:path";
import type { ReviewState } from "../protocol/review";
import { toFileName } from "../store/paths";
import { spellingOfName } from "../traces/fields";
import { compareNames } from "../traces/names";
import type { Trace } from "../traces/trace";

const RATER_FIELD = /^(?:annotat(?:ion|or)|rater|label+er|coder)_?(?:\d+|[a-z])$/;
const ROWS_FILE = /\.(?:jsonl?|ndjson|[ct]sv|xlsx|parquet|arrow|feather)(?:\.gz)?$/i;
const OUR_FILE = /^tracescope\.json$|\.(?:probe|votes|changes)\.json$|\.sheet\.csv$/;

/** @param sample Some of the dataset's first traces. */
export async function possibleSources(
  dataset: string,
  sample: readonly Trace[],
): Promise<Pick<ReviewState, "fields" | "files" | "likely">> {
  const [folder, own] = [path.dirname(dataset), path.basename(dataset)];
  const fields = [...new Set(sample.flatMap((trace) => Object.keys(trace.fields ?? {})))];
  const names = (await readdir(folder)).filter((name) => name !== own && ROWS_FILE.test(name) && !OUR_FILE.test(name));
  const stem = own.replace(ROWS_FILE, "");
  // A judge names its file after the dataset, but without the spaces.
  const isLikely = (name: string) =>
    [stem, toFileName(stem)].some(
      (start) => name.startsWith(start) && /^[-_.](?:.*[-_.])?predictions/i.test(name.slice(start.length)),
    );
  const inFolder = (chosen: string[]) => chosen.sort(compareNames).map((name) => path.join(folder, name));
  const raters = fields.filter((name) => RATER_FIELD.test(spellingOfName(name)));
  const likely = { predictions: inFolder(names.filter(isLikely)), raters, probes: [], outOfFold: false };
  return { fields, files: inFolder(names), likely };
}
