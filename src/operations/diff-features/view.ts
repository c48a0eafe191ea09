import type { Section } from "../../protocol/sections";
import { formatActivation } from "../../protocol/wording";
import { withFeatureColumns } from "../shared/features";
import { paragraph, table } from "../shared/sections";
import type { DiffFeaturesRow } from "./spec";

export function viewRow({ id, other, features }: DiffFeaturesRow): Section[] {
  const columns = withFeatureColumns<(typeof features)[number]>(
    { title: "peak", cell: ({ activation }) => formatActivation(activation), style: "number" },
    { title: `in ${other}`, cell: ({ otherActivation }) => formatActivation(otherActivation), style: "number" },
    { title: "on", cell: ({ token }) => `"${token}"` },
  );
  return [paragraph(`Stronger in trace ${id}`, "verdict"), table(features, columns)];
}
