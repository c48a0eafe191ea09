import { showOnOneLine } from "../../../protocol/wording";
import type { ListRows } from "../../../protocol/files";
import type { RequestHandlerFn } from "../context";
import { buildPageUri } from "./pages";
import { openTraceFile } from "./open-trace-file";

/** The editor slows down with more CodeLenses than this. */
const MOST_TRACES = 10_000;

export const listRows: RequestHandlerFn<typeof ListRows> = async (context, { uri }, signal) => {
  if (!(await openTraceFile(context, { uri, insist: false }, signal))) return null;
  const { index, source } = (await context.files.at(uri).current()).file;
  const rows: { line: number; traces: { id: string; page: string }[] }[] = [];
  index.ids.slice(0, MOST_TRACES).forEach((id, number) => {
    const { line } = index.getEntry(number);
    if (rows.at(-1)?.line !== line) rows.push({ line, traces: [] });
    rows[rows.length - 1].traces.push({ id: showOnOneLine(id), page: buildPageUri(source.path, id) });
  });
  return { total: index.length, rows };
};
