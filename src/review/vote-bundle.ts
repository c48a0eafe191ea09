/** One file that carries a rater's votes, and the review that they belong to, to someone with no folder in common. */
import path from "node:path";
import { isDeepStrictEqual } from "node:util";
import * as z from "zod";
import { isSameRater, type Named, raterKey } from "../protocol/raters";
import { formatQuantity } from "../protocol/wording";
import { groupBy } from "../stats/summary";
import { InputError, UsageError } from "../store/errors";
import { checked, readJson, versionSchema } from "../store/json";
import { type ApproveReplacement, Output } from "../store/output";
import { isFields } from "../traces/fields";
import type { Dataset } from "./dataset";
import { detectorSchema } from "./detector";
import { getReviewFolder, hasReview, planSchema, readSetup, writeSetup } from "./folder";
import { appendVotes, checkNoDoubts, getIdentity, inOrder, readLog } from "./logs";
import { applyNameCorrections, checkRaterName } from "./raters";
import { TraceFinder } from "./references";
import { listChoices, matchChoice, readStoredReview } from "./review";
import { isRevision, keepVersions, type Revised, takeRevisions } from "./revisions";
import { type Log, type StoredVote, voteSchema } from "./vote";

const VOTE_BUNDLE_SUFFIX = ".votes.json";

const voteBundleSchema = z.object({
  format: z.literal("tracescope-votes", "not a file of Trace Scope's votes"),
  version: versionSchema,
  dataset: z.string(),
  review: z
    .object({
      plan: planSchema,
      guide: z.string(),
      detectors: z.array(detectorSchema),
      versions: z.array(z.string()).optional(),
    })
    .optional(),
  votes: z.array(voteSchema),
});

type Sent = Log & Partial<Pick<z.output<typeof voteBundleSchema>, "dataset" | "review">>;

export interface Added extends Revised {
  /** Of those that stand: a log also has a line for each note, change and undo. */
  readonly votes: number;
  readonly known: number;
  readonly raters: readonly string[];
  readonly hasStartedReview: boolean;
  readonly problems: readonly string[];
}

export interface SentBundle extends Pick<Log, "problems"> {
  readonly file: string;
  /** How many the sender has voted on. Null for a review that is shared without votes. */
  readonly traces: number | null;
}

/** @param sender Without one, the bundle holds the review alone. */
export async function writeBundle(
  dataset: string,
  sender: Named | undefined,
  file: string,
  approve: ApproveReplacement,
): Promise<SentBundle> {
  if (!file.endsWith(VOTE_BUNDLE_SUFFIX))
    throw new UsageError(`The name of a file of votes has to end in ${VOTE_BUNDLE_SUFFIX}.`);
  const { folder, setup, log } = await readStoredReview(dataset);
  if (sender) checkNoDoubts(log);
  const signed = applyNameCorrections(log.votes);
  const votes = log.votes.filter((_, at) => sender && isSameRater(signed[at], sender));
  if (!setup && votes.length === 0)
    throw new InputError(
      `${path.basename(dataset)} has no review${sender ? `, and no votes by ${sender.rater}` : " yet"}.`,
    );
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
    review: setup && { ...setup, detectors: [...setup.detectors], versions: await keepVersions(folder, setup) },
    votes,
  };
  await output.write(`${JSON.stringify(bundle)}\n`);
  if (!sender) return { file, traces: null, problems: [] };
  const traces = new Set(standingIn(votes).map(({ hash, traceHash }) => traceHash ?? hash)).size;
  return { file, traces, problems: log.problems };
}

