/** The two things that the engine is asked for: reading given tokens, and drawing new ones. */
import type { Engine } from "../../engine/engine";
import { repliesThatFit } from "../../engine/memory";
import type { WholeModel } from "../../models/whole-model";
import { chunkBudget, evenChunk } from "../../readings/chunks";
import { Random } from "../../stats/random";
import type { Sampling } from "../respondent";
import type { Draft } from "./draft";

/** One of the replies to a prompt. */
export interface Branch {
  readonly seed: number;
  /** Added at the lens's hook, from the prompt's last token on. */
  readonly steering?: Float32Array;
}

/** A pass over the weights costs little more for several replies than for one. */
const MOST_AT_ONCE = 16;

/** Reads what the engine does not hold of some tokens. The candidates are for their last positions, a list for each. */
export async function readTokens(
  engine: Engine,
  tokens: readonly number[],
  candidates: readonly (readonly number[])[],
  signal?: AbortSignal,
): Promise<(readonly number[])[]> {
  const ids = Int32Array.from(tokens);
  const budget = chunkBudget(await engine.start(), "usual");
  const logprobs: (readonly number[])[] = [];
  for (let reached = 0; reached < ids.length;) {
    signal?.throwIfAborted();
    const rest = candidates.slice(logprobs.length);
    const chunk = await engine.advance({
      priority: "batch",
      ids,
      from: ids.length - Math.max(rest.length, 1),
      maxTokens: evenChunk(ids.length - reached, budget),
      candidates: rest.length > 0 ? rest : undefined,
    });
    logprobs.push(...(chunk.logprobs ?? []));
    reached = chunk.start + chunk.tokens;
  }
  return logprobs;
}

export interface Writing extends Sampling {
  readonly prompt: readonly number[];
  readonly branches: readonly (Branch & { readonly draft: Draft })[];
  readonly onToken: () => void;
}

/** Writes each branch's draft to its end. The prompt is read once for all. */
export async function drawTokens(engine: Engine, { network, stopIds }: WholeModel, writing: Writing): Promise<void> {
  const { prompt, branches, temperature, topP, maxTokens, signal, onToken } = writing;
  const [prefix, last] = [prompt.slice(0, -1), prompt[prompt.length - 1]];
  if (prefix.length > 0) await readTokens(engine, prefix, [], signal);
  const room = network.context - prompt.length;
  const atOnce = Math.min(MOST_AT_ONCE, repliesThatFit(network, prompt.length + maxTokens));
  for (let first = 0; first < branches.length; first += atOnce) {
    let open = branches
      .slice(first, first + atOnce)
      .map((branch) => ({ ...branch, previous: 0, id: last, luck: new Random(branch.seed) }));
    for (let length = 1; open.length > 0 && length <= maxTokens; length++) {
      signal?.throwIfAborted();
      const drawn = await engine.step({
        prefix: length === 1 ? Int32Array.from(prefix) : undefined,
        replies: open.map(({ previous, id, luck, steering }) => ({
          previous,
          id,
          steering,
          seed: luck.below(2 ** 32),
        })),
        temperature,
        topP,
      });
      const full = length === maxTokens ? "limit" : length === room ? "context" : undefined;
      open = open.map((reply, row) => ({ ...reply, previous: row, id: drawn[row].id }));
      await Promise.all(open.map(({ draft, id }) => draft.add(id, stopIds.includes(id) ? "stop" : full)));
      open = open.filter(({ draft }) => !draft.end);
      onToken();
    }
  }
}
