/** What the operations about features have in common. */
import * as z from "zod";
import type { Analyser } from "../../analysis/analyser";
import { describeByTokens, indexFeatures } from "../../analysis/features/index-features";
import type { IndexedSet } from "../../analysis/features/usage";
import { showBriefly } from "../../analysis/wording";
import type { Lens } from "../../lenses/lens";
import type { TraceSet } from "../../probes/dataset";
import { withSource } from "../../protocol/wording";
import { field } from "../../session/field";
import type { Task } from "../../session/task";
import type { TableColumn } from "./sections";

export function topField(listed: string, byDefault: number) {
  return field(z.int().min(0).default(byDefault), `${listed} to list; 0 for all`, { usage: "--top <k>" });
}

export interface Described {
  readonly index: number;
  readonly description: string | null;
  readonly source: string | null;
  /** The description's, where it has them. */
  readonly score?: number;
  readonly category?: string;
}

export function addDescription<Feature extends { readonly index: number }>(
  { descriptions }: Lens,
  feature: Feature,
): Feature & Described {
  const { text = null, source = null, score, category } = descriptions.of(feature.index) ?? {};
  return { ...feature, description: text, source, score, category };
}

export function formatDescription({ description, source, ...feature }: Described): string {
  return withSource({ ...feature, description: showBriefly(description ?? ""), source: source ?? "" });
}

/** A table of features has their indices first and their descriptions last. */
export function withFeatureColumns<Row extends Described>(...columns: TableColumn<Row>[]): TableColumn<Row>[] {
  return [
    { title: "feature", cell: ({ index }) => `#${index}` },
    ...columns,
    { title: "description", cell: formatDescription },
  ];
}

/** From then on, the set's tokens also describe the features. */
export async function indexSet(analyser: Analyser, { name, traces }: TraceSet, task: Task): Promise<IndexedSet> {
  const index = await indexFeatures(analyser, traces, task);
  for (const [number, message] of index.failures) task.onProblem(`Trace ${traces[number].id}: ${message}`);
  describeByTokens(analyser.lens, index, name);
  return { name, index, traceAt: (number) => traces[number], headingAt: (number) => traces[number] };
}
