import { setTimeout } from "node:timers/promises";
import * as z from "zod";
import type { Description } from "../../protocol/descriptions";
import { addressFromEnvironment } from "../../store/environment";
import { InputError } from "../../store/errors";
import { httpRequest } from "../../store/http";
import { Memo } from "../../store/memo";

/** Neuronpedia allows an address 25,000 requests an hour, which is one in 144 ms. */
const GAP_MS = 200;
/** Its limit is on the last hour's requests, and its refusal does not say when it will end. */
const PAUSE_MS = { overLimit: 3600_000, failure: 60_000 };
const FRESH_MS = 30 * 24 * 3600_000;
const MOST_WAITING = 100;

const answerSchema = z.object({
  explanations: z.array(z.object({ description: z.string().nullish(), explanationModelName: z.string().nullish() })),
});
/** One without a text says that there is none, so that it is not asked for again. */
const entrySchema = z.object({ askedAt: z.number(), text: z.string().optional(), writer: z.string().optional() });
const keptSchema = z.object({ pausedUntil: z.number(), entries: z.record(z.string(), entrySchema) });
const memo = new Memo("neuronpedia", keptSchema);

type Entry = z.output<typeof entrySchema>;

/** The explanations of one SAE's features. Those that are known come from the cache, and the others one at a time. */
export class Neuronpedia {
  private waiting: number[] = [];
  private work?: Promise<void>;
  private askedAt = -Infinity;
  private unreachableUntil = 0;

  private constructor(
    readonly id: string,
    readonly origin: string,
    private readonly kept: { pausedUntil: number; entries: Partial<Record<string, Entry>> },
  ) {}

  /** Reads the cache, and sends nothing. */
  static async open(id: string): Promise<Neuronpedia> {
    const origin = addressFromEnvironment("TRACESCOPE_NEURONPEDIA_URL") ?? "https://www.neuronpedia.org";
    return new Neuronpedia(id, origin, (await memo.recall([origin, id])) ?? { pausedUntil: 0, entries: {} });
  }

  readonly describe = (feature: number): Description | undefined => {
    const { text, writer } = this.kept.entries[feature] ?? {};
    const source = writer ? `Neuronpedia, by ${writer}` : "Neuronpedia";
    return text ? { text, kind: "neuronpedia", source, url: `${this.origin}/${this.id}/${feature}` } : undefined;
  };

  get isPaused(): boolean {
    return Date.now() < Math.max(this.kept.pausedUntil, this.unreachableUntil);
  }

  isKnown(feature: number): boolean {
    return Date.now() - (this.kept.entries[feature]?.askedAt ?? -Infinity) < FRESH_MS;
  }

  /** Only for a user who has agreed. These features go before those that are waiting, as they are the ones on screen. */
  lookUp(features: readonly number[], signal?: AbortSignal): Promise<void> {
    this.waiting = [...new Set([...features, ...this.waiting])]
      .filter((one) => !this.isKnown(one))
      .slice(0, MOST_WAITING);
    return (this.work ??= this.askForWaiting(signal).finally(() => {
      this.work = undefined;
      this.waiting = [];
    }));
  }

  private async askForWaiting(signal?: AbortSignal): Promise<void> {
    for (let feature; (feature = this.waiting.shift()) !== undefined;) {
      if (this.isKnown(feature)) continue;
      if (Date.now() < this.kept.pausedUntil) throw overLimit();
      await setTimeout(Math.max(0, this.askedAt + GAP_MS - performance.now()), undefined, { signal });
      this.askedAt = performance.now();
      try {
        this.kept.entries[feature] = { askedAt: Date.now(), ...(await this.ask(feature, signal)) };
      } catch (error) {
        this.unreachableUntil = Date.now() + PAUSE_MS.failure;
        throw error;
      } finally {
        await this.keep();
      }
    }
  }

  private async ask(feature: number, signal?: AbortSignal): Promise<Omit<Entry, "askedAt">> {
    const url = new URL(`${this.origin}/api/feature/${this.id}/${feature}`);
    const response = await httpRequest(url, "feature descriptions", { signal });
    const body = await response.json().catch(() => undefined);
    // Neuronpedia's own 404 is JSON. One from a proxy says nothing of the feature.
    if (response.status === 404 && body) return {};
    if (response.status === 429) {
      this.kept.pausedUntil = Date.now() + PAUSE_MS.overLimit;
      throw overLimit();
    }
    const answer = answerSchema.safeParse(body);
    if (!response.ok || !answer.success)
      throw new InputError(`Neuronpedia's answer (status ${response.status}) holds no feature. Try again later.`);
    const first = answer.data.explanations.find(({ description }) => description?.trim());
    return { text: first?.description?.trim(), writer: first?.explanationModelName ?? undefined };
  }

  /** Another window may have added to the cache since it was read. */
  private async keep(): Promise<void> {
    const key = [this.origin, this.id];
    const { pausedUntil = 0, entries = {} } = (await memo.recall(key)) ?? {};
    this.kept.pausedUntil = Math.max(pausedUntil, this.kept.pausedUntil);
    this.kept.entries = { ...entries, ...this.kept.entries };
    await memo.keep(key, this.kept as z.input<typeof keptSchema>);
  }
}

function overLimit(): InputError {
  return new InputError(
    "Neuronpedia's limit on requests from this address has been reached. Look-ups are paused for an hour.",
  );
}
