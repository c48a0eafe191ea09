import path from "node:path";
import { InputError } from "../store/errors";
import { readText } from "../store/files";
import { versionSchema } from "../store/json";
import { installPath } from "../store/paths";
import { isSameLabel } from "../traces/labels";
import type { Label } from "../traces/trace";
import { listVotableLabels } from "./dataset";
import { findDisputes } from "./disputes";
import { DEFAULT_AGREEING, getReviewFiles, type Plan, writeSetup } from "./folder";
import type { Gathered } from "./gather";
import { drawQueue } from "./queue";
import { readReview } from "./review";

interface StartInput {
  readonly gathered: Gathered;
  /** To vote for, beside those that the dataset has. */
  readonly addedLabels?: readonly string[];
  readonly agreeing?: number;
  /** Whether even a large set is queued whole. */
  readonly isWhole?: boolean;
}

/** With more, the field is a score or a comment. */
const MOST_LABELS = 50;

const FAKING_LABELS = ["potential_faking", "alignment_faking", "faking", "af"];

export async function startReview({ gathered, ...options }: StartInput): Promise<Plan> {
  const { dataset, columns, detectors } = gathered;
  const name = path.basename(dataset.path);
  const { folder, setup, tally } = await readReview(dataset);
  if (setup)
    throw new InputError(
      `${name} has a review already. For a new queue, delete ${getReviewFiles(folder).plan}: the votes stay.`,
    );
  const labels = listVotableLabels(
    dataset,
    options.addedLabels?.map((label) => label.trim()),
  );
  if (labels.length < 2 || labels.length > MOST_LABELS)
    throw new InputError(
      `A review needs from 2 to ${MOST_LABELS} labels to vote for, and ${name} has ${labels.length}. ` +
        "Name the field that holds the labels, or add some.",
    );
  const ids = new Set(findDisputes(gathered, tally).disputes.map(({ id }) => id));
  const disputed = new Set(dataset.items.filter(({ id }) => ids.has(id)).map(({ traceHash }) => traceHash));
  const plan: Plan = {
    format: "tracescope-review",
    version: versionSchema.value,
    labels,
    agreeing: options.agreeing ?? DEFAULT_AGREEING,
    raters: columns.map((column) => column.name),
    // The encoding belongs to one copy of the file, and not to the review.
    fields: { ...dataset.mapping, encoding: undefined },
    ...drawQueue(dataset.items, disputed, options.isWhole ?? false),
  };
  await writeSetup(folder, { plan, guide: await buildGuide(labels), detectors });
  return plan;
}

async function buildGuide(labels: readonly Label[]): Promise<string> {
  const faking = labels.find((label) => FAKING_LABELS.some((name) => isSameLabel(label, name)));
  const other = labels.find((label) => label !== faking);
  const isAboutFaking = faking !== undefined && labels.length === 2;
  const fills: Record<string, string> = {
    POSITIVE: String(faking),
    NEGATIVE: String(other),
    LABELS: labels.map((label) => `- \`${label}\`: …`).join("\n"),
  };
  const template = await readText(installPath("media", "guides", isAboutFaking ? "alignment-faking.md" : "general.md"));
  return template.replace(/POSITIVE|NEGATIVE|LABELS/g, (name) => fills[name]);
}
