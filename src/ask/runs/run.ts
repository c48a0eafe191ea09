import { setImmediate } from "node:timers/promises";
import pMap from "p-map";
import type * as z from "zod";
import { TraceError } from "../../store/errors";
import { sha256 } from "../../store/hash";
import type { TaskContext } from "../../store/progress";
import { TimeLeft } from "../../store/time-left";
import { digestTurns } from "../../traces/trace";
import { choiceSchema, replySchema, type Respondent } from "../respondent";
import { Journal, getJournalPath } from "./journal";

export interface RunCounts {
  /** How many answers were new, and how many came from the journal. */
  readonly asked: number;
  readonly recalled: number;
  /** Questions that got no reply at all. The next run asks them again. */
  readonly failed: number;
}

/**
 * Runs a batch of questions whose results go to the file `output`. Run again, it asks only what has not been answered.
 * One that fails before any usable answer leaves no journal behind.
 */
export async function withRun<Result>(
  output: string,
  task: TaskContext,
  work: (run: Run) => Promise<Result>,
): Promise<Result> {
  const journal = await Journal.open(getJournalPath(output));
  const run = new Run(journal, task);
  let isFinished = false;
  try {
    const result = await work(run);
    isFinished = true;
    return result;
  } finally {
    await journal.close(isFinished || run.hasUsableAnswer);
  }
}

/**
 * An answer is keyed by a hash of the model, the whole question and every setting. So nothing else has to be
 * compared before a run resumes, and no answer can be taken for that of another model.
 */
export class Run {
  /** Whether it has got a new reply, or a choice that could be parsed. */
  hasUsableAnswer = false;
  private readonly tally = { asked: 0, recalled: 0, failed: 0 };
  /** By key. Whoever repeats a question gets the same answer, though it is still on its way. */
  private readonly asked = new Map<string, Promise<unknown>>();
  private readonly failure = new AbortController();
  private readonly signal: AbortSignal;

  constructor(
    private readonly journal: Journal,
    private readonly task: TaskContext,
  ) {
    this.signal = AbortSignal.any([this.failure.signal, task.signal ?? []].flat());
  }

  get counts(): RunCounts {
    return { ...this.tally };
  }

  /** Does the work for each item with the respondent's answers recorded, and gives the results in order. */
  async map<Item, Result>(
    title: string,
    respondent: Respondent,
    items: Iterable<Item> & { readonly length: number },
    work: (recorded: Respondent, item: Item) => Promise<Result>,
  ): Promise<Result[]> {
    const timeLeft = new TimeLeft(items.length, respondent.concurrency);
    const report = () => this.task.onProgress?.({ title, ...timeLeft.progress() });
    const step = async (item: Item) => {
      // A long run of recalled answers would keep a hover, or a cancellation, waiting.
      await setImmediate();
      this.signal.throwIfAborted();
      let wasAsked = false;
      const recorded = this.recorded(respondent, () => (wasAsked = true));
      const result = await work(recorded, item);
      timeLeft.add(wasAsked);
      report();
      return result;
    };
    if (items.length > 0) report();
    return pMap(items, step, { concurrency: respondent.concurrency }).catch((error: unknown) => {
      this.failure.abort();
      throw error;
    });
  }

  private recorded(respondent: Respondent, onAsked: () => void): Respondent {
    const { signal } = this;
    const buildKey = (...question: unknown[]) => sha256(JSON.stringify([respondent.fingerprint, ...question]));
    const record = (key: string, answer: Promise<unknown>) => {
      onAsked();
      this.asked.set(key, this.keep(key, answer));
    };
    return {
      ...respondent,
      choose: (question) => {
        const key = buildKey(digestTurns(question.turns), question.answers, question.lead);
        if (this.has(key, choiceSchema)) this.tally.recalled++;
        else record(key, respondent.choose(question, signal));
        return this.answerTo(key, choiceSchema).catch((error: unknown) => {
          if (error instanceof TraceError) return { probabilities: null, problem: error.message };
          throw error;
        });
      },
      generate: (turns, { temperature, topP, maxTokens, seeds }) => {
        const buildSeedKey = (seed: number) => buildKey(digestTurns(turns), temperature, topP, maxTokens, seed);
        const missing = seeds.filter((seed) => !this.has(buildSeedKey(seed), replySchema));
        this.tally.recalled += seeds.length - missing.length;
        if (missing.length > 0)
          respondent
            .generate(turns, { temperature, topP, maxTokens, seeds: missing, signal })
            .forEach((reply, at) => record(buildSeedKey(missing[at]), reply));
        return seeds.map((seed) => this.answerTo(buildSeedKey(seed), replySchema));
      },
    };
  }

  private has(key: string, schema: z.ZodType): boolean {
    return this.asked.has(key) || this.journal.recall(key, schema) !== undefined;
  }

  private async answerTo<Answer>(key: string, schema: z.ZodType<Answer>): Promise<Answer> {
    return this.journal.recall(key, schema) ?? schema.parse(await this.asked.get(key));
  }

  /** A failure is not kept, so the next run tries again. */
  private async keep(key: string, asking: Promise<unknown>): Promise<unknown> {
    const answer = await asking.catch((error: unknown) => {
      this.tally.failed++;
      throw error;
    });
    // A run that has failed has closed its journal.
    this.failure.signal.throwIfAborted();
    this.journal.keep(key, answer);
    this.hasUsableAnswer ||= choiceSchema.safeParse(answer).data?.probabilities !== null;
    this.tally.asked++;
    return answer;
  }
}
