/** Gives damaged files to every reader, and exits with 1 where one mishandles it. docs/development.md has the method. */
import { tmpdir } from "node:os";
import path from "node:path";
import { Argument, Command } from "commander";
import { writeAtomically } from "../../src/store/files";
import { fuzz } from "./fuzz";
import { type ReaderName, SAMPLES } from "./samples";

const CAPS = { seconds: 10, bytes: 1e9 };

async function main(readers: ReaderName[], options: { seed: number; rounds: number; out: string }): Promise<void> {
  const counts = Object.fromEntries(readers.map((reader) => [reader, { files: 0, refused: 0, faults: 0 }]));
  const told = new Set<string>();
  for await (const { reader, round, name, bytes, isRefused, fault } of fuzz({ ...options, readers }, CAPS)) {
    counts[reader].files++;
    counts[reader].refused += Number(isRefused);
    if (!fault) continue;
    counts[reader].faults++;
    process.exitCode = 1;
    const file = path.join(options.out, `${reader}-${options.seed}-${round}`, name);
    await writeAtomically(file, bytes);
    const kind = `${reader} ${path.extname(name)} ${fault.replace(/\S*\/\S*|\d+/g, "")}`;
    if (!told.has(kind)) console.log(`${file}\n  ${fault.split("\n").slice(0, 3).join("\n").slice(0, 600)}`);
    told.add(kind);
  }
  console.table(counts);
}

void new Command("npm run fuzz --")
  .addArgument(new Argument("[readers...]").choices(Object.keys(SAMPLES)).default(Object.keys(SAMPLES), "all"))
  .option("--seed <n>", "decides every file", Number, 1)
  .option("--rounds <n>", "how many files each reader gets", Number, 1000)
  .option("--out <folder>", "where the files that show a fault are kept", path.join(tmpdir(), "tracescope-finds"))
  .action(main)
  .parseAsync();
