/** The small requests about a result that is on screen. */
import { existsSync } from "node:fs";
import path from "node:path";
import { URI } from "vscode-uri";
import * as z from "zod";
import { readJudgeScores, withJudge } from "../../../analysis/ask/baseline";
import { listTraceFiles } from "../../../analysis/outputs";
import { reportInput } from "../../../operations/shared/report-input";
import { formatCsv } from "../../../operations/shared/sections";
import { writePage } from "../../../operations/write-page";
import { computeBreakdown } from "../../../probes/report/breakdown";
import type { AmendReport, ExportResult, FindLinkedTrace } from "../../../protocol/operations";
import type { Report } from "../../../protocol/report";
import { listNamedTables, type Table } from "../../../protocol/sections";
import { backgroundInput, filesInput, traceInput } from "../../../session/inputs";
import { InputError } from "../../../store/errors";
import { Output } from "../../../store/output";
import { keyOfTurns } from "../../../traces/index/entries";
import type { RequestHandlerFn } from "../context";
import { buildPageUri } from "../files/pages";
import { findOperation } from "./run";

export const exportResult: RequestHandlerFn<typeof ExportResult> = async (
  { client, session },
  { outcome, file, format },
) => {
  const { page, result, sets } = outcome;
  session.blindGuard.check();
  const inputs = listTraceFiles(sets.map((set) => set.path));
  const output = await Output.claim(file, { approve: client.approveReplacement, inputs });
  if (format === "html") return writePage(output, page);
  if (format === "json") return output.write(`${JSON.stringify(result, withoutPaths, 2)}\n`);
  if ("svg" in format) return output.write(format.svg);
  const table = listNamedTables(page).find(({ name }) => name === format.table);
  if (!table) throw new InputError(`This result has no table called "${format.table}".`);
  return output.write(formatCsv(JSON.parse(JSON.stringify(table, withoutPaths)) as Table));

  /** What we write holds no path of the machine. */
  function withoutPaths(_: string, value: unknown): unknown {
    if (typeof value !== "string" || !path.isAbsolute(value) || !existsSync(value)) return value;
    return sets.find((set) => set.path === value)?.name ?? path.basename(value);
  }
};

/** Rows may have been added or deleted since, so a trace is found by its text. Its id only tells copies apart. */
export const findLinkedTrace: RequestHandlerFn<typeof FindLinkedTrace> = async ({ files }, { path: file, key, id }) => {
  const { index } = await files.at(URI.file(file).toString()).whole();
  const isSame = (number: number | undefined) => number !== undefined && index.getKey(number) === key;
  const found = isSame(index.getNumber(id)) ? id : index.ids.find((_, number) => isSame(number));
  if (found === undefined) throw new InputError(`This trace is no longer in ${path.basename(file)}.`);
  return buildPageUri(file, found);
};

const reportSource = z.object({ ...filesInput, ...backgroundInput, ...traceInput, ...reportInput });

export const amendReport: RequestHandlerFn<typeof AmendReport> = (context, { outcome, amendment }, signal) =>
  context.session.runTask({ signal, onMessage: () => undefined }, async (task) => {
    const input = reportSource.parse(outcome.input);
    const sets = await context.session.openSets(input.files, input, task);
    const changed = sets.find(({ name, traces }) => {
      const { keys = [] } = outcome.sets.findLast((set) => set.name === name) ?? {};
      return keys.some((key, at) => at >= traces.length || keyOfTurns(traces[at].turns) !== key);
    });
    if (changed)
      throw new InputError(`${changed.name} has changed since this report was made. Run it again with "Options…".`);

    const report = outcome.result as Report;
    const others = (field: string) => report.breakdowns.filter((breakdown) => breakdown.field !== field);
    const result =
      "by" in amendment
        ? { ...report, breakdowns: [...others(amendment.by), computeBreakdown(report, sets, amendment.by)] }
        : withJudge(report, sets, await readJudgeScores(amendment.judge, sets), input.seed);
    return { ...outcome, result, page: findOperation(context, outcome.operation).view(result) };
  });
