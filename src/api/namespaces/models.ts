/** Facts about a lens's model that do not need it to run. `session.resolveLens` gives a lens's options. */
import type { AnalyserOptions } from "../../analysis/analyser";
import { loadSetupForLayers, resolveLayers } from "../../analysis/probes/layers";
import { loadSetup } from "../../analysis/setup";
import { shortModelName } from "../../analysis/wording";
import { buildLensKeys } from "../../probes/probe";
import { tokenize } from "../../readings/tokens";
import type { LensInput } from "../../session/inputs";
import type { Task } from "../../session/task";
import { parseHubName, withRevision } from "../../store/hub/name";
import { findPin } from "../../store/hub/pins";
import type { Role, Turn } from "../../traces/trace";

/** Adds a placeholder hook to lens options that name only a model. That is enough for a model that is only prompted. */
export { withAnyHook } from "../../analysis/ask/open-respondent";

export interface FedToken {
  readonly id: number;
  /** The role of the token's turn. Undefined for the chat template's own text. */
  readonly role?: Role;
  readonly isSpecial: boolean;
}

export interface LensDescription {
  /** A display name: the model and its adapters. */
  readonly title: string;
  readonly parts: Pick<LensInput, "model" | "adapters" | "hook" | "sae">;
  /** The context length, in tokens. */
  readonly context: number;
  /** Tokenizes turns as the lens would for its model, chat template included. */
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

/** The layers that a sweep would read, in ascending order. Throws for any that the model lacks. */
export async function listLayers(
  options: AnalyserOptions,
  asked: readonly number[] | undefined,
  task: Task,
): Promise<number[]> {
  const { lens } = await loadSetupForLayers(options, task);
  return resolveLayers(lens, asked).map(({ layer }) => layer);
}

/**
 * Splits a model's name into the id and revision that transformers takes. By default, the revision is the pinned
 * commit, if any.
 */
export function splitRevision(model: string): { id: string; revision?: string } {
  return { id: withRevision(model, undefined), revision: parseHubName(model)?.revision ?? findPin(model)?.commit };
}

/**
 * The reverse of {@link splitRevision}. The pinned commit, or else main, is left out of the name, as it is in probe
 * files.
 */
export function joinRevision(id: string, revision?: string | null): string {
  return !revision || revision === (findPin(id)?.commit ?? "main") ? id : withRevision(id, revision);
}
