/** Works out the next line of a rater's log. */
import { isSameRater, type Named } from "../protocol/raters";
import { InputError } from "../store/errors";
import { versionSchema } from "../store/json";
import { checkRaterName } from "./raters";
import type { Reference, Resolved } from "./references";
import { isCast, withoutSlips } from "./tally";
import type { Vote } from "./vote";

export interface Voter extends Named {
  readonly isAdjudicator: boolean;
  /** Whether they have seen the labels of the whole dataset. */
  readonly sawLabels?: boolean;
}

export type Amendment = Partial<Pick<Vote, "label" | "note" | "evidence">>;

export function isBy(vote: Vote, voter: Voter): boolean {
  return isSameRater(vote, voter) && !!vote.decision === voter.isAdjudicator;
}

/** The hashes of the traces that a person has voted on or decided, and so may be shown the labels of. */
export function revealedTo(votes: readonly Vote[], person: Named): Set<string> {
  const own = withoutSlips(votes.filter((vote) => isSameRater(vote, person)));
  return new Set(own.filter((vote) => isCast(vote) || vote.decision).map(({ traceHash }) => traceHash));
}

function hasSeenLabels(own: readonly Vote[], voter: Voter): boolean {
  return !voter.isAdjudicator && (!!voter.sawLabels || own.some(({ sawLabels }) => sawLabels));
}

/** Whether a line on a trace, by its hash, would be blind for all that the logs know. */
export function isBlindTo(votes: readonly Vote[], voter: Voter): (traceHash: string) => boolean {
  const own = withoutSlips(votes.filter((vote) => isSameRater(vote, voter)));
  const known = new Set(own.filter((vote) => !vote.blind || isCast(vote)).map(({ traceHash }) => traceHash));
  const isBlind = !voter.isAdjudicator && !hasSeenLabels(own, voter);
  return (traceHash) => isBlind && !known.has(traceHash);
}

/**
 * What the amendment leaves out stays as it was.
 * @param hasSeen Whether the rater has been shown the trace's label or scores.
 */
export function amend(
  votes: readonly Vote[],
  voter: Voter,
  { id, hash, traceHash }: Resolved<Reference>,
  amendment: Amendment,
  hasSeen: boolean,
): Vote {
  checkRaterName(voter.rater);
  const own = votes.filter((vote) => isSameRater(vote, voter));
  const before = own.findLast((vote) => vote.traceHash === traceHash && isBy(vote, voter));
  const { label = before?.label ?? null, note = before?.note ?? "", evidence = before?.evidence ?? [] } = amendment;
  // A clock that is behind must not let a vote lose to the one that it replaces.
  const latest = votes.findLast((vote) => vote.traceHash === traceHash || isBy(vote, voter));
  const sawLabels = hasSeenLabels(own, voter);
  return {
    version: versionSchema.value,
    id,
    hash,
    traceHash,
    label,
    note,
    evidence,
    ...sign(own, voter),
    time: new Date(Math.max(Date.now(), latest ? Date.parse(latest.time) + 1 : 0)).toISOString(),
    blind: !hasSeen && isBlindTo(own, voter)(traceHash),
    ...(sawLabels && { sawLabels }),
    ...(voter.isAdjudicator && { decision: true }),
  };
}

/** A name keeps the spelling of its first line, unless it has been corrected. */
function sign(own: readonly Vote[], voter: Voter): Pick<Vote, "rater" | "formerly"> {
  const kept = voter.formerly?.length ? undefined : own.at(0)?.rater;
  const rater = kept ?? voter.rater.normalize().trim();
  const names = own.flatMap((vote) => [...(kept ? [] : [vote.rater]), ...(vote.formerly ?? [])]);
  const formerly = [...new Set(names)].filter((name) => name !== rater);
  return formerly.length > 0 ? { rater, formerly } : { rater };
}

/**
 * A line that puts the trace of the voter's last step back as it was before that step.
 * @param unshown The traces whose labels are known to have stayed hidden since their vote.
 */
export function undo(votes: readonly Vote[], voter: Voter, unshown: ReadonlySet<string> = new Set()): Vote {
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
  const line = amend(votes, voter, last, { label, note, evidence }, false);
  return { ...line, blind: line.blind || (last.blind && unshown.has(last.traceHash)), undoes: last.time };
}
