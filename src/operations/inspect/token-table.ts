/** A row for each token, for pandas. docs/command-line.md lists the columns. */
import type { Analyser } from "../../analysis/analyser";
import type { View } from "../../protocol/reading";
import type { DataColumn } from "../../store/table-writer";
import { countCodePoints } from "../../store/units";
import type { Trace } from "../../traces/trace";
import { listSourceColumns } from "../shared/table-file";
import type { Inspection } from "./spec";

export function listTokenRows({ turns }: Trace, inspection: Inspection) {
  const toCodePoints = countCodePoints(inspection.text);
  return inspection.tokens.map((token, position) => ({
    ...{ inspection, token, position },
    role: token.turn === null ? null : turns[token.turn].role,
    start: toCodePoints(token.start),
    end: toCodePoints(token.end),
  }));
}

export type TokenRow = ReturnType<typeof listTokenRows>[number];

export function listTokenColumns({ probes, lens, source }: Analyser, { tint, versus }: View): DataColumn<TokenRow>[] {
  const features: DataColumn<TokenRow>[] = [
    { name: "features", type: "integer", isList: true, cell: ({ token }) => token.features.map(([index]) => index) },
    {
      name: "activations",
      type: "number",
      isList: true,
      cell: ({ token }) => token.features.map(([, value]) => value),
    },
    {
      ...{ name: "descriptions", type: "text", isList: true },
      cell: ({ token, inspection }) => token.features.map(([index]) => inspection.descriptions[index]?.text),
    },
  ];
  const predictions: DataColumn<TokenRow>[] = [
    { name: "surprisal", type: "number", cell: ({ token }) => token.surprisal },
    {
      name: "predicted",
      type: "text",
      isList: true,
      cell: ({ token }) => token.predicted?.map(({ text }) => text) ?? [],
    },
    {
      ...{ name: "probabilities", type: "number", isList: true },
      cell: ({ token }) => token.predicted?.map(({ probability }) => probability) ?? [],
    },
  ];
  const differences: DataColumn<TokenRow>[] = [
    { name: "kl", type: "number", cell: ({ token }) => token.kl },
    { name: "distance", type: "number", cell: ({ token }) => token.distance },
  ];
  return [
    { name: "id", type: "text", cell: ({ inspection }) => inspection.id },
    { name: "position", type: "integer", cell: ({ position }) => position },
    { name: "token_id", type: "integer", cell: ({ token }) => token.id },
    { name: "token", type: "text", cell: ({ token }) => token.text },
    { name: "start", type: "integer", cell: ({ start }) => start },
    { name: "end", type: "integer", cell: ({ end }) => end },
    { name: "turn", type: "integer", cell: ({ token }) => token.turn },
    { name: "role", type: "text", cell: ({ role }) => role },
    { name: "scored", type: "boolean", cell: ({ token }) => token.scored },
    ...probes.map(({ name }): DataColumn<TokenRow> => ({
      name: `scores.${name}`,
      type: "number",
      cell: ({ token }) => token.scores[name],
    })),
    ...(lens.sae ? features : []),
    ...(tint ? predictions : []),
    ...(versus ? differences : []),
    ...listSourceColumns(source),
    // On every row, it would make a frame grow with the square of a trace's length.
    { name: "text", type: "text", cell: ({ inspection, position }) => (position === 0 ? inspection.text : null) },
  ];
}
