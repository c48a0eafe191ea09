import { formatScore } from "../../analysis/wording";
import type { FeatureUsage, LogitEffects, Passage, PeakBin } from "../../protocol/features";
import type { ResultPage, Section } from "../../protocol/sections";
import { describeSource, formatActivation, formatPercent, withScore } from "../../protocol/wording";
import { caveats, figureCell, paragraph, percentCell, table } from "../shared/sections";
import type { FeatureReport } from "./spec";

const LONGEST_BAR = 40;

export function view({ notes }: { notes: readonly string[] }): ResultPage {
  return { title: "", sections: [caveats({ notes })] };
}

export function viewReport(report: FeatureReport): Section[] {
  const { index, lens, descriptions, effects, similar, probes } = report;
  return [
    paragraph(`Feature ${index} of ${lens}`, "verdict"),
    {
      kind: "list",
      items: descriptions.map((one) => `${one.text} (${describeSource(one)})${one.note ? `: ${one.note}` : ""}`),
    },
    ...viewUsage(report),
    ...viewEffects(effects),
    table(similar, [
      { title: "similar", cell: (other) => `#${other.index}` },
      { title: "cosine", cell: ({ cosine }) => figureCell(cosine, 2), style: "number" },
      { title: "description", cell: withScore },
    ]),
    table(probes, [
      { title: "probe", cell: ({ name }) => name },
      { title: "weight", cell: ({ weight }) => formatScore(weight), style: "number" },
      { title: "", cell: ({ note }) => note },
    ]),
  ];
}

function viewUsage({ set, strongest, weaker, rates, histogram }: FeatureUsage): Section[] {
  if (strongest.length === 0) return [paragraph(`It fires in no trace of ${set}.`)];
  const count = ({ positive, negative, unlabelled }: PeakBin) => positive + negative + unlabelled;
  const fullest = Math.max(LONGEST_BAR, ...histogram.map(count));
  return [
    viewPassages("strongest passages", strongest),
    viewPassages("a sample of weaker ones", weaker),
    table(rates, [
      { title: "label", cell: ({ label }) => label },
      { title: "traces", cell: ({ traces }) => traces, style: "number" },
      { title: "fires in", cell: ({ ofTraces }) => percentCell(ofTraces), style: "number" },
      { title: "of tokens", cell: ({ ofTokens }) => formatPercent(ofTokens, 2), style: "number" },
      {
        title: "mean peak",
        cell: ({ meanPeak }) => (meanPeak === null ? null : formatActivation(meanPeak)),
        style: "number",
      },
    ]),
    table(histogram, [
      { title: "peak up to", cell: ({ to }) => formatActivation(to) },
      { title: "traces", cell: count, style: "number" },
      { title: "", cell: (bin) => "▇".repeat(Math.ceil((LONGEST_BAR * count(bin)) / fullest)) },
    ]),
  ];
}

function viewPassages(title: string, passages: readonly Passage[]): Section {
  const quote = ({ activation, tokens }: Passage) =>
    tokens.map((token) => (token.activation === activation ? `«${token.text}»` : token.text)).join("");
  return table(passages, [
    { title: "peak", cell: ({ activation }) => formatActivation(activation) },
    { title: "id", cell: ({ id }) => id },
    { title: "label", cell: ({ label }) => label },
    { title, cell: quote, style: "prose" },
  ]);
}

function viewEffects(effects: LogitEffects): Section[] {
  const note = paragraph(effects.note, "faint");
  if (!("promoted" in effects)) return [note];
  const columns = Object.entries({ promotes: effects.promoted, suppresses: effects.suppressed }).flatMap(
    ([title, tokens]) => [
      { title, cell: (at: number) => `"${tokens[at].token}"` },
      { title: "", cell: (at: number) => formatScore(tokens[at].logit) },
    ],
  );
  return [table([...effects.promoted.keys()], columns), note];
}
