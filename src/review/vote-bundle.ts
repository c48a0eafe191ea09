/** One file that carries a rater's votes, and the review that they belong to, to someone with no folder in common. */
import path from "node:path";
import { isDeepStrictEqual } from "node:util";
import * as z from "zod";
import { counted } from "../protocol/wording";
import { groupBy } from "../stats/summary";
import { InputError, UsageError } from "../store/errors";
import { checked, readJson, versionSchema } from "../store/json";
import { type ApproveReplacement, Output } from "../store/output";
import { isFields } from "../traces/fields";
import type { Dataset } from "./dataset";
import { detectorSchema } from "./detector";
import { planSchema, writeSetup } from "./folder";
import { checkRaterName, raterKey } from "./raters";
import { TraceFinder } from "./references";
import { matchChoice, listChoices, readStoredReview } from "./review";
import {
  appendVotes,
  checkNoDoubts,
  getIdentity,
  inOrder,
  type Log,
  readLog,
  type StoredVote,
  voteSchema,
} from "./votes";

const VOTE_BUNDLE_SUFFIX = ".votes.json";

const voteBundleSchema = z.object({
  format: z.literal("tracescope-votes", "not a file of Trace Scope's votes"),
  version: versionSchema,
  dataset: z.string(),
  review: z.object({ plan: planSchema, guide: z.string(), detectors: z.array(detectorSchema) }).optional(),
  votes: z.array(voteSchema),
});

export interface Added {
  /** Of those that stand: a log also has a line for each note, change and undo. */
  readonly votes: number;
  readonly known: number;
  readonly raters: readonly string[];
  readonly hasStartedReview: boolean;
  readonly problems: readonly string[];
}

/** @returns How many traces the rater has voted on. */
export async function sendVotes(
  dataset: string,
  rater: string,
  file: string,
  approve: ApproveReplacement,
): Promise<{ traces: number } & Pick<Log, "problems">> {
  if (!file.endsWith(VOTE_BUNDLE_SUFFIX))
    throw new UsageError(`The name of a file of votes has to end in ${VOTE_BUNDLE_SUFFIX}.`);
  const { setup, log } = await readStoredReview(dataset);
  checkNoDoubts(log);
  const votes = log.votes.filter((vote) => raterKey(vote.rater) === raterKey(rater));
  if (!setup && votes.length === 0)
    throw new InputError(`${path.basename(dataset)} has no review, and no votes by ${rater}.`);
  const kept = new Set(votes.map(getIdentity));
  const isSameReview = (old: z.output<typeof voteBundleSchema>) =>
    old.dataset === path.basename(dataset) || isDeepStrictEqual(old.review?.plan.queue, setup?.plan.queue);
  const isOwn = () =>
    readJson(file, voteBundleSchema).then(
      (old) => isSameReview(old) && old.votes.every((vote) => kept.has(getIdentity(vote))),
      () => false,
    );
  const output = await Output.claim(file, { approve, inputs: [dataset], isOwn });
  const bundle: z.input<typeof voteBundleSchema> = {
    format: "tracescope-votes",
    version: versionSchema.value,
    dataset: path.basename(dataset),
    review: setup && { ...setup, detectors: [...setup.detectors] },
    votes,
  };
  await output.write(`${JSON.stringify(bundle)}\n`);
  return {
    traces: new Set(standingIn(votes).map(({ hash, traceHash }) => traceHash ?? hash)).size,
    problems: log.problems,
  };
}

/** Takes a rater's log as well. Adding a file twice changes nothing, and a file that is refused adds nothing. */
export async function addVotes(dataset: Dataset, file: string): Promise<Added> {
  const sent = await readSent(file);
  checkNoDoubts(sent);
  const finder = new TraceFinder(dataset.items);
  const named = sent.votes.length > 0 ? sent.votes : (sent.review?.plan.queue ?? []);
  if (!named.some((reference) => finder.hasText(reference)))
    throw new InputError(
      `${file} has nothing on any trace of ${path.basename(dataset.path)}. Is it for another dataset?`,
    );

  const review = await readStoredReview(dataset.path);
  const choices = listChoices(review.setup ?? sent.review, dataset);
  for (const { id, rater, label } of sent.votes) {
    checkRaterName(rater);
    if (label !== null)
      matchChoice(String(label), choices, `${file} was not added. In ${rater}'s vote on trace ${id}, `);
  }
  const hasStartedReview = !review.setup && !!sent.review;
  if (sent.review && hasStartedReview) await writeSetup(review.folder, sent.review);
  const known = new Set(review.log.votes.map(getIdentity));
  const fresh = inOrder(sent.votes).filter((vote) => !known.has(getIdentity(vote)));
  const byRater = [...groupBy(fresh, ({ rater }) => raterKey(rater)).values()];
  for (const own of byRater) await appendVotes(review.folder, own);
  const raters = byRater.map(([{ rater }]) => rater);
  const standing = standingIn(inOrder(sent.votes));
  const votes = standing.filter((vote) => !known.has(getIdentity(vote))).length;
  return { votes, known: standing.length - votes, raters, hasStartedReview, problems: sent.problems };
}

async function readSent(file: string): Promise<Log & Pick<z.output<typeof voteBundleSchema>, "review">> {
  if (/\.jsonl$/i.test(file)) {
    const log = await readLog(file);
    if (log.votes.length > 0) return log;
    throw new InputError([`${file} holds no vote that can be read.`, ...log.problems.slice(0, 1)].join(" "));
  }
  const value = await readJson(file, z.unknown());
  if (!isFields(value) || value.format !== voteBundleSchema.shape.format.value)
    throw new InputError(`${file} is not a file of votes. Choose one whose name ends in ${VOTE_BUNDLE_SUFFIX}.`);
  return { ...checked(value, voteBundleSchema, file), problems: [], doubts: [] };
}

/** @param lines The earliest first. */
function standingIn(lines: readonly StoredVote[]): StoredVote[] {
  const buildVoteKey = ({ hash, traceHash = hash, rater, decision }: StoredVote) =>
    [traceHash, raterKey(rater), decision].join();
  return [...new Map(lines.map((vote) => [buildVoteKey(vote), vote])).values()].filter(({ label }) => label !== null);
}

export function describeAdded({ votes, known, raters, hasStartedReview }: Added): string {
  const what = votes > 0 ? counted(votes, "vote") : "only notes, evidence or undone votes,";
  return [
    hasStartedReview && "The review is set up.",
    raters.length > 0 && `Added ${what} by ${raters.join(", ")}.`,
    known > 0 && `${counted(known, "vote")} had been added before.`,
    !hasStartedReview && raters.length + known === 0 && "It holds no votes.",
  ]
    .filter(Boolean)
    .join(" ");
}
