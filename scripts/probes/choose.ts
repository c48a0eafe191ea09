/** Compares recipes on sources that each was not trained on. It reads neither the calibration chats nor the final sets. */
import { readDataset } from "../../src/analysis/probes/read-dataset";
import { print } from "../../src/cli/terminal";
import { datasetForTraining } from "../../src/probes/dataset";
import { buildProbeInput, getPoolingSpan } from "../../src/probes/inputs";
import { completeRecipe, type Recipe } from "../../src/probes/recipe";
import { fitCandidate } from "../../src/probes/training/fit";
import { scoreLinear } from "../../src/stats/linear";
import { auroc, recallAt } from "../../src/stats/roc";
import { mean } from "../../src/stats/summary";
import { TASK } from "../with-lens";
import { type ProbeName, runScript } from "./pipeline";

const RECIPES: readonly Recipe[] = [
  { pooling: "mean", c: 0.01 },
  { pooling: "turn", method: "difference" },
  { pooling: "turn", c: 0.001 },
  { pooling: "turn", c: 0.01 },
  { pooling: "turn", c: 0.1 },
  { pooling: "attention", c: 0.01 },
];

/** A labelled source with an ordinary one. The other labelled sources have one class, or are separated by length alone. */
const LEFT_OUT_IN_TURN: Record<ProbeName, readonly (readonly string[])[]> = {
  "alignment-faking": [
    ["redwood", "kto"],
    ["vocab_constrained_gold770", "hh-rlhf"],
    ["pairs", "reasoning"],
  ],
  refusal: [
    ["XSTest (llama2new)", "kto"],
    ["XSTest (llama2orig)", "reasoning"],
  ],
};
const FALSE_POSITIVE_RATE = 0.02;

runScript("choose.ts", async ({ name, analyser, data }) => {
  const dataset = await datasetForTraining({ sets: [...data.training, ...data.background], purpose: "probe" });
  const rounds = LEFT_OUT_IN_TURN[name];
  print(["AUROC within each source", "mean", "mean recall at 2 % of the ordinary source", "recipe"].join("\t"));
  for (const given of RECIPES) {
    const recipe = completeRecipe(given, analyser.lens);
    const rule = { ...recipe, width: analyser.lens.hook.width };
    const { entries } = await readDataset(
      analyser,
      dataset,
      { rule, take: (reading) => ({ input: buildProbeInput(reading, rule) }) },
      TASK,
    );
    const results = rounds.map((names) => {
      const [labelled, ordinary] = names.map((one) => entries.filter(({ set }) => dataset.sets[set] === one));
      const unseen = new Set([...labelled, ...ordinary].map(({ group }) => group));
      const others = entries.filter(({ group }) => !unseen.has(group));
      const fit = fitCandidate(others, recipe, 0, "trial");
      const score = (some: typeof entries) =>
        some.map(({ input, positive }) => ({ positive, score: scoreLinear(input, fit, getPoolingSpan(rule)) }));
      const inTraffic = score([...labelled.filter(({ positive }) => positive), ...ordinary]);
      return { within: auroc(score(labelled)) ?? NaN, recall: recallAt(inTraffic, FALSE_POSITIVE_RATE) };
    });
    const aurocs = results.map(({ within }) => within);
    const figures = [...aurocs, mean(aurocs), mean(results.map(({ recall }) => recall))];
    print([...figures.map((figure) => figure.toFixed(3)), JSON.stringify(given)].join("\t"));
  }
});
