import { mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import path from "node:path";
import { installPath } from "../../src/store/paths";
import { readTraces } from "../../src/traces/index/read";
import { joinTurnText } from "../../src/traces/trace";

export const scratch = mkdtempSync(path.join(tmpdir(), "tracescope-bench-"));
process.once("exit", () => rmSync(scratch, { recursive: true, force: true }));

export async function readTexts(file: string): Promise<string[]> {
  return (await readTraces({ path: file })).traces.map(({ turns }) => joinTurnText(turns));
}

/** Texts of about a given length, made of the demo's paragraphs. They differ from their first few tokens on. */
export async function madeUpTexts(count: number, characters: number, series: string): Promise<string[]> {
  const demo = (await readTexts(installPath("media", "demo", "model-written.jsonl"))).join("\n\n");
  const endless = demo.repeat(Math.ceil(characters / demo.length) + 1);
  return Array.from({ length: count }, (_, index) => {
    const start = (index * 397) % demo.length;
    return `${series} ${index}: ${endless.slice(start, start + characters)}`.toWellFormed();
  });
}

export function saveTraces(name: string, texts: readonly string[]): string {
  const file = path.join(scratch, `${name}.jsonl`);
  writeFileSync(file, texts.map((text) => `${JSON.stringify({ text })}\n`).join(""));
  return file;
}
