/** What the scripts share: their arguments, the lens, and the traces. */
import { Argument, Command, Option } from "commander";
import type { Analyser, AnalyserOptions } from "../../src/analysis/analyser";
import { printJson } from "../../src/cli/terminal";
import { BUNDLED, LARGER_LENS, LARGER_LENS_PARTS, locateBundledProbe } from "../../src/lenses/bundled";
import { type ProbeContent, writeProbe } from "../../src/probes/probe-file";
import { summariseReport } from "../../src/probes/report/summary";
import type { Report } from "../../src/protocol/report";
import { Output } from "../../src/store/output";
import { BUNDLED_PARTS, TASK, withLens } from "../with-lens";
import { alignmentFakingData, type Data, refusalData, thinData } from "./data";

const READERS = { "alignment-faking": alignmentFakingData, refusal: refusalData };
export type ProbeName = keyof typeof READERS;

/** Each is named by its parts, so that it opens without the probes that are being made. */
const LENSES: Record<string, AnalyserOptions> = {
  [BUNDLED]: BUNDLED_PARTS,
  [LARGER_LENS]: { ...LARGER_LENS_PARTS, precision: "fast" },
};

export interface Work {
  readonly name: ProbeName;
  readonly analyser: Analyser;
  readonly data: Data;
  /** Where the probe is shipped. */
  readonly file: string;
}

export function runScript(script: string, run: (work: Work) => Promise<void>): void {
  void new Command(`tsx scripts/probes/${script}`)
    .addArgument(new Argument("<probe>").choices(Object.keys(READERS)))
    .argument("<data>", "the folder of public data")
    .addOption(new Option("--lens <name>").choices(Object.keys(LENSES)).default(BUNDLED))
    .action(async (name: ProbeName, folder: string, { lens }: { lens: string }) => {
      const whole = await READERS[name](folder);
      const data = lens === BUNDLED ? whole : thinData(whole);
      await withLens(LENSES[lens], (analyser) =>
        run({ name, analyser, data, file: locateBundledProbe(name, analyser.lens.model.name) }),
      );
    })
    .parseAsync();
}

export async function saveProbe(file: string, probe: ProbeContent): Promise<void> {
  await writeProbe(await Output.claim(file, TASK), probe);
}

export function printReport(report: Report): void {
  const { kind, sets, traces, threshold, flagRate, precision, recall, opening, background, leftOut } = report;
  const summary = summariseReport(report, sets.join(", "));
  const setApart = leftOut.map(({ message }) => message);
  printJson({ kind, sets, traces, ...summary, threshold, flagRate, precision, recall, opening, background, setApart });
}
