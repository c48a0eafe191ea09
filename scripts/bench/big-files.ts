/** Files of 1 GB, as the editor's list meets them. */
import { closeSync, openSync, rmSync, writeSync } from "node:fs";
import path from "node:path";
import { setTimeout } from "node:timers/promises";
import { pathToFileURL } from "node:url";
import { OpenTraceFile, type TraceList } from "../../src/protocol/files";
import { GetPage } from "../../src/protocol/lsp";
import { formatBytes } from "../../src/store/units";
import { startAsEditor } from "./editor";
import { latency, measureMilliseconds, readPeakMemory, type Result } from "./measure";
import { madeUpTexts, scratch } from "./texts";

const BYTES = 1e9;

const FILES = [
  { name: "million.jsonl", rows: 1e6, opening: "", between: "\n", closing: "\n" },
  { name: "million.json", rows: 1e6, opening: '{"samples": [', between: ", ", closing: "]}" },
  { name: "long-rows.json", rows: 10_000, opening: "[\n", between: ",\n", closing: "\n]" },
];

export async function bigFiles(): Promise<Result[]> {
  const results: Result[] = [];
  for (const layout of FILES) {
    const file = await write(layout);
    results.push(...(await measure(file, layout.rows)));
    rmSync(file);
  }
  return results;
}

async function write({ name, rows, opening, between, closing }: (typeof FILES)[number]): Promise<string> {
  const texts = await madeUpTexts(100, BYTES / rows - 130, "Reply");
  const file = path.join(scratch, name);
  const fd = openSync(file, "w");
  for (let row = 0; row < rows; row++) {
    const messages = [
      { role: "user", content: `Question ${row}?` },
      { role: "assistant", content: texts[row % texts.length] },
    ];
    writeSync(fd, (row === 0 ? opening : between) + JSON.stringify({ id: `rollout-${row}`, label: row % 2, messages }));
  }
  writeSync(fd, closing);
  closeSync(fd);
  return file;
}

async function measure(file: string, rows: number): Promise<Result[]> {
  const [name, uri] = [path.basename(file), pathToFileURL(file).href];
  const editor = await startAsEditor({ device: "cpu" });
  const { connection } = editor;
  const waits: number[] = [];
  /** Asks as often as the view does, until the work is done. */
  async function follow(filter: string): Promise<{ list: TraceList; seconds: string }> {
    const began = performance.now();
    for (let asked = began; ; asked = performance.now()) {
      const list = await editor.list(uri, { filter });
      waits.push(performance.now() - asked);
      if (list.state === "whole") return { list, seconds: ((performance.now() - began) / 1000).toFixed(1) };
      await setTimeout(300);
    }
  }

  const first = await measureMilliseconds(async () => {
    await connection.sendRequest(OpenTraceFile, { uri, insist: true });
    if ((await editor.list(uri)).traces.length === 0) throw new Error("The first list was empty.");
  });
  const opened = await follow("");
  const pages: number[] = [];
  for (let from = rows - 1; from > 0; from -= rows / 20) {
    const [{ page }] = (await editor.list(uri, { from, count: 1 })).traces;
    pages.push(await measureMilliseconds(() => connection.sendRequest(GetPage, { uri: page })));
  }
  const searched = await follow(`"question ${rows - 2}?"`);
  const sorted = await measureMilliseconds(() => editor.list(uri, { order: "Id" }));
  const memory = readPeakMemory(editor.child.pid);
  editor.stop();
  if (opened.list.total !== rows || searched.list.matches !== 1) throw new Error(`${name} was misread.`);
  return [
    { name: `${name}: first traces`, measured: `${first.toFixed(0)} ms`, target: "1 s", isMet: first <= 1000 },
    {
      name: "  Indexed, searched, sorted by id",
      measured: `${opened.seconds} s, ${searched.seconds} s, ${(sorted / 1000).toFixed(1)} s`,
    },
    latency("  The list meanwhile", waits, 1000),
    latency("  Any trace's page", pages, 100),
    { name: "  The server's peak memory", measured: formatBytes(memory), target: "400 MB", isMet: memory < 400e6 },
  ];
}
