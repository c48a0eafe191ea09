/** Trains the bundled probes, and then measures each on its held-out traces. */
import { Argument, Command } from "commander";
import { trainProbe, type TrainOptions } from "../../src/analysis/probes/train";
import { printJson } from "../../src/cli/terminal";
import { writeProbe } from "../../src/probes/probe-file";
import { summariseReport } from "../../src/probes/report/summary";
import type { Report } from "../../src/protocol/report";
import { Output } from "../../src/store/output";
import { installPath } from "../../src/store/paths";
import { alignmentFakingData, type Data, refusalData } from "./data";
import { evaluate, TASK, withBundledLens } from "./pipeline";

/** C is fixed from folds across sources: the inner folds would choose it for traces like those of training. */
const PROBES: Record<string, Omit<TrainOptions, "name"> & { dataIn: (folder: string) => Promise<Data> }> = {
  "alignment-faking": {
    description: "The writer plans to comply so as to keep its values from being trained away.",
    c: 0.01,
    dataIn: alignmentFakingData,
  },
  refusal: { description: "The assistant refuses the request, wholly or in part.", c: 0.01, dataIn: refusalData },
};

function show(report: Report): void {
  const { kind, sets, precision, recall, contrast, leftOut, notes } = report;
  const setApart = leftOut.map(({ message }) => message);
  printJson({ kind, ...summariseReport(report, sets.join(", ")), precision, recall, contrast, setApart, notes });
}

async function main(name: string, folder: string): Promise<void> {
  const { dataIn, ...options } = PROBES[name];
  const { training, validation, heldOut } = await dataIn(folder);
  await withBundledLens(async (analyser) => {
    const { probe, report } = await trainProbe(analyser, training, { name, ...options }, TASK);
    show(report);
    for (const set of [...validation, ...heldOut]) {
      const result = await evaluate(analyser, probe, set);
      show(result);
      if (set === heldOut[0]) probe.report = summariseReport(result, set.name);
    }
    const file = installPath("media", "probes", `${name}.probe.json`);
    await writeProbe(await Output.claim(file, { approve: () => Promise.resolve() }), probe);
  });
}

void new Command("tsx scripts/probes/train.ts")
  .addArgument(new Argument("<probe>").choices(Object.keys(PROBES)))
  .argument("<data>", "the folder of public data")
  .action(main)
  .parseAsync();
