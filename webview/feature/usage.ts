import { max } from "d3";
import type { FeatureUsage, FiringRate, FromFeaturePage, Passage, PeakBin } from "../../src/protocol/features";
import { formatQuantity, formatActivation, formatCount, formatPercent, NONE } from "../../src/protocol/wording";
import { button } from "../controls";
import { element } from "../element";
import { faint, link, section, table } from "../parts";
import { figure, path, plot } from "../plot";

export type Send = (message: FromFeaturePage) => void;

const SERIES = [
  ["positive", "solid for"],
  ["negative", "hollow against"],
  ["unlabelled", "hollow plain"],
] as const;

export function renderUsage(usage: FeatureUsage, isReading: boolean, send: Send): HTMLElement[] {
  const { set, traces, unread, strongest, weaker, rates, histogram, notes } = usage;
  const gap = `${formatCount(unread)} of the ${formatQuantity(traces, "trace")} in ${set} are not read yet, and so are left out.`;
  const next = isReading ? "Reading them…" : button("Read Them", () => send({ kind: "read the rest" }));
  const caveats = [...(unread > 0 ? [element("p", { class: "unread" }, `${gap} `, next)] : []), ...notes.map(faint)];
  if (strongest.length === 0)
    return [section("Passages", ...caveats, faint(`It fires in no trace of ${set} that was read.`))];
  const list = (passages: readonly Passage[]) =>
    element("ol", { class: "passages" }, ...passages.map((passage) => renderPassage(passage, send)));
  return [
    section(`Strongest passages in ${set}`, ...caveats, list(strongest)),
    ...(weaker.length > 0 ? [section("A sample of weaker ones", list(weaker))] : []),
    section(
      "Firing rate by label",
      renderRates(rates),
      faint("Over the scored tokens. A longer trace has more chances to fire."),
    ),
    ...(histogram.length > 0 ? [section("Peak in each trace", renderHistogram(histogram))] : []),
  ];
}

function renderPassage(passage: Passage, send: Send): HTMLElement {
  const { id, label, role, activation, tokens } = passage;
  const words = tokens.map(({ text, activation, strength }) =>
    strength > 0
      ? element("mark", { style: `--strength: ${strength}`, title: formatActivation(activation) }, text)
      : text,
  );
  const opener = link(`trace ${id}`, () => send({ kind: "open passage", passage }));
  const about = [label, role === "text" ? null : role].flatMap((part) => (part === null ? [] : ` · ${part}`));
  return element(
    "li",
    {},
    element("span", { class: "strong number" }, formatActivation(activation)),
    element("div", {}, element("bdi", {}, ...words), element("small", {}, opener, ...about)),
  );
}

function renderRates(rates: readonly FiringRate[]): HTMLElement {
  const getName = ({ label, positive }: FiringRate) => `${label ?? "no label"}${positive ? " (positive)" : ""}`;
  return table(rates, [
    { title: "Label", cell: getName },
    { title: "Traces", cell: ({ traces }) => formatCount(traces), style: "number" },
    { title: "Fires in", cell: ({ ofTraces }) => formatPercent(ofTraces), style: "number" },
    { title: "Of tokens", cell: ({ ofTokens }) => formatPercent(ofTokens, 2), style: "number" },
    {
      title: "Mean peak",
      cell: ({ meanPeak }) => (meanPeak === null ? NONE : formatActivation(meanPeak)),
      style: "number",
    },
  ]);
}

function renderHistogram(bins: readonly PeakBin[]): HTMLElement {
  const series = SERIES.filter(([side]) => bins.some((bin) => bin[side] > 0));
  const tallest = max(bins.flatMap((bin) => series.map(([side]) => bin[side]))) ?? 1;
  const { svg, x, y, bottom } = plot(
    "The feature's peak in each trace where it fires",
    { width: 520, height: 200, left: 48, right: 12 },
    { title: "peak activation", domain: [0, bins[bins.length - 1].to] },
    { title: "traces", domain: [0, 1.05 * tallest], isWhole: true },
  );
  for (const bin of bins) {
    const width = (x(bin.to) - x(bin.from) - 3) / series.length;
    series.forEach(([side, classes], at) => {
      if (bin[side] === 0) return;
      path(svg, `M${x(bin.from) + 1.5 + at * width},${bottom}V${y(bin[side])}h${width}V${bottom}Z`, classes)
        .append("title")
        .text(
          `${formatQuantity(bin[side], `${side} trace`)} from ${formatActivation(bin.from)} to ${formatActivation(bin.to)}`,
        );
    });
  }
  return figure(svg, series);
}
