import type { Probe } from "../../probes/probe";
import type { ProbeSummary } from "../../protocol/reading";
import type { TraceAnalysis } from "../trace-analysis";
import { describeAuroc, describeEvidence } from "../wording";

export function summariseProbe(probe: Probe): ProbeSummary {
  return {
    name: probe.name,
    description: probe.description,
    auroc: describeAuroc(probe),
    evidence: describeEvidence(probe),
  };
}

/** A probe's held-out result says nothing of a trace that it was trained on. An untested one says so first of all. */
export function describeStanding(probe: Probe, analysis: TraceAnalysis): string {
  return describeDoubt(probe, analysis) ?? describeAuroc(probe);
}

/** Undefined where the probe has a held-out result that holds for this trace. */
export function describeDoubt(probe: Probe, { notices }: TraceAnalysis): string | undefined {
  const isSeen = notices.some((notice) => notice.kind === "trained on" && notice.probe === probe.name);
  if (isSeen && !probe.untested) return "trained on this trace";
  return probe.untested || probe.isTransfer || !probe.report ? describeAuroc(probe) : undefined;
}

/** What a token's contribution is, under a probe's pooling. */
export function describeMeasure({ pooling }: Probe): string {
  return pooling === "max" ? "curve step" : "token score";
}
