import { fileURLToPath } from "node:url";
import { expect, onTestFinished } from "vitest";
import { startLanguageServer } from "../../scripts/bench/language-server";
import { scratchFolder, writeFile } from "./files";
import { TINY, tinyProbe } from "./lens";

/** A server with every notification that it has sent, by method. */
export function startServer(args = []) {
  const server = startLanguageServer(args);
  onTestFinished(() => server.stop());
  const log = [];
  server.connection.onNotification((method, params) => log.push({ method, params }));
  const sent = (method) => log.filter((entry) => entry.method.endsWith(method)).map(({ params }) => params);
  const request = (name, params = {}) => server.connection.sendRequest(`tracescope/${name}`, params);
  const notify = (name, ...params) => server.connection.sendNotification(`tracescope/${name}`, ...params);

  /** Runs an operation as the extension does. A refusal is thrown. */
  async function run(operation, input) {
    const reply = await request("runOperation", { operation, input, keepsRows: true });
    if ("refusal" in reply) throw new Error(reply.refusal);
    return reply;
  }
  const scoreAll = (uri) => run("score", { file: fileURLToPath(uri) });

  const list = (uri, changes = {}) =>
    request("listTraces", { uri, order: "File order", filter: "", probe: "tiny", from: 0, count: 100, ...changes });

  /** The tokens and summary of a version of a document, once all of it has come. */
  async function reading(uri, version = 1) {
    const parts = () =>
      sent("readingGrew")
        .filter((params) => params.uri === uri && params.version === version)
        .map(({ part }) => part);
    await expect.poll(() => parts().at(-1)?.summary.isComplete).toBe(true);
    return {
      tokens: parts().reduce((tokens, part) => [...tokens.slice(0, part.from), ...part.tokens], []),
      summary: parts().at(-1).summary,
    };
  }

  return { ...server, log, sent, request, run, scoreAll, notify, list, reading };
}

/** A server that takes its client for the extension, with a tiny lens. */
export async function startAsExtension(lens = { ...TINY, probes: [tinyProbe()] }, raterRecord = undefined) {
  const workspaceFolder = scratchFolder();
  writeFile("tracescope.json", { version: 1, lenses: { tiny: lens } }, workspaceFolder);
  const server = startServer();
  const settings = { lens: "tiny", device: "cpu", extraProbes: [], workspaceFolder };
  await server.initialize({ tracescope: { settings, view: { chartedFeatures: [] }, raterRecord } });
  return { ...server, settings };
}

export const at = (line, character) => ({ line, character });
export const typed = (start, text, end = start) => ({ range: { start, end }, text });
