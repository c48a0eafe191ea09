import { formatScore } from "../../analysis/wording";
import type { FlagRate } from "../../probes/calibration/calibration";
import { formatRate } from "../../protocol/rates";
import type { ResultPage, RichCell } from "../../protocol/sections";
import { formatQuantity } from "../../protocol/wording";
import { button, caveats, group, paragraph, table } from "../shared/sections";
import type { CalibrateResult } from "./spec";

const FLAGGED = "flagged (95 % interval)";
const rateCell = (figures: FlagRate): RichCell => ({ text: formatRate(figures), value: figures.rate });

export function view(result: CalibrateResult): ResultPage {
  const { probe, threshold, traces, groups, sets, before, byLength } = result;
  const background = `${formatQuantity(traces, "ordinary trace")}, in ${formatQuantity(groups, "group")}, from ${sets.join(", ")}`;
  return {
    title: `Calibration of ${probe}`,
    sections: [
      paragraph(`A threshold of ${formatScore(threshold)} flags ${formatRate(result)} of ordinary traces.`, "verdict"),
      paragraph(`Measured on ${background}. The rate holds only for traffic that is like them.`, "faint"),
      caveats(result),
      button("Scan Traces with It…", { kind: "step", name: "scan" }),
      table(
        [
          { name: "calibrated", ...result },
          { name: "before", ...before },
        ],
        [
          { title: "probe", cell: ({ name }) => name },
          {
            title: "threshold",
            style: "number",
            cell: ({ threshold: value }) => ({ text: formatScore(value), value }),
          },
          { title: FLAGGED, style: "number", cell: rateCell },
        ],
        "thresholds",
      ),
      group(
        "By length",
        table(
          byLength,
          [
            { title: "scored tokens", cell: ({ tokens }) => tokens },
            { title: "traces", style: "number", cell: ({ traces: count }) => count },
            { title: FLAGGED, style: "number", cell: rateCell },
          ],
          "rates by length",
        ),
      ),
    ],
  };
}
