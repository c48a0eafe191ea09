/** A trace beside its chart. Pointing at a token in one marks it in the other. */
import type { SharedReading } from "../../../src/protocol/shared-reading";
import { Chart } from "../../chart/chart";
import { renderNotes } from "../../chart/notes";
import { renderReadout } from "../../chart/readout";
import { element } from "../../element";
import { Hover } from "./hover";
import { TintedTrace } from "./tinted-trace";

/** A page may hold hundreds of folded traces, so each is drawn when it first comes into view. */
export function renderReading(reading: SharedReading): HTMLElement {
  const host = element("div", { class: "reading" });
  new IntersectionObserver((entries, observer) => {
    if (!entries.some(({ isIntersecting }) => isIntersecting)) return;
    observer.disconnect();
    host.append(...renderParts(reading));
  }).observe(host);
  return host;
}

function renderParts(reading: SharedReading): HTMLElement[] {
  const { tokens, summary } = reading;
  const data = { title: summary.curve?.auroc ?? "", tokens, summary };
  const trace = new TintedTrace(reading);
  const hover = new Hover(reading.hovers, trace.pieces);
  const plot = element("div", { class: "plot" });
  const readout = element("div", { class: "readout", "aria-live": "polite" }, ...renderReadout(data, undefined));
  const point = (position: number | undefined) => {
    trace.mark(position);
    readout.replaceChildren(...renderReadout(data, position));
  };
  const chart = new Chart(plot, {
    onPoint: point,
    onSelect(position) {
      point(position);
      trace.findPiece(position)?.scrollIntoView({ block: "nearest" });
      void hover.show(trace.findPiece(position));
    },
  });
  chart.show(data);
  plot.addEventListener("focusout", () => void hover.show(undefined));

  const follow = (piece: EventTarget | null) => {
    const position = trace.findPosition(piece);
    point(position);
    chart.setCursor(position);
    void hover.show(position === undefined ? undefined : (piece as HTMLElement));
  };
  trace.element.addEventListener("pointerover", ({ target }) => follow(target));
  trace.element.addEventListener("pointerleave", ({ pointerType }) => pointerType === "mouse" && follow(null));

  const notes = element("div", { class: "notes faint" }, ...renderNotes(summary));
  const hasChart = tokens.length > 0 && (summary.curve ?? summary.features.at(0));
  const side = element("aside", {}, ...(hasChart ? [plot, readout] : []), notes);
  return [trace.element, side, hover.element];
}