/** Takes a rater's log as well. Adding a file twice changes nothing, and a file that is refused adds nothing. */
export async function addBundle(dataset: Dataset, file: string): Promise<Added> {
  const sent = await readSent(file);
  checkNoDoubts(sent);
  const finder = new TraceFinder(dataset.items);
  const named = sent.votes.length > 0 ? sent.votes : (sent.review?.plan.queue ?? []);
  if (!named.some((reference) => finder.hasText(reference)))
    throw new InputError(
      `${file} has nothing on any trace of ${path.basename(dataset.path)}. Is it for another dataset?`,
    );

  const review = await readStoredReview(dataset.path);
  const { folder, setup } = review;
  if (!setup && sent.dataset) checkNotMisfiled(dataset.path, sent.dataset, file);
  const sentSetup = sent.review && { ...sent.review, hasVotes: sent.votes.length > 0 };
  const hasNewPlan = !setup || (sentSetup && isRevision(folder, "plan", setup, sentSetup));
  const choices = listChoices(hasNewPlan ? sentSetup : setup, dataset);
  for (const { id, rater, label } of sent.votes) {
    checkRaterName(rater);
    if (label !== null)
      matchChoice(String(label), choices, `${file} was not added. In ${rater}'s vote on trace ${id}, `);
  }
  const hasStartedReview = !setup && !!sentSetup;
  if (hasStartedReview) {
    await writeSetup(folder, sentSetup);
    await keepVersions(folder, sentSetup);
  }
  const revisions = setup && sentSetup ? await takeRevisions(folder, setup, sentSetup) : { revised: [], notes: [] };
  const known = new Set(review.log.votes.map(getIdentity));
  const fresh = inOrder(sent.votes).filter((vote) => !known.has(getIdentity(vote)));
  const byRater = [...groupBy(fresh, ({ rater }) => raterKey(rater)).values()];
  for (const own of byRater) await appendVotes(folder, own);
  const raters = [...groupBy(applyNameCorrections(fresh), ({ rater }) => raterKey(rater)).values()].map(
    ([{ rater }]) => rater,
  );
  const standing = standingIn(inOrder(sent.votes));
  const votes = standing.filter((vote) => !known.has(getIdentity(vote))).length;
  return { votes, known: standing.length - votes, raters, hasStartedReview, ...revisions, problems: sent.problems };
}

/** An export or a copy has the same traces, and would get a second review that nobody looks at. */
function checkNotMisfiled(dataset: string, sentName: string, file: string): void {
  const meant = path.join(path.dirname(dataset), path.basename(sentName));
  if (path.basename(meant) !== path.basename(dataset) && hasReview(meant))
    throw new InputError(
      `${file} is for ${path.basename(meant)}, which has the review. Add it to that, and not to ${path.basename(dataset)}.`,
    );
}

/** Those of the datasets that a file of votes is most surely for: by their review's queue, and then by their names. */
export async function findRecipients(file: string, datasets: readonly string[]): Promise<string[]> {
  const { dataset: name, review } = await readSent(file);
  const ranks = await Promise.all(
    datasets.map(async (dataset) => {
      const setup = await readSetup(getReviewFolder(dataset)).catch(() => undefined);
      const isSameReview = !!setup && isDeepStrictEqual(setup.plan.queue, review?.plan.queue);
      return 2 * Number(isSameReview) + Number(path.basename(dataset) === name);
    }),
  );
  return datasets.filter((_, at) => ranks[at] === Math.max(1, ...ranks));
}

async function readSent(file: string): Promise<Sent> {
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
  const keys = applyNameCorrections(lines).map(({ hash, traceHash = hash, rater, decision }) =>
    [traceHash, raterKey(rater), decision].join(),
  );
  return [...new Map(lines.map((vote, at) => [keys[at], vote])).values()].filter(({ label }) => label !== null);
}

export function describeSent({ file, traces }: SentBundle): string {
  return traces === null
    ? `${path.basename(file)} holds the queue and the guide. Raters add it to their copy of the dataset.`
    : `${path.basename(file)} holds the review and your votes on ${formatQuantity(traces, "trace")}. Send it to your lead.`;
}

export function describeAdded({ votes, known, raters, hasStartedReview, revised }: Added): string {
  const what = votes > 0 ? formatQuantity(votes, "vote") : "only notes, evidence or undone votes,";
  return [
    hasStartedReview && "The review is set up.",
    ...revised,
    raters.length > 0 && `Added ${what} by ${raters.join(", ")}.`,
    known > 0 && `${formatQuantity(known, "vote")} had been added before.`,
    !hasStartedReview && raters.length + known + revised.length === 0 && "It holds no votes, and nothing new.",
  ]
    .filter(Boolean)
    .join(" ");
}
