import {
  type Agreement,
  describeAgreement,
  describeStatuses,
  PARTIAL_WARNING,
  type RaterPair,
  type ReviewSummary,
} from "../../src/protocol/disputes";
import type { ReviewCommand } from "../../src/protocol/review";
import { counted, formatCount, formatEstimate, formatFigure, NONE } from "../../src/protocol/wording";
import { button } from "../controls";
import { element } from "../element";
import { type Column, type Content, faint, section, table } from "../parts";
import { send } from "./send";

export function renderSummary(summary: ReviewSummary): HTMLElement {
  const { dataset, raters, agreements, changes, detectors, stale, notes, queued, isPartial } = summary;
  const action = (text: string, command: ReviewCommand) => button(text, () => send({ kind: "command", command }));
  const count = <Row>(title: string, of: (row: Row) => number): Column<Row> => ({
    title,
    cell: (row) => formatCount(of(row)),
    style: "number",
  });
  const orElse = <Row>(rows: readonly Row[], columns: Column<Row>[], empty: string) =>
    rows.length > 0 ? table(rows, columns) : faint(empty);
  return element(
    "main",
    {},
    element("header", {}, element("h1", {}, `Review of ${dataset}`)),
    element(
      "div",
      { class: "keys" },
      action("Share the Review…", "shareReview"),
      action("Add Votes…", "addVotes"),
      action("Adjudicate the Conflicts", "adjudicate"),
      action("Export…", "exportReview"),
    ),
    element("p", { class: "verdict" }, describeStatuses(summary)),
    element("ul", { class: "caveats" }, ...notes.map((note) => element("li", {}, note))),
    section(
      "Progress",
      orElse(
        raters,
        [
          { title: "Rater", cell: ({ rater }) => rater },
          { title: "Voted", cell: ({ voted }) => `${formatCount(voted)} of ${formatCount(queued)}`, style: "number" },
          count("Blind", ({ blind }) => blind),
          count("Unsure", ({ unsure }) => unsure),
          count("Changed later", ({ changedLater }) => changedLater),
        ],
        "Nobody has voted yet.",
      ),
    ),
    section("Agreement", ...agreements.flatMap(renderAgreement)),
    section(
      "Changed labels",
      orElse(
        changes,
        [
          { title: "Trace", cell: ({ id }) => id },
          { title: "From", cell: ({ from }) => from ?? NONE },
          { title: "To", cell: ({ to }) => to },
          { title: "By", cell: ({ by }) => by },
        ],
        "None.",
      ),
    ),
    section(
      "Detectors: AUROC (95 % interval)",
      orElse(
        detectors,
        [
          { title: "Detector", cell: ({ name }) => name },
          { title: "Original labels", cell: ({ original }) => formatEstimate(original), style: "number" },
          { title: "First blind votes", cell: ({ blind }) => formatEstimate(blind), style: "number" },
          { title: "Settled labels", cell: ({ settled }) => formatEstimate(settled), style: "number" },
        ],
        "No source has scores. Choose some in the Disputes view.",
      ),
      ...(detectors.length > 0
        ? [faint("Go by the blind votes: later votes and decisions were made in sight of the scores.")]
        : []),
      ...(detectors.length > 0 && isPartial ? [element("p", { class: "verdict ties" }, PARTIAL_WARNING)] : []),
    ),
    ...(stale.length > 0
      ? [
          section(
            "Stale votes",
            faint("The text has changed or gone since these votes, so they do not count."),
            table(stale, [
              { title: "Trace", cell: ({ id }) => id },
              { title: "Rater", cell: ({ rater }) => rater },
              { title: "Vote", cell: ({ label }) => label },
            ]),
          ),
        ]
      : []),
  );
}

function renderAgreement(agreement: Agreement): Content[] {
  return [element("p", {}, describeAgreement(agreement)), ...agreement.pairs.flatMap(renderConfusion)];
}

function renderConfusion({ raters: [first, second], traces, kappa, labels, confusion }: RaterPair): Content[] {
  const columns = labels.map((title, column): Column<number> => ({
    title,
    cell: (row) => element(row === column ? "strong" : "span", {}, formatCount(confusion[row][column])),
    style: "number",
  }));
  return [
    element("h3", {}, `${first} and ${second}: κ = ${formatFigure(kappa, 4)} on ${counted(traces, "trace")}`),
    table([...labels.keys()], [{ title: `${first} ↓ ${second} →`, cell: (row) => labels[row] }, ...columns]),
  ];
}
