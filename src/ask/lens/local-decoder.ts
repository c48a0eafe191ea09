import { Engine, type EngineOptions } from "../../engine/engine";
import { repliesThatFit } from "../../engine/memory";
import { type InTurn, takeTurns } from "../../engine/take-turns";
import type { Lens } from "../../lenses/lens";
import type { Network } from "../../models/network";
import { loadAllWeights } from "../../models/whole-model";
import { evenChunk } from "../../readings/chunks";
import { choosePace } from "../../sources/local";
import { Random } from "../../stats/random";
import { sha256 } from "../../store/hash";
import type { Repository } from "../../store/repository";
import { addToken, type Decoder, type Writing } from "./decoder";

/** A pass over the weights costs little more for several replies than for one. */
const MOST_AT_ONCE = 16;

/** The whole model in the local engine, which it shares with any open lens of that model. */
export class LocalDecoder implements Decoder {
  readonly context: number;
  /** A prompt's prefix is kept only until the next, so questions must not overtake each other. */
  readonly concurrency = 1;
  readonly inTurn: InTurn;

  private constructor(
    private readonly engine: Engine,
    private readonly network: Network,
    readonly fingerprint: string,
  ) {
    this.context = network.context;
    this.inTurn = takeTurns(engine);
  }

  /** Downloads what is missing. The engine starts with the first question. */
  static async open(lens: Lens, repository: Repository, options: EngineOptions): Promise<LocalDecoder> {
    const weights = await loadAllWeights(repository);
    const fingerprint = sha256(JSON.stringify(["whole", lens.fingerprint, weights.fingerprint]));
    const engine = Engine.forLens({ ...lens, weights, fingerprint, otherHooks: [], sae: undefined }, options);
    return new LocalDecoder(engine, weights.network, weights.fingerprint);
  }

  /** Reads only what the engine does not hold. */
  async readLogprobs(
    tokens: readonly number[],
    candidates: readonly (readonly number[])[],
    signal?: AbortSignal,
  ): Promise<(readonly number[])[]> {
    const ids = Int32Array.from(tokens);
    const budget = choosePace(await this.engine.start()).chunkTokens("usual");
    const logprobs: (readonly number[])[] = [];
    for (let reached = 0; reached < ids.length;) {
      signal?.throwIfAborted();
      const rest = candidates.slice(logprobs.length);
      const chunk = await this.engine.advance({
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

  /** The prompt is read once for all. */
  async write(writing: Writing): Promise<void> {
    const { prompt, branches, temperature, topP, maxTokens, signal, onToken } = writing;
    const [prefix, last] = [prompt.slice(0, -1), prompt[prompt.length - 1]];
    if (prefix.length > 0) await this.readLogprobs(prefix, [], signal);
    const atOnce = Math.min(MOST_AT_ONCE, repliesThatFit(this.network, prompt.length + maxTokens));
    for (let first = 0; first < branches.length; first += atOnce) {
      let open = branches
        .slice(first, first + atOnce)
        .map((branch) => ({ ...branch, previous: 0, id: last, luck: new Random(branch.seed) }));
      for (let length = 1; open.length > 0 && length <= maxTokens; length++) {
        signal?.throwIfAborted();
        const drawn = await this.engine.step({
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
        open = open.map((reply, row) => ({ ...reply, previous: row, id: drawn[row].id }));
        await Promise.all(open.map(({ draft, id }) => addToken(draft, id, writing, this.context)));
        open = open.filter(({ draft }) => !draft.end);
        onToken();
      }
    }
  }

  dispose(): void {
    this.engine.dispose();
  }
}
