import {
  type Agreement,
  describeAgreement,
  type RaterPair,
  type ReviewSummary,
  STATUSES,
} from "../../protocol/disputes";
import type { ResultPage, Section } from "../../protocol/sections";
import { formatQuantity, formatCount, formatFigure, NONE } from "../../protocol/wording";
import { caveats, estimateCell, group, paragraph, table } from "../shared/sections";

const PARTIAL_WARNING =
  "The review is partial, so the AUROCs under its labels are biased upward: mistakes that a detector shares with the " +
  "labels are less likely to have been looked at.";

export function view(summary: ReviewSummary): ResultPage {
  const { dataset, raters, agreements, changes, stale, notes, queued } = summary;
  const progress = table(raters, [
    { title: "Rater", cell: ({ rater }) => rater },
    { title: "Voted", cell: ({ voted }) => `${formatCount(voted)} of ${formatCount(queued)}`, style: "number" },
    { title: "Blind", cell: ({ blind }) => blind, style: "number" },
    { title: "Unsure", cell: ({ unsure }) => unsure, style: "number" },
    { title: "Changed later", cell: ({ changedLater }) => changedLater, style: "number" },
  ]);
  const changed = table(changes, [
    { title: "Trace", cell: ({ id }) => id },
    { title: "From", cell: ({ from }) => from ?? NONE },
    { title: "To", cell: ({ to }) => to },
    { title: "By", cell: ({ by }) => by },
  ]);
  const sections = [
    paragraph(describeStatuses(summary), "verdict"),
    caveats({ notes }),
    group("Progress", raters.length > 0 ? progress : paragraph("Nobody has voted yet.")),
    group("Agreement", ...agreements.flatMap(viewAgreement)),
    ...viewDetectors(summary),
    group("Changed labels", changed),
    ...viewStale(stale),
  ];
  return { title: `Review of ${dataset}`, sections };
}

function describeStatuses({ dataset, traces, statuses }: ReviewSummary): string {
  const counts = STATUSES.map((status) => `${formatCount(statuses[status])} ${status}`);
  return `${dataset} has ${formatQuantity(traces, "trace")}: ${counts.join(", ")}.`;
}

function viewAgreement(agreement: Agreement): Section[] {
  return [paragraph(describeAgreement(agreement)), ...agreement.pairs.flatMap(viewConfusion)];
}

function viewConfusion({ raters: [first, second], traces, kappa, labels, confusion }: RaterPair): Section[] {
  const columns = labels.map((title, column) => ({
    title,
    cell: (row: number) => confusion[row][column],
    style: "number" as const,
  }));
  return [
    paragraph(`${first} and ${second}: κ = ${formatFigure(kappa, 4)} on ${formatQuantity(traces, "trace")}`),
    table([...labels.keys()], [{ title: `${first} ↓ ${second} →`, cell: (row) => labels[row] }, ...columns]),
  ];
}

function viewDetectors({ detectors, isPartial }: ReviewSummary): Section[] {
  if (detectors.length === 0) return [];
  const aurocs = table(detectors, [
    { title: "Detector", cell: ({ name }) => name },
    { title: "Original labels", cell: ({ original }) => estimateCell(original), style: "number" },
    { title: "First blind votes", cell: ({ blind }) => estimateCell(blind), style: "number" },
    { title: "Settled labels", cell: ({ settled }) => estimateCell(settled), style: "number" },
  ]);
  const advice = paragraph("Rely on the blind votes: later votes and decisions were made after seeing the scores.");
  return [
    group("Detectors: AUROC (95 % interval)", aurocs, advice, ...(isPartial ? [paragraph(PARTIAL_WARNING)] : [])),
  ];
}

function viewStale(stale: ReviewSummary["stale"]): Section[] {
  if (stale.length === 0) return [];
  const votes = table(stale, [
    { title: "Trace", cell: ({ id }) => id },
    { title: "Rater", cell: ({ rater }) => rater },
    { title: "Vote", cell: ({ label }) => label },
  ]);
  return [
    group("Stale votes", paragraph("The text has changed or gone since these votes, so they do not count."), votes),
  ];
}
