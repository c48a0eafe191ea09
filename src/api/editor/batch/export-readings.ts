import path from "node:path";
import { countBrokenRows, notingBrokenRows } from "../../../analysis/broken-rows";
import { exportReadings as write } from "../../../analysis/export";
import { listTraceFiles } from "../../../analysis/outputs";
import type { ExportReadings } from "../../../protocol/lsp";
import type { Traces } from "../../../traces/trace";
import type { RequestHandlerFn } from "../context";
import { withAnalyser } from "../lenses/with-analyser";
import { listDocumentFiles } from "../readings/document-files";

export const exportReadings: RequestHandlerFn<typeof ExportReadings> = async (
  context,
  { uri, scope, ...options },
  signal,
) => {
  const approve = context.client.approveReplacement;
  const writeAll = (traces: Traces, inputs: readonly string[]) =>
    withAnalyser(context, signal, (analyser, task) => write(analyser, traces, { ...options, approve, inputs }, task));
  if (scope === "document")
    return writeAll([(await context.documents.requireReading(uri).source).trace], listDocumentFiles(uri));
  return context.files.use(uri, async ({ traces, source, index }) => {
    const set = { name: path.basename(source.path), brokenRows: countBrokenRows(index) };
    return notingBrokenRows(await writeAll(traces, listTraceFiles([source.path])), [set]);
  });
};
