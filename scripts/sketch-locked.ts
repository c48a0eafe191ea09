/** Writes the hashed sketches by which a bundled locked set is recognised: tsx scripts/sketch-locked.ts NAME FILE */
import { Argument, Command } from "commander";
import { BUNDLED_LOCKED_SETS, lockedSketchFile } from "../src/probes/locked";
import { computeSketch, storeSketches } from "../src/probes/sketches";
import { writeAtomically } from "../src/store/files";
import { readTraces } from "../src/traces/index/read";

async function main(name: string, file: string): Promise<void> {
  const { traces, problems } = await readTraces({ path: file });
  if (problems.length > 0) throw new Error(`${file}: ${problems[0].message}`);
  const whole = traces.map(({ turns }) => computeSketch(turns));
  const sketches = storeSketches(whole, Math.max(...whole.map(({ size }) => size)));
  await writeAtomically(lockedSketchFile(name), `${JSON.stringify({ sketches })}\n`);
  console.log(`Wrote the sketches of ${traces.length} traces to ${lockedSketchFile(name)}.`);
}

void new Command("tsx scripts/sketch-locked.ts")
  .addArgument(new Argument("<name>").choices(BUNDLED_LOCKED_SETS))
  .argument("<file>", "the set's traces")
  .action(main)
  .parseAsync();
