import type { Section } from "../../protocol/sections";
import { formatActivation } from "../../protocol/wording";
import { withFeatureColumns } from "../shared/features";
import { paragraph, table } from "../shared/sections";
import type { TopFeaturesRow } from "./spec";

const COLUMNS = withFeatureColumns<TopFeaturesRow["features"][number]>(
  { title: "peak", cell: ({ activation }) => formatActivation(activation), style: "number" },
  { title: "on", cell: ({ token }) => `"${token}"` },
  { title: "tokens", cell: ({ count }) => count, style: "number" },
);

export function viewRow({ id, features }: TopFeaturesRow): Section[] {
  return [paragraph(`Trace ${id}`, "verdict"), table(features, COLUMNS)];
}
