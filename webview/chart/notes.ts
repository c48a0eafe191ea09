import type { SecondCurve } from "../../src/protocol/explain";
import type { ReadingSummary } from "../../src/protocol/reading";
import { element } from "../element";

/** What was noticed in the trace, and a click away, what is known of the probe. */
export function renderNotes(
  { curve, notices, readerNote }: ReadingSummary,
  { second, isLive }: { second?: SecondCurve; isLive?: boolean } = {},
): HTMLElement[] {
  const headline = curve
    ? `${curve.name}: ${curve.auroc}`
    : `This lens has no probe.${isLive ? " Add a feature to chart it." : ""}`;
  const evidence = [curve?.evidence, second && `Second lens: ${second.evidence}`, readerNote].flatMap(
    (text) => text ?? [],
  );
  const toParagraphs = (texts: readonly string[]) => texts.map((text) => element("p", {}, text));
  return [
    ...toParagraphs(notices),
    element("details", {}, element("summary", {}, headline), ...toParagraphs(evidence)),
  ];
}
