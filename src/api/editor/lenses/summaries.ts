/** Lenses and probes, as the extension shows them. */
import type { Setup } from "../../../analysis/setup";
import type { TraceAnalysis } from "../../../analysis/trace-analysis";
import { describeAuroc, describeEvidence, shortModelName } from "../../../analysis/wording";
import type { Probe } from "../../../probes/probe";
import { describeSending } from "../../../protocol/endpoint";
import type { LensSummary } from "../../../protocol/lsp";
import type { ProbeSummary } from "../../../protocol/reading";

export function summariseLens({ name, lens, probes, served }: Setup): LensSummary {
  return {
    name,
    fingerprint: lens.fingerprint,
    model: lens.model.name,
    shortModel: shortModelName(lens),
    hook: lens.hook.name,
    features: lens.sae?.network.features ?? 0,
    probes: probes.map(summariseProbe),
    probeFiles: probes.map(({ path }) => path),
    server: served && {
      host: new URL(served.access.url).host,
      description: `vLLM, in ${served.precision}. ${describeSending("the traces' tokens", served.access.url)}`,
    },
  };
}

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
