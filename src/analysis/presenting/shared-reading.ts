/** A trace for a page that has no server behind it: all that the editor would ask for is worked out beforehand. */
import { promisify } from "node:util";
import { gzip } from "node:zlib";
import type { View } from "../../protocol/reading";
import type { Passage, SharedReading } from "../../protocol/shared-reading";
import { showControls } from "../../protocol/wording";
import { groupBy } from "../../stats/summary";
import { locateSpan, type Section } from "../../traces/editor-map";
import type { Turn } from "../../traces/trace";
import type { ColourScales } from "../colour-scales";
import type { TraceAnalysis } from "../trace-analysis";
import { describeTokens } from "./hover";
import { listSections } from "./page-sections";
import { Presenter } from "./presenter";

/** @param views The first is charted, and each can tint the text. */
export async function buildSharedReading(
  turns: readonly Turn[],
  analysis: TraceAnalysis,
  scales: ColourScales,
  views: readonly View[],
): Promise<SharedReading> {
  const presenters = views.map((view) => new Presenter(analysis, [], scales, view));
  const parts = presenters.map((presenter) => presenter.partFrom(0));
  const options = { curve: presenters[0].curve, hasLinks: false, onShown: () => undefined };
  const passages = cutPassages(turns, analysis);
  const hovers: string[] = [];
  for (const { positions } of passages.flatMap(({ pieces }) => pieces))
    hovers.push(await describeTokens(analysis, positions, options));
  return {
    kind: "reading",
    passages,
    tokens: parts[0].tokens,
    summary: parts[0].summary,
    tints: parts.flatMap(({ summary: { legend }, tokens }) =>
      legend ? { legend, levels: tokens.map(({ level }) => level ?? null) } : [],
    ),
    hovers: (await promisify(gzip)(JSON.stringify(hovers))).toString("base64"),
  };
}

/** The row's other fields are left out: the model does not read them, and they may not be meant for others. */
function cutPassages(turns: readonly Turn[], { input }: TraceAnalysis): Passage[] {
  const placed = input.tokens.flatMap(({ place }, position) => (place ? { ...place, position } : []));
  const byTurn = groupBy(placed, ({ turn }) => turn);
  let turn = 0;
  return listSections(turns).map((section) => {
    const tokens = (section.isAside ? undefined : byTurn.get(turn++)) ?? [];
    const located = tokens.map(({ position, span }) => ({ position, bounds: locateSpan(section, span) }));
    return { heading: section.heading ?? section.role, isAside: section.isAside, pieces: cutPieces(section, located) };
  });
}

/** Cuts wherever a token starts or ends. */
function cutPieces(
  { text }: Section,
  tokens: readonly { position: number; bounds: readonly [number, number] }[],
): Passage["pieces"] {
  const cuts = [...new Set([0, text.length, ...tokens.flatMap(({ bounds }) => bounds)])].sort((a, b) => a - b);
  const places = new Map(cuts.map((cut, at) => [cut, at]));
  const pieces = cuts.slice(1).map((end, at) => {
    const lines = text
      .slice(cuts[at], end)
      .replace(/\r/g, (_, offset: number) => (text[cuts[at] + offset + 1] === "\n" ? "" : "\n"));
    return { text: showControls(lines), positions: new Array<number>() };
  });
  for (const { position, bounds } of tokens)
    for (const piece of pieces.slice(...bounds.map((bound) => places.get(bound)))) piece.positions.push(position);
  return pieces;
}
