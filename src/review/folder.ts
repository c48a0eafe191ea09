/** What a team shares beside the votes: the plan, the guide, and what the detectors said. */
import { existsSync } from "node:fs";
import path from "node:path";
import * as z from "zod";
import { readText, writeAtomically } from "../store/files";
import { readJson, versionSchema } from "../store/json";
import { mappingSchema } from "../traces/mapping";
import { type Detector, detectorSchema, labelSchema } from "./detector";
import { referenceSchema } from "./references";

export const DEFAULT_AGREEING = 2;
export const FOLDER_SUFFIX = ".reviews";

export const planSchema = z
  .strictObject({
    $schema: z.string().optional(),
    format: z.literal("tracescope-review", "not a Trace Scope review"),
    version: versionSchema,
    labels: z.array(labelSchema).min(2).describe("What a rater can vote for, on the keys 1, 2 and so on."),
    agreeing: z
      .int()
      .min(1)
      .default(DEFAULT_AGREEING)
      .describe("How many raters a majority needs, at least, to settle a label."),
    raters: z.array(z.string()).default([]).describe("The dataset's fields in which earlier raters gave labels."),
    fields: mappingSchema.default({}).describe("Which field was which when the review began, where that was said."),
    scope: z.enum(["all", "sample"]).describe('With "all", traces that are added to the dataset join the queue.'),
    queue: z.array(referenceSchema).describe("The traces, in the order in which every rater sees them."),
  })
  .describe("A review of a dataset's labels.");

export type Plan = z.output<typeof planSchema>;

const detectorsSchema = z.object({ version: versionSchema, detectors: z.array(detectorSchema) });

export interface Setup {
  readonly plan: Plan;
  /** Markdown. */
  readonly guide: string;
  /** As they were when the review began, so that no rater needs their files or a model. */
  readonly detectors: readonly Detector[];
}

export function getReviewFolder(dataset: string): string {
  return path.resolve(dataset) + FOLDER_SUFFIX;
}

export function getReviewFiles(folder: string) {
  const [plan, guide, detectors] = ["review.json", "guide.md", "detectors.json"].map((name) => path.join(folder, name));
  return {
    plan,
    guide,
    detectors,
    receipts: path.join(folder, "exports.receipts"),
    versions: path.join(folder, "versions"),
  };
}

export function hasReview(dataset: string): boolean {
  return existsSync(getReviewFiles(getReviewFolder(dataset)).plan);
}

/** Undefined where no review has been started. */
export async function readSetup(folder: string): Promise<Setup | undefined> {
  const { plan, guide, detectors } = getReviewFiles(folder);
  if (!existsSync(plan)) return undefined;
  return {
    plan: await readJson(plan, planSchema),
    guide: existsSync(guide) ? await readText(guide) : "",
    detectors: existsSync(detectors) ? (await readJson(detectors, detectorsSchema)).detectors : [],
  };
}

/** The plan comes last, as it is what makes the folder a review. A guide that is there already is kept. */
export async function writeSetup(folder: string, { plan, guide, detectors }: Setup): Promise<void> {
  const files = getReviewFiles(folder);
  await markForGit(folder);
  if (!existsSync(files.guide)) await writeAtomically(files.guide, guide);
  await writeAtomically(files.detectors, `${JSON.stringify({ version: versionSchema.value, detectors })}\n`);
  await writeAtomically(files.plan, formatPlan(plan));
}

export function formatPlan(plan: Plan): string {
  return `${JSON.stringify(plan, null, 2)}\n`;
}

/** One rater may vote in two clones. Git then keeps the lines of both, and reports no conflict. */
export async function markForGit(folder: string): Promise<void> {
  const file = path.join(folder, ".gitattributes");
  if (!existsSync(file)) await writeAtomically(file, "*.jsonl merge=union\n*.receipts merge=union\n");
}
