import type * as z from "zod";
import { TraceError } from "../../store/errors";
import { sha256 } from "../../store/hash";
import type { TaskContext } from "../../store/progress";
import { TimeLeft } from "../../store/time-left";
import { Journal, getJournalPath } from "./journal";
import type { RunOutput } from "./output";

export interface Questioning<Item, Answer> {
  readonly title: string;
  readonly items: Iterable<Item> & { readonly length: number };
  /** The run's output trace file. With one, each answer is kept in its journal, and so is not asked for again. */
  readonly output?: RunOutput;
  /** Everything that decides an item's answer. */
  readonly buildKey: (item: Item) => unknown;
  readonly schema: z.ZodType<Answer>;
  readonly ask: (item: Item) => Promise<Answer>;
  readonly buildRows: (item: Item, answer: Answer) => object[];
}

export type Answered<Item, Answer> = { readonly item: Item } & (
  { readonly answer: Answer } | { readonly error: TraceError }
);

/** For what only a lens's own model can be asked. Each answer is handed on as it comes, and one that fails stops no other. */
export async function* answerEach<Item, Answer>(
  { title, items, output, buildKey, schema, ask, buildRows }: Questioning<Item, Answer>,
  { signal, onProgress }: TaskContext,
): AsyncGenerator<Answered<Item, Answer>> {
  const journal = output === undefined ? undefined : await Journal.open(getJournalPath(output.file));
  const timeLeft = new TimeLeft(items.length);
  const rows: object[] = [];
  try {
    for (const item of items) {
      signal?.throwIfAborted();
      onProgress?.({ title, ...timeLeft.progress() });
      const key = sha256(JSON.stringify(buildKey(item)));
      const kept = journal?.recall(key, schema);
      try {
        const answer = kept ?? (await ask(item));
        if (kept === undefined) journal?.keep(key, answer);
        if (output) rows.push(...buildRows(item, answer));
        yield { item, answer };
      } catch (error) {
        if (!(error instanceof TraceError)) throw error;
        yield { item, error };
      }
      timeLeft.add(kept === undefined);
    }
    if (output && rows.length > 0) await output.write(rows);
  } finally {
    await journal?.close(rows.length > 0);
  }
}
