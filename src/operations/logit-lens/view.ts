import type { LogitLensToken } from "../../analysis/predictions/logit-lens";
import type { LikelyToken } from "../../analysis/predictions/predictions";
import type { LogitLensGrid } from "../../protocol/plots";
import type { ResultPage, Section } from "../../protocol/sections";
import { formatFigure, formatPercent, NONE, showOnOneLine } from "../../protocol/wording";
import { range } from "../../stats/summary";
import { paragraph, table } from "../shared/sections";
import type { LogitLens } from "./spec";

const TERMINAL_COLUMNS = 5;

const quote = ({ text }: { text: string }) => `"${showOnOneLine(text)}"`;
const describeLikely = (token: LikelyToken, decimals?: number) =>
  `${quote(token)} ${formatPercent(token.probability, decimals)}`;

export function view({ id, model, tokens, precision }: LogitLens): ResultPage {
  // The model's own answer comes first.
  const layers = range(tokens[0].layers.length).reverse();
  const parts = range(Math.ceil(tokens.length / TERMINAL_COLUMNS)).map((part) =>
    tokens.slice(part * TERMINAL_COLUMNS, (part + 1) * TERMINAL_COLUMNS),
  );
  const reader = `${model}${precision === "fast" ? ", at fast precision," : ""}`;
  return {
    title: "Logit Lens",
    sections: [
      paragraph(`What ${reader} expects after each token of trace ${id}, if it stopped after each layer.`, "faint"),
      { kind: "charts", plots: [buildGrid(tokens, layers)] },
      ...parts.map((part): Section => ({ ...buildTerminalTable(part, layers), only: "terminal" })),
      { ...buildCsvTable(tokens), only: "csv" },
    ],
  };
}

function buildGrid(tokens: readonly LogitLensToken[], layers: readonly number[]) {
  const buildCell = ({ next, layers: all }: LogitLensToken, layer: number): LogitLensGrid["cells"][number][number] => {
    const { predicted, surprisal } = all[layer];
    const [{ id, text, probability }] = predicted;
    const actual = next ? [`Next in the trace: ${quote(next)}, surprisal ${formatFigure(surprisal, 2)} nats`] : [];
    const detail = [...predicted.map((token) => describeLikely(token)), ...actual].join("\n");
    return { text, probability, isNext: id === next?.id, detail };
  };
  return {
    kind: "logit lens" as const,
    columns: tokens.map(({ position, text, next }) => ({ position, text, next: next?.text })),
    layers,
    cells: layers.map((layer) => tokens.map((token) => buildCell(token, layer))),
  };
}

function buildTerminalTable(tokens: readonly LogitLensToken[], layers: readonly number[]): Section {
  return table<number | "next">(
    ["next", ...layers],
    [
      { title: "layer", cell: (layer) => layer, style: "number" },
      ...tokens.map((token) => ({
        title: `${token.position} ${quote(token)}`,
        cell: (layer: number | "next") =>
          layer !== "next"
            ? describeLikely(token.layers[layer].predicted[0], 0)
            : token.next
              ? quote(token.next)
              : NONE,
      })),
    ],
  );
}

function buildCsvTable(tokens: readonly LogitLensToken[]): Section {
  const rows = tokens.flatMap((token) =>
    token.layers.flatMap(({ predicted }, layer) => predicted.map((likely, at) => ({ token, layer, at, likely }))),
  );
  return table(
    rows,
    [
      { title: "position", cell: ({ token }) => token.position },
      { title: "token", cell: ({ token }) => token.text },
      { title: "layer", cell: ({ layer }) => layer },
      { title: "rank", cell: ({ at }) => at + 1 },
      { title: "predicted", cell: ({ likely }) => likely.text },
      { title: "probability", cell: ({ likely }) => likely.probability },
    ],
    "logit lens",
  );
}
