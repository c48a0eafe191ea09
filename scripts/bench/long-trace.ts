import { setTimeout } from "node:timers/promises";
import { formatBytes } from "../../src/store/units";
import { startAsEditor } from "./editor";
import { latency, measureMilliseconds, readPeakMemory, type Result } from "./measure";
import { madeUpTexts } from "./texts";

const URI = "file:///long.trace";
/** The bundled lens's context, and four of the steps from one window to the next. */
const CONTEXT = 8192;
const STRETCH = 16_384;

export async function longTrace(device: string): Promise<Result[]> {
  const editor = await startAsEditor({ device });
  const text = (await madeUpTexts(42, 10_000, "Part")).join("\n\n");
  const passed: number[] = [];
  editor.events.on("grew", (tokens: number) => {
    if (tokens >= CONTEXT + passed.length * STRETCH) passed.push(performance.now());
  });
  const state = { tokens: 0 };
  void editor.complete(URI).then((tokens) => (state.tokens = tokens));
  await Promise.all([editor.tinted(URI), editor.open(URI, text)]);
  const began = performance.now();
  const hovers: number[] = [];
  while (state.tokens === 0) {
    hovers.push(await measureMilliseconds(() => editor.hover(URI, 0, 3)));
    await setTimeout(500);
  }
  const seconds = (performance.now() - began) / 1000;
  // The reading is written to the cache after its last token has been sent.
  await setTimeout(5000);
  const memory = readPeakMemory(editor.child.pid);
  editor.stop();

  const stretches = passed.slice(1).map((time, index) => (time - passed[index]) / 1000);
  const growth = stretches[stretches.length - 1] / stretches[0];
  return [
    {
      name: `A trace of ${state.tokens} tokens`,
      measured: `${seconds.toFixed(0)} s; each ${STRETCH} took ${stretches.map((time) => time.toFixed(1)).join(", ")} s`,
      target: "linear, the last within 1.2 times the first",
      isMet: growth <= 1.2,
    },
    { name: "Its peak memory, server and engine", measured: formatBytes(memory), target: "2 GB", isMet: memory < 2e9 },
    latency("Hover while it is read", hovers, 50),
  ];
}
