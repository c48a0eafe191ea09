import type { Range } from "../../../protocol/reading";
import type { Reveal, ShownVote } from "../../../protocol/review";
import { opinionsOn, type Witness } from "../../../review/disputes";
import type { Queued } from "../../../review/queue";
import { isCast, formatNames, type Tally, voteBy } from "../../../review/tally";
import type { Vote } from "../../../review/vote";
import { InputError } from "../../../store/errors";
import { span } from "../../../store/units";
import type { EditorMap } from "../../../traces/editor-map";
import { isSameLabel } from "../../../traces/labels";
import type { Trace, Turn } from "../../../traces/trace";
import { layOutPage } from "../files/pages";

/** One trace of a review, with the votes on it in the terms of its page. */
export class ReviewItem {
  /** The page folds them away, and two traces may differ in nothing else. */
  readonly tools?: string;
  private readonly turns: readonly Turn[];
  private readonly map: EditorMap;

  constructor(
    private readonly queued: Queued,
    /** Among the dataset's traces. */
    private readonly number: number,
    { turns }: Trace,
  ) {
    this.turns = turns;
    this.tools = turns.at(0)?.tools && JSON.stringify(turns[0].tools, null, 2);
    this.map = layOutPage("", turns).map;
  }

  evidenceIn(range: Range): Vote["evidence"] {
    const evidence = this.map
      .spansIn(range)
      .map(({ turn, span: { start, end } }) => ({ turn, start, end, quote: this.turns[turn].text.slice(start, end) }))
      .filter(({ quote }) => quote.trim());
    if (evidence.length === 0) throw new InputError("Select some words of the trace first.");
    return evidence;
  }

  show(vote: Vote, tally: Tally): ShownVote {
    const { rater, label, note, decision, traceHash } = vote;
    const first = decision ? undefined : voteBy(tally.firstBlind(traceHash), rater);
    // The spans of a stale vote point into another text.
    const evidence = vote.evidence.map(({ turn, start, end, quote }) => ({
      text: quote,
      range:
        this.turns.at(turn)?.text.slice(start, end) === quote ? this.map.getRange(turn, span(start, end)) : undefined,
    }));
    return {
      rater,
      label: label?.toString() ?? null,
      firstLabel: first && !isSameLabel(first.label, label) ? String(first.label) : undefined,
      note,
      evidence,
      kind: traceHash !== this.queued.item.traceHash ? "stale" : decision ? "decision" : "vote",
    };
  }

  reveal(tally: Tally, witnesses: readonly Witness[], own?: Vote): Reveal {
    const { item, formerHash = "" } = this.queued;
    const votes = [...tally.standing(item.traceHash), ...tally.standing(formerHash).filter(isCast)];
    const others = votes.filter((vote) => vote !== own && (isCast(vote) || vote.note || vote.evidence.length > 0));
    const { status, label, by } = tally.settle(item);
    return {
      id: item.id,
      label: item.label?.toString() ?? null,
      opinions: opinionsOn(item, this.number, witnesses).filter((opinion) => opinion !== undefined),
      others: others.map((vote) => this.show(vote, tally)),
      status,
      outcome:
        by.length === 0
          ? "Open: nothing has settled this label."
          : `${status === "changed" ? `Changed to ${String(label)}` : "Confirmed"} by ${formatNames(by)}.`,
    };
  }
}
