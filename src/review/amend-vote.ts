/** Works out the next line of a rater's log. */
import { InputError } from "../store/errors";
import { versionSchema } from "../store/json";
import type { Reference, Resolved } from "./references";
import { isCast } from "./tally";
import { checkRaterName, raterKey } from "./raters";
import type { Vote } from "./votes";

export interface Voter {
  readonly rater: string;
  readonly isAdjudicator: boolean;
}

export type Amendment = Partial<Pick<Vote, "label" | "note" | "evidence">>;

export function isBy(vote: Vote, { rater, isAdjudicator }: Voter): boolean {
  return raterKey(vote.rater) === raterKey(rater) && !!vote.decision === isAdjudicator;
}

/** The hashes of the traces that a person has voted on or decided, and so has been shown the labels of. */
export function revealedTo(votes: readonly Vote[], rater: string): Set<string> {
  const own = votes.filter((vote) => raterKey(vote.rater) === raterKey(rater) && (isCast(vote) || vote.decision));
  return new Set(own.map(({ traceHash }) => traceHash));
}

/**
 * What the amendment leaves out stays as it was.
 * @param hasSeen Whether the rater has been shown the trace's label or scores outside the review.
 */
export function amend(
  votes: readonly Vote[],
  voter: Voter,
  { id, hash, traceHash }: Resolved<Reference>,
  amendment: Amendment,
  hasSeen: boolean,
): Vote {
  checkRaterName(voter.rater);
  const known = votes.filter(({ rater }) => raterKey(rater) === raterKey(voter.rater));
  const before = known.findLast((vote) => vote.traceHash === traceHash && isBy(vote, voter));
  const { label = before?.label ?? null, note = before?.note ?? "", evidence = before?.evidence ?? [] } = amendment;
  // A clock that is behind must not let a vote lose to the one that it replaces.
  const latest = votes.findLast((vote) => vote.traceHash === traceHash || isBy(vote, voter));
  return {
    version: versionSchema.value,
    id,
    hash,
    traceHash,
    label,
    note,
    evidence,
    rater: known.at(0)?.rater ?? voter.rater.normalize().trim(),
    time: new Date(Math.max(Date.now(), latest ? Date.parse(latest.time) + 1 : 0)).toISOString(),
    blind:
      !hasSeen &&
      !voter.isAdjudicator &&
      known.every((vote) => vote.traceHash !== traceHash || (vote.blind && !isCast(vote))),
    ...(voter.isAdjudicator && { decision: true }),
  };
}

/** A line that puts the trace of the voter's last step back as it was before that step. */
export function undo(votes: readonly Vote[], voter: Voter): Vote {
  const own = votes.filter((vote) => isBy(vote, voter));
  const undone = new Set(own.map(({ traceHash, undoes = "" }) => traceHash + undoes));
  const steps = own.filter(({ traceHash, time, undoes }) => undoes === undefined && !undone.has(traceHash + time));
  const last = steps.pop();
  if (!last) throw new InputError("There is nothing to undo.");
  const {
    label = null,
    note = "",
    evidence = [],
  } = steps.findLast(({ traceHash }) => traceHash === last.traceHash) ?? {};
  return { ...amend(votes, voter, last, { label, note, evidence }, false), undoes: last.time };
}
