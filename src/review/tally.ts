/** What the logs add up to: where each rater stands, and which labels are settled. */
import { type Status, UNSURE } from "../protocol/disputes";
import { raterKey } from "../protocol/raters";
import { groupBy } from "../stats/summary";
import { isSameLabel, normaliseLabel } from "../traces/labels";
import type { Label } from "../traces/trace";
import type { Item } from "./dataset";
import type { Vote } from "./vote";

export type Cast = Vote & { readonly label: Label };

export interface Settlement {
  readonly status: Status;
  /** The original, unless another is settled. */
  readonly label: Label | null;
  /** Who settled it. */
  readonly by: readonly Cast[];
}

export const isCast = (vote?: Vote): vote is Cast => vote !== undefined && vote.label !== null;
export const isSure = (vote?: Vote): vote is Cast => isCast(vote) && !isSameLabel(vote.label, UNSURE);

/** A vote that was undone before its label was shown was a slip, and counts as never cast. */
export function withoutSlips(votes: readonly Vote[]): Vote[] {
  const identify = ({ traceHash, rater }: Vote, time?: string) => [traceHash, raterKey(rater), time].join();
  const slips = new Set(
    votes.filter(({ blind, undoes }) => blind && undoes).map((line) => identify(line, line.undoes)),
  );
  return votes.filter((vote) => slips.size === 0 || !slips.has(identify(vote, vote.time)));
}

export class Tally {
  /** Under the first spelling of each name. */
  readonly raters: readonly string[];
  private readonly byHash: ReadonlyMap<string, readonly Vote[]>;

  /** @param votes The earliest first. */
  constructor(
    readonly votes: readonly Vote[],
    readonly agreeing: number,
  ) {
    this.byHash = groupBy(votes, ({ traceHash }) => traceHash);
    this.raters = byRater(votes.filter(({ decision }) => !decision)).map(([first]) => first.rater);
  }

  /** Each rater's latest vote, and each adjudicator's. */
  standing(traceHash: string): Vote[] {
    const all = this.byHash.get(traceHash) ?? [];
    const kinds = [all.filter(({ decision }) => !decision), all.filter(({ decision }) => decision)];
    return kinds.flatMap(byRater).map((own) => own[own.length - 1]);
  }

  /** The raters' votes as they stand. */
  latest(traceHash: string): Cast[] {
    return this.standing(traceHash).filter((vote): vote is Cast => isCast(vote) && !vote.decision);
  }

  /** It stays if it is undone in sight of the label, or agreement would rise by taking back what the label contradicts. */
  firstBlind(traceHash: string): Cast[] {
    const cast = withoutSlips(this.byHash.get(traceHash) ?? []).filter(isCast);
    return byRater(cast).flatMap(([first]) => (first.blind && !first.decision ? [first] : []));
  }

  /** The latest decision of any adjudicator. */
  decision(traceHash: string): Cast | undefined {
    const standing = this.standing(traceHash);
    return this.byHash
      .get(traceHash)
      ?.findLast((vote): vote is Cast => !!vote.decision && isSure(vote) && standing.includes(vote));
  }

  settle(item: Item): Settlement {
    const decision = this.decision(item.traceHash);
    return decision ? settledAs([decision], item) : this.byMajority(this.latest(item.traceHash), item);
  }

  settleBlind(item: Item): Settlement {
    return this.byMajority(this.firstBlind(item.traceHash), item);
  }

  /** Whether an adjudicator has something to look at: raters who differ, or doubt of the label that nothing has settled. */
  isInConflict(item: Item): boolean {
    const latest = this.latest(item.traceHash);
    const isDoubted = latest.some(({ label }) => !isSameLabel(label, item.label));
    return (
      this.standing(item.traceHash).some(({ decision }) => decision) ||
      latest.some(({ label }) => !isSameLabel(label, latest[0].label)) ||
      (isDoubted && this.settle(item).status === "unresolved")
    );
  }

  private byMajority(votes: readonly Cast[], item: Item): Settlement {
    const sure = votes.filter(isSure);
    const majority = [...groupBy(sure, ({ label }) => normaliseLabel(label)).values()].find(
      ({ length }) => 2 * length > sure.length && length >= this.agreeing,
    );
    if (majority) return settledAs(majority, item);
    return { status: votes.length > 0 ? "unresolved" : "unreviewed", label: item.label, by: [] };
  }
}

function settledAs(by: readonly Cast[], { label }: Item): Settlement {
  return isSameLabel(by[0].label, label)
    ? { status: "confirmed", label, by }
    : { status: "changed", label: by[0].label, by };
}

export function formatNames(by: Settlement["by"]): string {
  return by.map(({ rater, decision }) => (decision ? `${rater} (adjudicator)` : rater)).join(", ");
}

export function voteBy<Kind extends Vote>(votes: readonly Kind[], rater: string): Kind | undefined {
  return votes.find((vote) => raterKey(vote.rater) === raterKey(rater));
}

function byRater<Kind extends Vote>(votes: readonly Kind[]): Kind[][] {
  return [...groupBy(votes, ({ rater }) => raterKey(rater)).values()];
}
