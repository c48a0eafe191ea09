/** The plain-text sheets that a model reads, and the files of `index<TAB>answer` that it writes back. */
import { mkdir, readdir, rm, writeFile } from "node:fs/promises";
import path from "node:path";
import { InputError } from "../../src/store/errors";
import { readText } from "../../src/store/files";

const SHEET_CHARACTERS = 90_000;

/** Replaces the folder by numbered sheets, each of which starts with the instructions. Returns a line about them. */
export async function writeSheets(folder: string, instructions: string, entries: readonly string[]): Promise<string> {
  const sheets: string[] = [];
  for (const entry of entries) {
    if ((sheets.at(-1)?.length ?? Infinity) + entry.length + 2 > SHEET_CHARACTERS) sheets.push(`${instructions}\n`);
    sheets[sheets.length - 1] += `\n${entry}\n`;
  }
  await rm(folder, { recursive: true, force: true });
  await mkdir(folder, { recursive: true });
  for (const [at, sheet] of sheets.entries())
    await writeFile(path.join(folder, `${String(at + 1).padStart(2, "0")}.txt`), sheet);
  return `${entries.length} features in ${sheets.length} sheets of ${sheets.join("").length} characters in all: ${folder}`;
}

/**
 * The answers in a folder's `.tsv` files, by feature. All faulty lines are named at once.
 * @param findFault Says what is wrong with an answer, if anything is.
 */
export async function readAnswers(
  folder: string,
  findFault: (feature: number, answer: string) => string | undefined,
): Promise<Map<number, string>> {
  const answers = new Map<number, string>();
  const faults: string[] = [];
  for (const name of (await readdir(folder)).filter((one) => one.endsWith(".tsv")).sort()) {
    const file = path.join(folder, name);
    for (const [at, line] of (await readText(file)).split("\n").entries()) {
      if (!line.trim()) continue;
      const match = /^#?(\d+)\t([^\t]+)$/.exec(line.trim());
      const [feature, answer] = [Number(match?.[1]), match?.[2].trim() ?? ""];
      const repeat = answers.has(feature) ? `feature ${feature} has an answer already` : undefined;
      const fault = match ? (repeat ?? findFault(feature, answer)) : "it has to be an index, a tab and an answer";
      if (fault) faults.push(`${file}:${at + 1}: ${fault}.`);
      else answers.set(feature, answer);
    }
  }
  if (faults.length > 0) throw new InputError(faults.join("\n"));
  return answers;
}
