/** Where the work on probes meets the server's trace files. */
import { setImmediate } from "node:timers/promises";
import { URI } from "vscode-uri";
import { countBrokenRows } from "../../../analysis/broken-rows";
import type { TraceSet } from "../../../probes/dataset";
import type { Data } from "../../../protocol/probes";
import { InputError } from "../../../store/errors";
import { nameAmong } from "../../../store/paths";
import type { Trace } from "../../../traces/trace";
import type { TraceFiles } from "../files/trace-files";

export interface FiledSet extends TraceSet {
  readonly uri: string;
  readonly path: string;
  readonly brokenRows: number;
}

/** So many traces are read before whatever else waits on the server has its turn. */
const TRACES_AT_A_TIME = 200;

function openSet(files: TraceFiles, uri: string, name: string): Promise<FiledSet> {
  return files.use(uri, async ({ index, source, traces: all }) => {
    const traces: Trace[] = [];
    for (const trace of all) if (traces.push(trace) % TRACES_AT_A_TIME === 0) await setImmediate();
    return { uri, name, path: source.path, traces, brokenRows: countBrokenRows(index) };
  });
}

export async function traceOfPage(files: TraceFiles, page: string): Promise<Trace> {
  return (await files.page(page)).trace;
}

export async function openSets(files: TraceFiles, { files: given, groupField }: Data): Promise<FiledSet[]> {
  const uris = [...new Set(given)];
  const paths = uris.map((uri) => URI.parse(uri).fsPath);
  const sets = await Promise.all(uris.map((uri, index) => openSet(files, uri, nameAmong(paths[index], paths))));
  if (groupField === undefined) return sets;
  const getValue = ({ fields = {} }: Trace) => (Object.hasOwn(fields, groupField) ? fields[groupField] : undefined);
  if (!sets.some(({ traces }) => traces.some((trace) => getValue(trace) !== undefined)))
    throw new InputError(`No trace has the field "${groupField}". Choose another to keep traces together by.`);
  const regrouped = (trace: Trace) => ({ ...trace, group: getValue(trace)?.toString() ?? trace.group });
  return sets.map((set) => ({ ...set, traces: set.traces.map(regrouped) }));
}
