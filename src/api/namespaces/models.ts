/** What a lens's model is, without running it. `session.resolveLens` gives a lens's options. */
import type { AnalyserOptions } from "../../analysis/analyser";
import { lensForLayers, resolveLayers } from "../../analysis/probes/layers";
import { loadSetup } from "../../analysis/setup";
import { shortModelName } from "../../analysis/wording";
import { buildLensKeys } from "../../probes/probe";
import { tokenize } from "../../readings/tokens";
import type { LensInput } from "../../session/inputs";
import type { Task } from "../../session/task";
import { parseHubName, withRevision } from "../../store/hub/name";
import { findPin } from "../../store/hub/pins";
import type { Role, Turn } from "../../traces/trace";

/** A lens's options, with some hook where they name a model alone. That is enough for a model that is only questioned. */
export { withAnyHook } from "../../analysis/ask/open-respondent";

export interface FedToken {
  readonly id: number;
  /** Of the turn that it lies in. Undefined for the chat template's own text. */
  readonly role?: Role;
  readonly isSpecial: boolean;
}

export interface LensDescription {
  /** For people: the model and its adapters. */
  readonly title: string;
  readonly parts: Pick<LensInput, "model" | "adapters" | "hook" | "sae">;
  /** In tokens. */
  readonly context: number;
  /** As the lens would feed them to its model. */
  readonly tokenize: (turns: readonly Turn[]) => Promise<FedToken[]>;
}

/** Downloads what is missing, and starts no engine. */
export async function describeLens(options: AnalyserOptions, task: Task): Promise<LensDescription> {
  const { lens } = await loadSetup(options, task);
  const { model, adapters, hook, sae } = buildLensKeys(lens, "features");
  return {
    title: shortModelName(lens),
    parts: { model, adapters, hook, sae },
    context: lens.model.context,
    async tokenize(turns) {
      const [{ tokens }, tokenizer] = [await tokenize(turns, lens), await lens.tokenizer()];
      return tokens.map(({ id, place }) => ({ id, role: place?.role, isSpecial: tokenizer.isSpecial(id) }));
    },
  };
}

/** The layers that a sweep would read, rising. Refuses any that the model lacks. */
export async function listLayers(
  options: AnalyserOptions,
  asked: readonly number[] | undefined,
  task: Task,
): Promise<number[]> {
  return resolveLayers(await lensForLayers(options, task), asked).map(({ layer }) => layer);
}

/** A model's name as transformers takes it, with the commit that Trace Scope pins it to, if it does. */
export function splitRevision(model: string): { id: string; revision?: string } {
  return { id: withRevision(model, undefined), revision: parseHubName(model)?.revision ?? findPin(model)?.commit };
}

/** The reverse. The name alone already stands for a pinned commit, or else for main, and that is how probes name the model. */
export function joinRevision(id: string, revision?: string | null): string {
  return !revision || revision === (findPin(id)?.commit ?? "main") ? id : withRevision(id, revision);
}
