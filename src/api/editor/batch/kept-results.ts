/** The small requests about a result that is on screen. */
import { listTraceFiles } from "../../../analysis/outputs";
import { writeResultPage } from "../../../analysis/result-html";
import { computeBreakdown, listBreakdownFields } from "../../../probes/report/breakdown";
import type { BreakDown, ExportResult, FindResultPage, ListResultFields } from "../../../protocol/probes";
import { InputError } from "../../../store/errors";
import { Output } from "../../../store/output";
import type { RequestHandlerFn } from "../context";
import { buildPageUri } from "../files/pages";

export const listResultFields: RequestHandlerFn<typeof ListResultFields> = ({ results }, { id }) =>
  Promise.resolve(listBreakdownFields(results.get(id).sets));

export const breakDown: RequestHandlerFn<typeof BreakDown> = ({ results }, { id, field }) => {
  const entry = results.get(id);
  if (entry.result.kind !== "report") throw new InputError("Only a report can be broken down.");
  const { report } = entry.result;
  const others = report.breakdowns.filter((breakdown) => breakdown.field !== field);
  const breakdowns = [...others, computeBreakdown(report, entry.sets, field)];
  return Promise.resolve((entry.result = { kind: "report", report: { ...report, breakdowns } }));
};

export const findResultPage: RequestHandlerFn<typeof FindResultPage> = ({ results }, { id, trace }) =>
  Promise.resolve(buildPageUri(results.get(id).sets[trace.set].path, trace.id));

export const exportResult: RequestHandlerFn<typeof ExportResult> = async ({ client, results }, { id, file }) => {
  const { result, sets } = results.get(id);
  const inputs = listTraceFiles(sets.map(({ path }) => path));
  await writeResultPage(await Output.claim(file, { approve: client.approveReplacement, inputs }), result);
};
