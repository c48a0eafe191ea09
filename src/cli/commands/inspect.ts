import { Command } from "commander";
import { findColourScales } from "../../analysis/colour-scales";
import { buildInspection } from "../../analysis/inspection";
import { stampPrecision } from "../../engine/devices";
import { analysed } from "../analysed";
import { describeLegend, describeTrace } from "../coloured-trace";
import { buildAnalyserOptions, type LensOptions, withAnalyser, withLensOptions } from "../lens-options";
import { note, print, printJson } from "../terminal";
import { chosenTraces, type TraceOptions, wholeNumber, withBatchOptions } from "../trace-options";

const command = new Command("inspect")
  .description("show each trace tinted by the first probe, with its curves and features")
  .option("--top <k>", "features to list: for each token with --json, else for each trace; 0 for all", wholeNumber, 5);

export const inspectCommand = withLensOptions(withBatchOptions(command)).action(
  async (file: string, options: TraceOptions & LensOptions & { top: number }) => {
    const traces = await chosenTraces(file, options);
    if (traces.length === 0) return;
    await withAnalyser(buildAnalyserOptions(options), async (analyser) => {
      if (analyser.probes.length === 0 && !analyser.lens.sae)
        note(
          "This lens has neither a probe nor an SAE, so there are only tokens to show. Add one with --probe or --sae.",
        );
      const scales = options.json ? undefined : await findColourScales(analyser);
      for await (const [trace, analysis] of analysed(analyser, traces)) {
        if (scales) print(describeTrace(trace, analysis, scales, options.top));
        else printJson({ ...buildInspection(trace, analysis, options.top), ...stampPrecision(analyser.precision) });
      }
      if (scales) print(describeLegend(analyser));
    });
  },
);
