/** What describing and selecting features have in common. */
import * as z from "zod";
import type { FailedFeature } from "../../analysis/descriptions/describe";
import type { Asker } from "../../analysis/descriptions/questions";
import { runJob } from "../../analysis/jobs/run-job";
import { ENDPOINT_DEFAULTS } from "../../protocol/endpoint";
import type { Cell } from "../../protocol/sections";
import { formatCount, formatQuantity } from "../../protocol/wording";
import { resolveEndpoint } from "../../session/endpoint";
import { field } from "../../session/field";
import type { EndpointInput, LensInput } from "../../session/inputs";
import type { OpenSet, Session } from "../../session/session";
import type { Task } from "../../session/task";
import { groupBy } from "../../stats/summary";

/** Enough for a phrase. A small model would otherwise write on for minutes. */
const LENS_TOKENS = 40;
const MOST_NAMED = 50;

export const dryRunInput = {
  dryRun: field(z.boolean().optional(), "only say how many requests it would make"),
};

export interface AskingReport {
  /** The name of the one that is asked. */
  readonly model: string;
  readonly sets: readonly string[];
  /** How many were planned. A request that fails is repeated, and a feature that fails needs no more. */
  readonly requests: number;
  readonly isDryRun: boolean;
  readonly failed: readonly FailedFeature[];
  readonly notes: readonly string[];
}

export function withAsker<Result>(
  session: Session,
  input: EndpointInput & LensInput & { readonly dryRun?: boolean },
  task: Task,
  work: (asker: Asker) => Promise<Result>,
): Promise<Result> {
  const told = input.dryRun ? { ...task, onInfo: () => undefined } : task;
  const endpoint = resolveEndpoint(input, told, "short passages of the traces, and features' descriptions");
  const maxTokens = endpoint ? (endpoint.answerTokens ?? ENDPOINT_DEFAULTS.answerTokens) : LENS_TOKENS;
  const source = endpoint ? { endpoint } : { lens: session.resolveLens(input) };
  return session.withRespondent(source, task, (model) => work({ model, maxTokens }));
}

/** The traces to take passages from. A locked set may be looked at whole, and in any other its copies are left out. */
export async function withoutLockedCopies({ name, path, traces }: OpenSet, { workspaceFolder }: Session, task: Task) {
  const folders = [workspaceFolder ?? [], path].flat();
  const locks = await runJob("locksOn", { texts: traces.map(({ turns }) => turns), folders }, task);
  const open = traces.filter((_, at) => !locks[at]);
  return open.length > 0 ? { name, traces: open } : { name, traces, lockedSet: locks.at(0) };
}

export function describeRequests({ requests, model }: Pick<AskingReport, "requests" | "model">): string {
  return `${formatQuantity(requests, "request")} to ${model}`;
}

export function listIndices(indices: readonly number[]): string {
  const more = indices.length > MOST_NAMED ? ` and ${formatCount(indices.length - MOST_NAMED)} more` : "";
  return (
    indices
      .slice(0, MOST_NAMED)
      .map((index) => `#${index}`)
      .join(", ") + more
  );
}

/** A line for each reason, with the features that it cost. */
export function describeFailures(failed: readonly FailedFeature[]): string[] {
  return [...groupBy(failed, ({ reason }) => reason)].map(
    ([reason, some]) =>
      `${listIndices(some.map(({ index }) => index))} failed, and will be asked again next time. ${reason}`,
  );
}

export function linkFeature({ index }: { readonly index: number }): Cell {
  return { text: `#${index}`, action: { kind: "step", name: "open feature", argument: index } };
}
