import chalk from "chalk";
import { Command } from "commander";
import { findColourScales } from "../../analysis/colour-scales";
import { describeEvidence, describeReader, formatScore, showOnOneLine } from "../../analysis/wording";
import { stampPrecision } from "../../engine/devices";
import type { Curve } from "../../probes/curve";
import { UsageError } from "../../store/errors";
import { analysed } from "../analysed";
import { buildAnalyserOptions, type LensOptions, withAnalyser, withLensOptions } from "../lens-options";
import { note, print, printJson } from "../terminal";
import { chosenTraces, leadingColumns, type TraceOptions, withBatchOptions } from "../trace-options";

const cell = (text: string, probeName: string) => text.padStart(Math.max(probeName.length, 10));

function scoreCell({ score, isFlagged, probe }: Curve): string {
  return cell(`${score === null ? "–" : formatScore(score)} ${isFlagged ? "*" : " "}`, probe.name);
}

export const scoreCommand = withLensOptions(withBatchOptions(new Command("score")))
  .description("give each trace's score under each probe")
  .action(async (file: string, options: TraceOptions & LensOptions) => {
    const traces = await chosenTraces(file, options);
    if (traces.length === 0) return;
    await withAnalyser(buildAnalyserOptions(options), async (analyser) => {
      const { probes, lens } = analyser;
      if (probes.length === 0) throw new UsageError("This lens has no probes. Name one with --probe.");
      const columns = leadingColumns(traces);
      if (!options.json)
        print(chalk.bold([columns.header, ...probes.map(({ name }) => cell(showOnOneLine(name), name))].join("  ")));
      for await (const [trace, { scores, curves, notices }] of analysed(analyser, traces)) {
        if (options.json)
          printJson({
            id: trace.id,
            label: trace.label,
            scores,
            ...stampPrecision(analyser.precision),
            ...(notices.length > 0 && { notices }),
          });
        else print([columns.of(trace), ...curves.map(scoreCell)].join("  "));
      }
      // The editor takes its colours from a passage, and with that in the cache it needs no model for these traces.
      if (options.shard) await findColourScales(analyser);
      if (options.json) return;
      note("\n* is above the probe's threshold.");
      for (const probe of probes) note(`${probe.name}: ${describeEvidence(probe)}`);
      note(describeReader(lens));
    });
  });
