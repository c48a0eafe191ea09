import { fileURLToPath, pathToFileURL } from "node:url";
import { GetPage } from "../../src/protocol/lsp";
import { RunOperation } from "../../src/protocol/operations";
import { startAsEditor } from "./editor";
import { latency, measureMilliseconds, type Result } from "./measure";
import { madeUpTexts, saveTraces } from "./texts";

/** From the click on a trace that is open to its explanation's page, under each bundled probe in turn. */
export async function explanation(device: string): Promise<Result[]> {
  const editor = await startAsEditor({ device });
  const { connection } = editor;
  const uri = pathToFileURL(saveTraces("Explained", await madeUpTexts(6, 2700, "Explained"))).href;
  const waits: number[] = [];
  for (const { id, page } of (await editor.list(uri)).traces) {
    const { text } = await connection.sendRequest(GetPage, { uri: page });
    await Promise.all([editor.complete(page), editor.open(page, text, "trace-page")]);
    for (const probeName of ["alignment-faking", "refusal"]) {
      const input = { file: fileURLToPath(uri), ids: [id], probeName };
      const explain = async () => {
        const reply = await connection.sendRequest(RunOperation, { operation: "explain", input });
        if ("refusal" in reply) throw new Error(reply.refusal);
      };
      waits.push(await measureMilliseconds(explain));
    }
    await editor.close(page);
  }
  editor.stop();
  return [latency("Explaining a cached trace", waits, 200)];
}
