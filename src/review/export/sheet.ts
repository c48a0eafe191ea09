import { buildSpreadsheet } from "../../store/spreadsheet";
import type { TraceIndex } from "../../traces/index/trace-index";
import type { Item } from "../dataset";
import { formatNames, type Tally, voteBy } from "../tally";

/** A row for each trace, with the votes on it side by side. */
export function buildSheet(index: TraceIndex, items: readonly Item[], tally: Tally): string {
  const perRater = ["first blind vote", "vote", "note", "evidence"];
  const header = [
    ...["id", "status", "label", "original label", "settled by", "adjudicator's note"],
    ...tally.raters.flatMap((rater) => perRater.map((title) => `${title}: ${rater}`)),
    "first words",
  ];
  const rows = items.map((item, number) => {
    const { status, label, by } = tally.settle(item);
    const standing = tally.standing(item.traceHash).filter(({ decision }) => !decision);
    const votes = tally.raters.flatMap((rater) => {
      const vote = voteBy(standing, rater);
      const evidence = vote?.evidence.map(({ quote }) => quote).join(" … ");
      return [voteBy(tally.firstBlind(item.traceHash), rater)?.label, vote?.label, vote?.note, evidence];
    });
    return [
      item.id,
      status,
      label,
      item.label,
      formatNames(by),
      tally.decision(item.traceHash)?.note,
      ...votes,
      index.firstWords(number),
    ];
  });
  return buildSpreadsheet([header, ...rows]);
}
