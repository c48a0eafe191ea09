/**
 * Find All References across a large file, in a server that has just started. The file was read before by a command that
 * asks for no index. The first request counts like the others, though it has to load the index from the disk.
 */
import { execFile } from "node:child_process";
import { writeFileSync } from "node:fs";
import path from "node:path";
import { promisify } from "node:util";
import { URI } from "vscode-uri";
import type { Page } from "../../src/protocol/lsp";
import { buildPageUri } from "../../src/api/editor/files/pages";
import { range } from "../../src/stats/summary";
import { installPath } from "../../src/store/paths";
import { formatBytes } from "../../src/store/units";
import { startLanguageServer } from "./language-server";
import { latency, measureMilliseconds, readPeakMemory, type Result } from "./measure";
import { TOKENS, writeLens, writeTraces } from "./wide-lens";

const [TRACES, FEATURES, REQUESTS] = [10_000, 4096, 20];
/** A word and its space. */
const WORD_COLUMNS = 5;

export async function references(device: string): Promise<Result[]> {
  const file = writeTraces(TRACES);
  const { model, sae } = await writeLens(FEATURES);
  // Without its features' maxima, the server would take a colour scale from a passage that this vocabulary cannot spell.
  writeFileSync(
    path.join(sae, "features.json"),
    JSON.stringify(range(FEATURES).map(() => ({ description: "", maximum: 1 }))),
  );
  const lens = ["--model", model, "--sae", sae, "--device", device];
  const reading = [installPath("dist", "cli", "main.js"), "features", "top", file, "--top", "1", ...lens];
  await promisify(execFile)(process.execPath, reading, { maxBuffer: Infinity });

  const server = startLanguageServer(lens);
  try {
    const { connection } = server;
    await server.initialize();
    // The user has the file in the list, and one of its traces on the screen.
    await connection.sendRequest("tracescope/findPage", { uri: URI.file(file).toString(), line: 0, column: 0 });
    const uri = buildPageUri(file, "0");
    const { text, headings } = await connection.sendRequest<Page>("tracescope/page", { uri });
    const line = headings[0].line + 1;
    await server.open(uri, text, "trace-page");
    await server.hover(uri, line, WORD_COLUMNS);

    const times: number[] = [];
    for (const word of range(REQUESTS)) {
      const position = { line, character: WORD_COLUMNS * (1 + word) + 1 };
      const asked = { textDocument: { uri }, position, context: { includeDeclaration: true } };
      const found = connection.sendRequest<unknown[] | null>("textDocument/references", asked);
      times.push(await measureMilliseconds(() => found));
      if (!(await found)?.length) throw new Error("A token has no references.");
    }
    const waits = latency(`References in ${TRACES} traces`, times, 1000);
    const memory = formatBytes(readPeakMemory(server.child.pid));
    return [
      {
        ...waits,
        measured: `${waits.measured}, the first ${times[0].toFixed(0)} ms; ${TOKENS} tokens each, ${memory}`,
      },
    ];
  } finally {
    server.stop();
  }
}
