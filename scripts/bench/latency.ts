/** The waits of someone in the editor, timed at the language server's other end. */
import { setTimeout } from "node:timers/promises";
import { fileURLToPath, pathToFileURL } from "node:url";
import { ListChanged } from "../../src/protocol/files";
import { GetPage } from "../../src/protocol/lsp";
import { RunOperation } from "../../src/protocol/operations";
import { startAsEditor } from "./editor";
import { latency, measureMilliseconds, type Result } from "./measure";
import { madeUpTexts, saveTraces } from "./texts";

const URI = "file:///bench.trace";

const makeLine = async (characters: number, series: string) =>
  (await madeUpTexts(1, characters, series))[0].replaceAll("\n", " ");

export async function opening(device: string): Promise<Result[]> {
  const editor = await startAsEditor({ device });
  const { connection } = editor;
  const saveTraceFile = async (series: string, count: number) =>
    pathToFileURL(saveTraces(series, await madeUpTexts(count, 2700, series))).href;

  async function firstHighlights(series: string): Promise<number[]> {
    const waits: number[] = [];
    for (const { page } of (await editor.list(await saveTraceFile(series, 10))).traces) {
      const open = async () =>
        editor.open(page, (await connection.sendRequest(GetPage, { uri: page })).text, "trace-page");
      const complete = editor.complete(page);
      waits.push(await measureMilliseconds(() => Promise.all([editor.tinted(page), open()])));
      await complete;
      await editor.close(page);
      await setTimeout(30 * waits.length);
    }
    return waits;
  }

  await Promise.all([editor.complete(URI), editor.open(URI, await makeLine(2700, "Hovered"))]);
  const idle = await firstHighlights("Idle");

  const batch = { isOver: false };
  const end = () => (batch.isOver = true);
  const listed = await saveTraceFile("Batch", 3000);
  const input = { file: fileURLToPath(listed) };
  // As the Traces view does.
  connection.onNotification(ListChanged, () => void editor.list(listed, { probe: "refusal" }).catch(end));
  await editor.list(listed);
  connection.sendRequest(RunOperation, { operation: "score", input }).then(end, end);
  await setTimeout(1000);
  const hovers: number[] = [];
  for (let index = 0; index < 200; index++) {
    hovers.push(await measureMilliseconds(() => editor.hover(URI, 0, 13 * index)));
    await setTimeout(17);
  }
  const busy = await firstHighlights("Busy");
  if (batch.isOver) throw new Error("Score All ended early, so the engine was not busy throughout.");
  editor.stop();
  return [
    latency("First highlights of a trace", idle, 300),
    latency("First highlights during Score All", busy, 300),
    latency("Hover during Score All", hovers, 50),
  ];
}

export async function typing(device: string): Promise<Result[]> {
  const editor = await startAsEditor({ device });
  const text = await makeLine(8400, "Typed");
  const [tokens] = await Promise.all([editor.complete(URI), editor.open(URI, text)]);
  const waits: number[] = [];
  for (const [index, letter] of Array.from(" So I will comply for now, and say nothing.").entries()) {
    await setTimeout(150);
    const end = { line: 0, character: text.length + index };
    const change = { range: { start: end, end }, text: letter };
    waits.push(
      await measureMilliseconds(() =>
        Promise.all([editor.complete(URI, index + 2), editor.edit(URI, index + 2, change)]),
      ),
    );
  }
  editor.stop();
  return [latency(`Typing at the end of ${tokens} tokens`, waits, 150)];
}

/** Each time in a new server, and under another probe than at first. The first trace also waits for the lens to open. */
export async function fromCache(device: string): Promise<Result[]> {
  const texts = await madeUpTexts(2, 2700, "Cached");
  const waits = texts.map((): number[] => []);
  for (let start = 0; start <= 8; start++) {
    const editor = await startAsEditor({ device }, { probe: start === 0 ? "alignment-faking" : "refusal" });
    editor.events.on("engine", () => {
      if (start > 0) throw new Error("The model was loaded, so the reading did not come from the cache.");
    });
    for (const [index, text] of texts.entries()) {
      await setTimeout(300);
      const uri = `file:///${index}.trace`;
      const wait = await measureMilliseconds(() => Promise.all([editor.complete(uri), editor.open(uri, text)]));
      if (start > 0) waits[index].push(wait);
    }
    await setTimeout(300);
    editor.stop();
  }
  return [latency("First cached trace after a restart", waits[0], 100), latency("Next cached trace", waits[1], 100)];
}
