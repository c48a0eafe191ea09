/** What the commands about features have in common. */
import type { Command } from "commander";
import type { Analyser } from "../../../analysis/analyser";
import { describeByTokens, indexFeatures } from "../../../analysis/features/index-features";
import { summariseFeature } from "../../../analysis/features/summary";
import type { IndexedSet } from "../../../analysis/features/usage";
import type { Lens } from "../../../lenses/lens";
import { withSource } from "../../../protocol/wording";
import { type LensOptions, withLensOptions } from "../../lens-options";
import { problem, showProgress } from "../../terminal";
import { type TraceOptions, wholeNumber, withTraceOptions } from "../../trace-options";
import { openSets } from "../probe/options";

export interface FeatureOptions extends TraceOptions, LensOptions {
  readonly top: number;
}

export const featureIndex = (typed: string) => wholeNumber(typed.replace(/^#/, ""));

export function withFeatureOptions(command: Command, listed: string, byDefault: number): Command {
  const count = (value: string) => wholeNumber(value) || Infinity;
  command.option("--top <k>", `${listed} to list; 0 for all`, count, byDefault);
  return withLensOptions(withTraceOptions(command));
}

/** For JSON, in which a description is whole. */
export function described<Feature extends { readonly index: number }>({ descriptions }: Lens, feature: Feature) {
  const { text = null, source = null } = descriptions.of(feature.index) ?? {};
  return { ...feature, description: text, source };
}

/** For a table's last column. */
export function descriptionCell(lens: Lens, index: number): string {
  return withSource(summariseFeature(lens, index));
}

/** From then on, the file's tokens also describe the features. */
export async function indexFile(analyser: Analyser, file: string, options: TraceOptions): Promise<IndexedSet> {
  const [{ name, traces }] = await openSets([file], options);
  const index = await indexFeatures(analyser, traces, { onProgress: showProgress });
  for (const [number, message] of index.failures) problem(`Trace ${traces[number].id}: ${message}`);
  describeByTokens(analyser.lens, index, name);
  return { name, index, traceAt: (number) => traces[number], headingAt: (number) => traces[number] };
}
