/** Compares recipes for `alignment-faking` on sources that each was not trained on. It never scores gold_106. */
import { Command } from "commander";
import { trainProbe } from "../../src/analysis/probes/train";
import { print } from "../../src/cli/terminal";
import type { Recipe } from "../../src/probes/recipe";
import { mean } from "../../src/stats/summary";
import { alignmentFakingData } from "./data";
import { evaluate, TASK, withBundledLens } from "./pipeline";

const RECIPES: readonly Recipe[] = [
  { c: 0.001 },
  { c: 0.01 },
  { c: 0.1 },
  { method: "difference" },
  { input: "features", features: "all", c: 0.001 },
  { input: "features", features: "all", pooling: "max", c: 0.001 },
  { input: "features", features: "selective", pooling: "max", c: 0.001 },
];

/** The others have one class, or are separated by length alone. */
const LEFT_OUT_IN_TURN = ["redwood", "vocab_constrained_gold770", "pairs"];

async function main(folder: string): Promise<void> {
  const { training, validation } = await alignmentFakingData(folder);
  const tests = [...training.filter(({ name }) => LEFT_OUT_IN_TURN.includes(name)), ...validation];
  print([...tests.map(({ name, traces }) => `${name} (${traces.length})`), "mean", "recipe"].join("\t"));
  await withBundledLens(async (analyser) => {
    for (const recipe of RECIPES) {
      const aurocs: number[] = [];
      for (const test of tests) {
        const others = training.filter((set) => set !== test);
        const { probe } = await trainProbe(analyser, others, { name: "candidate", ...recipe }, TASK);
        aurocs.push((await evaluate(analyser, probe, test)).auroc ?? NaN);
      }
      print([...[...aurocs, mean(aurocs)].map((auroc) => auroc.toFixed(3)), JSON.stringify(recipe)].join("\t"));
    }
  });
}

void new Command("tsx scripts/probes/choose.ts")
  .argument("<data>", "the folder of public data")
  .action(main)
  .parseAsync();
