import { once } from "node:events";
import { writeFileSync } from "node:fs";
import path from "node:path";
import { setTimeout } from "node:timers/promises";
import { ReadingFailed } from "../../src/protocol/lsp";
import { installPath } from "../../src/store/paths";
import { formatBytes } from "../../src/store/units";
import { startAsEditor } from "./editor";
import { measureMilliseconds, readPeakMemory, type Result } from "./measure";
import { madeUpTexts, scratch } from "./texts";

const URI = "file:///huge.trace";

/** One turn of 1 MB, and one that is past the limit. With a tiny model, nearly all that is measured is overhead. */
export async function hugeTurn(): Promise<Result[]> {
  const tiny = {
    model: installPath("test", "fixtures", "models", "llama"),
    sae: installPath("test", "fixtures", "saes", "topk"),
  };
  writeFileSync(path.join(scratch, "tracescope.json"), JSON.stringify({ version: 1, lenses: { tiny } }));
  const start = () => startAsEditor({ device: "cpu", lens: "tiny", workspaceFolder: scratch });
  const [[long], [tooLong]] = [await madeUpTexts(1, 1e6, "Turn"), await madeUpTexts(1, 20e6, "Turn")];

  const reading = await start();
  const [tokens] = await Promise.all([reading.complete(URI), reading.open(URI, long)]);
  // The reading is written to the cache after its last token has been sent.
  await setTimeout(5000);
  const memory = readPeakMemory(reading.child.pid);
  reading.stop();

  const refusing = await start();
  refusing.connection.onNotification(ReadingFailed, () => void refusing.events.emit("failed"));
  const wait = await measureMilliseconds(() =>
    Promise.all([once(refusing.events, "failed"), refusing.open(URI, tooLong)]),
  );
  const refusalMemory = readPeakMemory(refusing.child.pid);
  refusing.stop();

  return [
    {
      name: `A turn of 1 MB, ${tokens} tokens`,
      measured: `peak ${formatBytes(memory)}, server and engine`,
      target: "1 GB",
      isMet: memory < 1e9,
    },
    {
      name: "A turn of 20 MB",
      measured: `refused after ${(wait / 1000).toFixed(1)} s, peak ${formatBytes(refusalMemory)}`,
      target: "3 s and 600 MB",
      isMet: wait < 3000 && refusalMemory < 600e6,
    },
  ];
}
