import { summariseProbe } from "../../../analysis/presenting/probe-summary";
import type { Setup } from "../../../analysis/setup";
import { shortModelName } from "../../../analysis/wording";
import { describeSending } from "../../../protocol/endpoint";
import type { LensSummary } from "../../../protocol/lsp";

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
      host: new URL(served.url).host,
      description: `vLLM, in ${served.precision}. ${describeSending("the traces' tokens", served.url)}`,
    },
  };
}
