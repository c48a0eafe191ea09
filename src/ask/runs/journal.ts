import { existsSync } from "node:fs";
import { readFile, rm } from "node:fs/promises";
import * as z from "zod";
import { appendLines } from "../../store/append";
import { InputError } from "../../store/errors";
import { writeAtomically } from "../../store/files";
import { jsonIn } from "../../store/json";
import { type Release, takeLock } from "../../store/lock";

const HEADER = { format: "tracescope-journal", version: 1 } as const;
const headerSchema = z.object({ format: z.literal(HEADER.format), version: z.number() });
const lineSchema = z.object({ key: z.string(), answer: z.unknown() });

/** It does not end in `.jsonl`, so that a folder of traces is not taken to include it. */
export function getJournalPath(output: string): string {
  return `${output}.journal`;
}

/** Answers by key, each appended to a file as it comes. */
export class Journal {
  private constructor(
    private readonly file: string,
    private readonly answers: Map<string, unknown>,
    private readonly isNew: boolean,
    private readonly release: Release,
  ) {}

  /** @param others Journals whose answers count too, and which are only read. */
  static async open(file: string, others: readonly string[] = []): Promise<Journal> {
    const release = await takeLock(file);
    try {
      const isNew = !existsSync(file);
      if (isNew) await writeAtomically(file, `${JSON.stringify(HEADER)}\n`);
      const answers = new Map<string, unknown>();
      for (const one of [...others, file])
        for (const { key, answer } of await readAnswers(one)) answers.set(key, answer);
      return new Journal(file, answers, isNew, release);
    } catch (error) {
      await release();
      throw error;
    }
  }

  recall<Schema extends z.ZodType>(key: string, schema: Schema): z.output<Schema> | undefined {
    return this.answers.has(key) ? schema.safeParse(this.answers.get(key)).data : undefined;
  }

  /** Synchronous, so that the answer reaches the operating system before the next question is asked. */
  keep(key: string, answer: unknown): void {
    appendLines(this.file, [JSON.stringify({ key, answer })]);
    this.answers.set(key, answer);
  }

  /** @param isWorthKeeping If not, a journal that this run began is removed. An earlier run's always stays. */
  async close(isWorthKeeping: boolean): Promise<void> {
    try {
      if (this.isNew && !isWorthKeeping) await rm(this.file, { force: true });
    } finally {
      await this.release();
    }
  }
}

async function readAnswers(file: string): Promise<z.output<typeof lineSchema>[]> {
  const [first, ...lines] = new TextDecoder()
    .decode(await readFile(file))
    .split("\n")
    .map(jsonIn);
  const header = headerSchema.safeParse(first).data;
  if (!header) throw new InputError(`${file} is not the journal of a run. Move it, or write this run elsewhere.`);
  if (header.version > HEADER.version)
    throw new InputError(`${file} has version ${header.version}, which a newer Trace Scope wrote. Update this one.`);
  // A line that a kill has torn is an answer that has to be asked for again.
  return lines.flatMap((line) => lineSchema.safeParse(line).data ?? []);
}
