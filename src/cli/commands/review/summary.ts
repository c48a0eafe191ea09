import { Command } from "commander";
import {
  type Agreement,
  describeAgreement,
  describeStatuses,
  PARTIAL_WARNING,
  type ReviewSummary,
} from "../../../protocol/disputes";
import { formatEstimate, formatFigure, NONE, showOnOneLine } from "../../../protocol/wording";
import { summariseReview } from "../../../review/summary";
import { table } from "../../table";
import { note, printJson, printSections, problem } from "../../terminal";
import { withFileOptions } from "../../trace-options";
import { askProbes, reviewedTraces, type SourceOptions, withSourceOptions } from "./sources";

export const summaryCommand = withSourceOptions(withFileOptions(new Command("summary")))
  .description("give progress, agreement, the changed labels, and each detector's AUROC before and after")
  .action(async (file: string, options: SourceOptions) => {
    const traces = await reviewedTraces(file, options);
    const [{ source, index }, { predictions, raters }] = [traces, options];
    const probes = await askProbes(traces, options);
    const summary = await summariseReview({ source, index, predictions, raters, probes });
    if (options.json) printJson(summary);
    else printSections(buildSections(summary));
    summary.problems.forEach(problem);
    summary.notes.forEach((message) => note(message));
  });

function buildSections(summary: ReviewSummary): string[][] {
  const { raters, agreements, changes, detectors, stale, queued, isPartial } = summary;
  return [
    [showOnOneLine(describeStatuses(summary))],
    table([
      ["rater", "voted", "blind", "unsure", "changed later"],
      ...raters.map((one) => [one.rater, `${one.voted} of ${queued}`, one.blind, one.unsure, one.changedLater]),
    ]),
    ...agreements.flatMap(agreementSections),
    table([["changed", "from", "to", "by"], ...changes.map(({ id, from, to, by }) => [id, from ?? NONE, to, by])]),
    table([
      ["AUROC under", "original labels", "first blind votes", "settled labels"],
      ...detectors.map(({ name, original, blind, settled }) => [
        name,
        ...[original, blind, settled].map(formatEstimate),
      ]),
    ]),
    isPartial && detectors.length > 0 ? [PARTIAL_WARNING] : [],
    table([["stale vote on", "rater", "label"], ...stale.map(({ id, rater, label }) => [id, rater, label])]),
  ];
}

function agreementSections(agreement: Agreement): string[][] {
  const matrices = agreement.pairs.map(({ raters: [first, second], kappa, labels, confusion }) =>
    table([
      [`${first} (rows), ${second}: κ = ${formatFigure(kappa, 4)}`, ...labels],
      ...confusion.map((counts, row) => [labels[row], ...counts]),
    ]),
  );
  return [[showOnOneLine(describeAgreement(agreement))], ...matrices];
}
