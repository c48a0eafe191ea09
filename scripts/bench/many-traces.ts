import { readdirSync, writeFileSync } from "node:fs";
import path from "node:path";
import { pathToFileURL } from "node:url";
import { GetPage } from "../../src/protocol/lsp";
import { installPath } from "../../src/store/paths";
import { formatBytes } from "../../src/store/units";
import { startAsEditor } from "./editor";
import { readPeakMemory, type Result } from "./measure";
import { madeUpTexts, saveTraces, scratch } from "./texts";

/**
 * The in-memory readings reach their limit before the first range of traces. The second shows whether memory still
 * grows.
 */
const STRETCHES = [
  [250, 500],
  [1000, 2000],
];
const TRACES = Math.max(...STRETCHES.flat());

/** Opens and closes one trace after another. A tiny model does, as what could leak is the server's and not the model's. */
export async function manyTraces(): Promise<Result[]> {
  const lens = {
    model: installPath("test", "fixtures", "models", "llama"),
    sae: installPath("test", "fixtures", "saes", "topk"),
  };
  writeFileSync(path.join(scratch, "tracescope.json"), JSON.stringify({ version: 1, lenses: { tiny: lens } }));
  const editor = await startAsEditor({ device: "cpu", lens: "tiny", workspaceFolder: scratch });
  const file = saveTraces("many", await madeUpTexts(TRACES, 600, "Trace"));
  const list = async () => (await editor.list(pathToFileURL(file).href, { count: TRACES })).traces;
  let traces = await list();
  while (traces.length < TRACES) traces = await list();
  const { pid } = editor.child;
  const measure = () => ({ bytes: readPeakMemory(pid), files: readdirSync(`/proc/${String(pid)}/fd`).length });

  const marks: ReturnType<typeof measure>[] = [];
  for (const [number, { page }] of traces.entries()) {
    const { text } = await editor.connection.sendRequest(GetPage, { uri: page });
    await Promise.all([editor.complete(page), editor.open(page, text, "trace-page")]);
    await editor.close(page);
    if (STRETCHES.flat().includes(number + 1)) marks[number + 1] = measure();
  }
  editor.stop();

  return STRETCHES.map(([from, to]) => {
    const [first, last] = [marks[from], marks[to]];
    return {
      name: `Opening and closing ${to} traces`,
      measured: `peak ${formatBytes(first.bytes)} after ${from}, ${formatBytes(last.bytes)} after ${to}; ${first.files} and ${last.files} open files`,
      target: "within 1.1 times",
      isMet: last.bytes <= 1.1 * first.bytes && last.files <= 1.1 * first.files,
    };
  });
}
