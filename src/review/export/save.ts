/** The three files of an export: which names they may take, and how they take them. */
import { existsSync, realpathSync } from "node:fs";
import { mkdir, rm } from "node:fs/promises";
import path from "node:path";
import { formatQuantity } from "../../protocol/wording";
import { InputError } from "../../store/errors";
import { renameWithRetries, whileWriting } from "../../store/files";
import { type ApproveReplacement, Output } from "../../store/output";
import { listMembers } from "../../traces/members";
import { getReviewFiles, getReviewFolder } from "../folder";
import type { DatasetInput } from "../gather";
import { type Exported, type ExportFiles, exportReview } from "./export";

export interface SavedExport extends Omit<Exported, "rows"> {
  readonly files: ExportFiles;
}

/**
 * None of the files takes its name until all are whole, and may be replaced. The drafts of an export that was killed
 * go with the next.
 * @param write Makes the drafts, as a job where this thread must not wait.
 */
export async function saveExport(
  { out, approve, ...input }: DatasetInput & { out: string; approve: ApproveReplacement },
  write = exportReview,
): Promise<SavedExport> {
  const { source } = input;
  const reviewFolder = getReviewFolder(source.path);
  const places = [path.dirname(out), reviewFolder];
  if (places.every(existsSync) && new Set(places.map((place) => realpathSync.native(place))).size === 1)
    throw new InputError(`${reviewFolder} holds the votes. Export to another folder.`);

  const folder = path.join(path.dirname(out), `.${path.basename(out)}.draft`);
  const [files, drafts] = [nameFiles(out), nameFiles(path.join(folder, path.basename(out)))];
  try {
    const { rows, ...exported } = await whileWriting(out, async () => {
      await mkdir(folder, { recursive: true });
      return write({ ...input, files: drafts });
    });
    const outputs = await Output.claimAll(files, {
      approve,
      inputs: listMembers(source).map(({ file }) => file),
      provenance: { command: "review export", sources: [source.path], rows },
      ledger: getReviewFiles(reviewFolder).receipts,
    });
    for (const [at, output] of outputs.entries()) await output.admit(drafts[at]);
    for (const [at, file] of files.entries()) await whileWriting(file, () => renameWithRetries(drafts[at], file));
    return { files, ...exported };
  } finally {
    await rm(folder, { recursive: true, force: true }).catch(() => undefined);
  }
}

export function describeExport({ files: [dataset, ...others], traces, changed }: SavedExport): string {
  const beside = others.map((file) => path.basename(file)).join(" and ");
  return `Wrote ${formatQuantity(traces, "trace")}, ${changed} with a changed label, to ${dataset}. Beside it are ${beside}.`;
}

function nameFiles(out: string): ExportFiles {
  const stem = out.replace(/(?:\.\w+)?(?:\.gz)?$/i, "");
  return [out, `${stem}.changes.json`, `${stem}.sheet.csv`];
}
