import type { FromChart, Overlay, ToChart } from "../../src/protocol/chart";
import type { ShownToken } from "../../src/protocol/reading";
import { withSource } from "../../src/protocol/wording";
import { button, dropdown } from "../controls";
import { element } from "../element";
import { Chart } from "./chart";
import type { ChartData } from "./frame";
import { renderNotes } from "./notes";
import { renderReadout } from "./readout";
import { renderSpanEffect } from "./span-effect";
import { onThemeChange } from "./theme";

const vscode = acquireVsCodeApi();
const send = (message: FromChart) => vscode.postMessage(message);

const probePicker = element("span");
const spanEffect = element("div", { class: "effect", role: "status" });
const plot = element("div", { class: "plot" });
const readout = element("div", { class: "readout", "aria-live": "polite" });
const featureList = element("ul", { class: "features" });
const notes = element("div", { class: "notes faint" });
const blank = element("p", { class: "blank faint", role: "status" });

let data: ChartData | undefined;
let dataKey: string | undefined;
let tokens: ShownToken[] = [];
let overlay: Overlay = {};
let probes: readonly string[] = [];
let cursor: number | undefined;
let pointed: number | undefined;

const chart = new Chart(plot, {
  onPoint(position) {
    pointed = position;
    send({ kind: "point", position });
    drawReadout();
  },
  onSelect(position) {
    cursor = position;
    send({ kind: "select", position });
    drawReadout();
  },
});

const toolbar = element(
  "div",
  { class: "toolbar" },
  probePicker,
  button("+ Feature", () => send({ kind: "add feature" }), "Add Feature"),
  button("+ Lens", () => send({ kind: "add lens" }), "Add Lens"),
  button("Reset", () => chart.resetZoom(), "Reset Zoom"),
  button("SVG", () => send({ kind: "export SVG", svg: chart.toSvg() }), "Export as SVG"),
  button("CSV", () => send({ kind: "export CSV" }), "Export as CSV"),
);
const page = element("main", { hidden: "" }, toolbar, spanEffect, plot, readout, featureList, notes);

/** Rebuilds a part of the page only when what it shows has changed, so that a control in use keeps the focus. */
function fill(parent: HTMLElement, shows: unknown, build: () => Element[]): void {
  const key = JSON.stringify(shows);
  if (parent.dataset.shows !== key) parent.replaceChildren(...build());
  parent.dataset.shows = key;
}

function drawReadout(): void {
  if (data) readout.replaceChildren(...renderReadout(data, pointed ?? cursor));
}

function drawSurroundings(): void {
  if (!data) return;
  const { summary } = data;
  const { curve, features, notices, readerNote } = summary;
  fill(probePicker, [probes, curve?.name], () =>
    curve ? [dropdown("Probe", probes, curve.name, (name) => send({ kind: "choose probe", name }))] : [],
  );
  const { effect, second } = overlay;
  fill(spanEffect, effect ?? null, () => (effect ? renderSpanEffect(effect) : []));
  fill(featureList, [features, second?.title, second?.verdict], () => [
    ...(second ? [removable(`${second.title}: ${second.verdict}`, "the second lens", { kind: "remove lens" })] : []),
    ...features.map((feature) => {
      const { index } = feature;
      return removable(`#${index} ${withSource(feature)}`, `feature ${index}`, { kind: "remove feature", index });
    }),
  ]);
  fill(notes, [notices, readerNote, curve?.name, curve?.auroc, curve?.evidence, second?.evidence], () =>
    renderNotes(summary, { second, isLive: true }),
  );
}

function removable(text: string, name: string, message: FromChart): HTMLElement {
  const remove = button("×", () => send(message), `Remove ${name}`);
  return element("li", {}, remove, element("span", {}, text));
}

function show(reading: ChartData): void {
  data = { ...reading, effect: overlay.effect, second: overlay.second };
  chart.show(data);
  drawSurroundings();
  drawReadout();
}

function showBlank(message: string | undefined): void {
  blank.textContent = message ?? "";
  blank.hidden = message === undefined;
  page.hidden = !blank.hidden;
}

function receive(message: ToChart): void {
  switch (message.kind) {
    case "blank":
      return showBlank(message.message);
    case "probes":
      probes = message.names;
      return drawSurroundings();
    case "overlay":
      overlay = message.overlay;
      return data && show(data);
    case "cursor":
      chart.setCursor((cursor = message.position));
      return drawReadout();
    case "reading": {
      const { from, summary } = message.part;
      // A part that leaves a gap was sent before this page had loaded. The whole reading is on its way.
      if (from > 0 && (message.key !== dataKey || from > tokens.length)) return;
      if (message.key !== dataKey) chart.resetZoom();
      dataKey = message.key;
      tokens = tokens.slice(0, from).concat(message.part.tokens);
      showBlank(summary.totalTokens === 0 ? summary.notices.join(" ") : undefined);
      return show({ title: message.title, tokens, summary });
    }
  }
}

document.body.append(page, blank);
window.addEventListener("message", (event: MessageEvent<ToChart>) => receive(event.data));
onThemeChange(() => chart.redraw());
send({ kind: "ready" });
