/** What is shown of a trace once it has been voted on. */
import { describeAnswer, type Opinion } from "../../src/protocol/disputes";
import type { Drivers, Quote, Reveal, ShownVote } from "../../src/protocol/review";
import { formatFigure } from "../../src/protocol/wording";
import { element } from "../element";
import { type Column, faint, table } from "../parts";
import { sender } from "./send";

const KINDS: Record<ShownVote["kind"], string> = {
  vote: "",
  decision: " (adjudicator)",
  stale: " (stale: the text has changed)",
};

const OPINION_COLUMNS: Column<Opinion>[] = [
  { title: "Source", cell: ({ source }) => source },
  { title: "Says", cell: (opinion) => element(opinion.objects ? "strong" : "span", {}, describeAnswer(opinion)) },
  { title: "Score", cell: ({ score }) => formatFigure(score ?? null), style: "number" },
];

export function renderStatus({ id, label, status, outcome }: Reveal): HTMLElement {
  return element(
    "div",
    { class: `verdict ${status}` },
    element("strong", {}, outcome),
    element("div", {}, `Trace ${id}. Label in the file: ${label ?? "none"}`),
  );
}

export function renderReveal({ opinions, others }: Reveal, drivers?: Drivers): HTMLElement {
  return element(
    "div",
    { class: "reveal" },
    element("div", { class: "votes" }, ...others.map(renderCard)),
    ...(opinions.length > 0 ? [table(opinions, OPINION_COLUMNS)] : []),
    ...(drivers?.spans.length ? [element("h3", {}, drivers.title), ...drivers.spans.map(renderQuote)] : []),
  );
}

export function renderQuote({ text, range }: Quote): HTMLElement {
  const words = `“${text.trim()}”`;
  return range
    ? sender({ kind: "show", range }, { class: "quote", title: "Show in the trace" }, words)
    : element("p", { class: "quote" }, words);
}

function renderCard({ rater, label, firstLabel, note, evidence, kind }: ShownVote): HTMLElement {
  return element(
    "article",
    {},
    element("h3", {}, rater + KINDS[kind]),
    element("p", { class: "label" }, label ?? "no vote"),
    ...(firstLabel === undefined ? [] : [faint(`First, blind: ${firstLabel}`)]),
    ...(note ? [element("p", { class: "note" }, note)] : []),
    ...evidence.map(renderQuote),
  );
}
