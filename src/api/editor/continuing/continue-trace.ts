import { existsSync } from "node:fs";
import { readFile } from "node:fs/promises";
import path from "node:path";
import { setTimeout } from "node:timers/promises";
import { URI } from "vscode-uri";
import type { Written } from "../../../analysis/ask/continue";
import { formatRows } from "../../../ask/runs/output";
import { turnsUpTo } from "../../../ask/continuation-turns";
import type { EngineState } from "../../../engine/device-selector";
import { ContinuationGrew, type ContinueTrace, type SaveContinuation } from "../../../protocol/continuing";
import { PAGE_SCHEME, type RequestParams } from "../../../protocol/lsp";
import { InputError } from "../../../store/errors";
import { makePrivateFolder, writeAtomically } from "../../../store/files";
import { Output } from "../../../store/output";
import { tracesOfRow } from "../../../traces/shapes/row";
import type { Trace } from "../../../traces/trace";
import { continueTraces } from "../../continuing/continue-traces";
import type { Context, RequestHandlerFn } from "../context";
import { buildPageUri } from "../files/pages";
import { withAnalyser } from "../lenses/with-analyser";

/** Between one version of the pages and the next, on top of the time that it takes to read them. */
const PAUSE_MS = 150;

export const continueTrace: RequestHandlerFn<typeof ContinueTrace> = async (context, params, request) => {
  const { uri: _uri, cursor: _cursor, folder, ...input } = params;
  const { client, lens } = context;
  context.files.blindGuard.check();
  const trace = await getTrace(context, params);
  const onEngineState = (state: EngineState) =>
    state.phase === "ready" && state.estimate && client.showMessage("info", state.estimate);

  return withAnalyser(context, request, async (analyser, task) => {
    const report = (tokens: number) =>
      task.onProgress?.({ title: tokens ? "Writing" : "Reading the prompt", done: tokens, total: input.maxTokens });
    report(0);
    await makePrivateFolder(folder);
    const writing = new AbortController();
    let latest: () => Written[];
    let showing: Promise<void> | undefined;
    const onGrow = (written: () => Written[], tokens: number) => {
      latest = written;
      report(tokens);
      showing ??= show(context, newFileIn(folder), () => latest(), input.direction ? 2 : 1, writing.signal);
      // Its failure is met below.
      showing.catch(() => undefined);
    };
    let remark: string | undefined;
    try {
      await continueTraces(
        analyser,
        [trace],
        input,
        {
          onGrow,
          onReplies: (replies) => void (remark = replies.find((reply) => reply.remark)?.remark),
          onFailure(_, error) {
            throw error;
          },
        },
        { ...lens.buildHost(task), onEngineState },
      );
      return { remark };
    } finally {
      writing.abort();
      await showing;
    }
  });
};

export const saveContinuation: RequestHandlerFn<typeof SaveContinuation> = async ({ client }, { file, target }) => {
  const output = await Output.claim(target, { approve: client.approveReplacement, inputs: [file] });
  await output.write(await readFile(file));
};

async function getTrace(
  { files, documents }: Context,
  { uri, cursor }: RequestParams<typeof ContinueTrace>,
): Promise<Trace> {
  const { trace, map } = uri.startsWith(`${PAGE_SCHEME}:`)
    ? await files.page(uri).then(({ trace, page }) => ({ trace, map: page.map }))
    : await documents.requireReading(uri).source;
  if (!cursor) return trace;
  const last = map.spansIn({ start: { line: 0, character: 0 }, end: cursor }).at(-1);
  if (!last) throw new InputError("The cursor is before the trace's text. Put it where the model is to take over.");
  return { ...trace, turns: turnsUpTo(trace.turns, last.turn, last.span.end) };
}

function newFileIn(folder: string): string {
  for (let number = 1; ; number++) {
    const file = path.join(folder, `continuation-${number}.jsonl`);
    if (!existsSync(file)) return file;
  }
}

/** Keeps the editor's pages and the file up with the replies until the writing ends, however it ends. */
async function show(
  { client, files, documents }: Context,
  file: string,
  latest: () => Written[],
  pageCount: number,
  writing: AbortSignal,
): Promise<void> {
  const rows = () => latest().map(({ row }) => row);
  const pages = rows()
    .slice(0, pageCount)
    .map(({ id }) => buildPageUri(file, id));
  const save = () => writeAtomically(file, formatRows(rows()));
  await save();
  // Apart from the pages, which wait for their highlights. So a server that dies costs only the last moment's tokens.
  const saving = (async () => {
    while (!writing.aborted)
      await setTimeout(PAUSE_MS)
        .then(save)
        .catch(() => undefined);
  })();
  try {
    while (!writing.aborted) {
      files.growing.set(
        file,
        rows().flatMap((row, position) => tracesOfRow(row, position, {})),
      );
      client.notify(ContinuationGrew, { file, pages });
      await setTimeout(PAUSE_MS);
      // A new version would cancel the reading of this one, and on a slow machine none would ever be highlighted.
      await Promise.allSettled(pages.map(async (page) => documents.getReading(page)?.until(() => writing.aborted)));
    }
    await saving;
    await save();
    // A scan of the first rows may still be in progress, and would pass for one of these.
    await files.at(URI.file(file).toString()).reopen();
  } finally {
    files.growing.set(file, undefined);
    client.notify(ContinuationGrew, { file, pages });
  }
}
