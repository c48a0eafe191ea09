import { EndpointRespondent } from "../../ask/endpoint/endpoint-respondent";
import { LensRespondent } from "../../ask/lens/lens-respondent";
import type { Respondent } from "../../ask/respondent";
import { FIRST_INPUT } from "../../models/hook";
import type { Endpoint } from "../../protocol/endpoint";
import type { AnalyserHost, AnalyserOptions } from "../analyser";
import { loadSetup } from "../setup";

/** The endpoint where there is one, and else the lens's own model. */
export type RespondentSource =
  { readonly endpoint: Endpoint } | { readonly endpoint?: undefined; readonly lens: AnalyserOptions };

export async function withRespondent<Result>(
  source: RespondentSource,
  host: AnalyserHost,
  work: (respondent: Respondent) => Result | Promise<Result>,
): Promise<Result> {
  if (!source.endpoint) return withLensRespondent(source.lens, host, work);
  const respondent = await EndpointRespondent.open(source.endpoint, host.signal);
  try {
    return await work(respondent);
  } finally {
    await respondent.close();
  }
}

export async function withLensRespondent<Result>(
  options: AnalyserOptions,
  host: AnalyserHost,
  work: (respondent: LensRespondent) => Result | Promise<Result>,
): Promise<Result> {
  const setup = await loadSetup(withAnyHook(options), { ...host, firstTraces: [] });
  const respondent = await LensRespondent.open(setup, options.device ?? "auto", host);
  try {
    return await work(respondent);
  } finally {
    respondent.dispose();
  }
}

/**
 * A model or adapter that is only prompted needs no hook, so it gets the one that every model has. A server's lens has
 * a default.
 */
export function withAnyHook(options: AnalyserOptions): AnalyserOptions {
  const { model, adapters, lens, hook, sae, probes } = options;
  const lacksHook = (model ?? adapters?.length) && !(lens ?? hook ?? sae ?? probes?.length);
  return lacksHook && !options.vllm ? { ...options, hook: FIRST_INPUT } : options;
}
