/** The traces of our own export. Their texts and labels are in the JSON file beside it. */
import { existsSync } from "node:fs";
import path from "node:path";
import * as z from "zod";
import { InputError } from "../../store/errors";
import { range } from "../../stats/summary";
import type { Opening } from "../containers/container";
import { jsonContainer } from "../containers/json";
import { ROLES, SCORED_ROLES } from "../trace";
import { placeInDump } from "./dump";
import type { DumpPlace } from "./metadata";
import type { DumpFile } from "./dump-file";
import { DumpRow } from "./row";
import { type Cut, cutText, findBareText, findChat } from "./turns";

const listedSchema = z.object({
  id: z.string(),
  label: z.union([z.string(), z.number(), z.boolean()]).nullable(),
  positive: z.boolean().nullable(),
  group: z.string().optional(),
  text: z.string(),
  turns: z.array(z.object({ role: z.enum(ROLES), start: z.int(), end: z.int() })).optional(),
});

const ROWS_IN_A_READ = 1 << 16;

type Run = Pick<DumpPlace, "firstRow" | "rows">;

export async function* readExported(
  opening: Opening,
  opened: DumpFile,
  place: Pick<DumpPlace, "dump" | "file" | "stamp">,
): AsyncGenerator<{ row: DumpRow; progress: number }> {
  const file = `${opening.file}.json`;
  if (!existsSync(file)) throw new InputError(`its texts and labels are in ${path.basename(file)}, which is missing`);
  const mismatch = new InputError(`${path.basename(file)} is damaged, or is that of another export. Export it again`);
  const runs = place.dump.pooling ? range(opened.rows).map((firstRow) => ({ firstRow, rows: 1 })) : findRuns(opened);
  const labels = opened.readIntegers("labels", 0, runs.length, [runs.length, 1]);
  let number = 0;
  for await (const listed of jsonContainer({ ...opening, file, mapping: { rowsKey: "traces" }, from: undefined })) {
    const [trace, run] = [listedSchema.safeParse("value" in listed && listed.value).data, runs.at(number)];
    if (!trace || !run) throw mismatch;
    const { id, label, positive, group, text } = trace;
    const spans = place.dump.pooling ? [] : opened.readIntegers("spans", run.firstRow, run.rows, [opened.rows, 2]);
    if ((spans.at(-1) ?? text.length) !== text.length || labels[number] !== Number(positive ?? -1)) throw mismatch;
    const cuts = trace.turns ?? guessTurns(text, spans, opened, run);
    const turns = placeInDump(cutText(text, cuts), { ...place, ...run });
    yield { row: new DumpRow(id, turns, { label }, { positive, group }), progress: ++number / runs.length };
  }
  if (number < runs.length) throw mismatch;
}

/** Each trace's rows. */
function findRuns(opened: DumpFile): Run[] {
  const starts: number[] = [];
  for (let first = 0; first < opened.rows; first += ROWS_IN_A_READ)
    opened.readIntegers("trace", first, Math.min(ROWS_IN_A_READ, opened.rows - first)).forEach((trace, row) => {
      if (trace === starts.length) starts.push(first + row);
      else if (trace !== starts.length - 1 || trace < 0) throw new InputError("its traces are not in order");
    });
  return starts.map((firstRow, trace) => ({ firstRow, rows: (starts.at(trace + 1) ?? opened.rows) - firstRow }));
}

/** For an export that does not list its turns. A text that only looks like a chat was scored in its prompt too. */
function guessTurns(text: string, spans: readonly number[], opened: DumpFile, { firstRow, rows }: Run): Cut[] {
  const chat = findChat(text);
  if (!chat || spans.length === 0) return chat ?? findBareText(text);
  const replies = chat.filter(({ role }) => SCORED_ROLES.includes(role));
  const isInReply = (token: number) =>
    replies.some(({ start, end }) => spans[2 * token] < end && spans[2 * token + 1] > start);
  const agrees = opened.readIntegers("scored", firstRow, rows).every((scored, token) => !scored || isInReply(token));
  return agrees ? chat : findBareText(text);
}
