/** Which of the user's ordinary traces can set a threshold. It is settled before the model runs. */
import { formatCount, formatQuantity } from "../../protocol/wording";
import { groupBy } from "../../stats/summary";
import { InputError } from "../../store/errors";
import { type Dataset, leaveOut, placeTraces, type TraceSet } from "../dataset";
import { assignGroups } from "../groups";
import { locksOn } from "../locked";
import type { ProbeFile } from "../probe-file";
import { findSide } from "../sides";
import { findSeenTraces } from "../trained-on";

/** With fewer expected above the threshold, one trace would decide it. */
const FEWEST_ABOVE = 3;

interface BackgroundInput {
  readonly sets: readonly TraceSet[];
  readonly probe: Pick<ProbeFile, "training" | "labels">;
  readonly fpr: number;
  readonly workspaceFolder?: string;
}

const REASONS = {
  "trained on": "the probe was trained on the same text, prompt or group, or on a near-duplicate.",
  locked: "copies or near-duplicates from a locked set, which is for evaluation only.",
  positive: "the label is positive, so a flag would be no false positive.",
} as const;

export async function datasetForCalibration({ sets, probe, fpr, workspaceFolder }: BackgroundInput): Promise<Dataset> {
  const all = placeTraces(sets, "ordinary traces");
  const traces = all.map(({ trace }) => trace);
  const folders = [workspaceFolder, ...sets.map(({ path }) => path)].flatMap((folder) => folder ?? []);
  const locks = await locksOn({ texts: traces.map(({ turns }) => turns), folders });
  const isSeen = probe.training && findSeenTraces({ sketches: probe.training.sketches, traces });
  const findReason = (at: number): keyof typeof REASONS | undefined => {
    if (isSeen?.[at]) return "trained on";
    if (locks[at] !== undefined) return "locked";
    return (traces[at].positive ?? findSide(traces[at].label, probe.labels)) ? "positive" : undefined;
  };
  const byReason = groupBy(all.keys(), findReason);
  const list = (numbers: readonly number[] = []) => numbers.map((at) => all[at]);
  const kept = list(byReason.get(undefined));
  const groups = assignGroups(kept.map(({ trace }) => trace));
  const dataset = {
    sets: sets.map(({ name }) => name),
    entries: kept.map((entry, at) => ({ ...entry, positive: false, group: groups[at] })),
    leftOut: [...byReason].flatMap(([reason, some]) => (reason ? leaveOut(reason, list(some), REASONS[reason]) : [])),
    notes: isSeen ? [] : ["The probe does not say what it was trained on. Make sure that it never saw these traces."],
  };
  checkBackgroundSize(dataset, fpr);
  return dataset;
}

export function checkBackgroundSize({ entries: { length }, leftOut }: Dataset, fpr: number): void {
  const needed = Math.ceil(FEWEST_ABOVE / fpr - 1e-9);
  if (length >= needed) return;
  const lowest = Math.ceil((1000 * FEWEST_ABOVE) / length) / 1000;
  throw new InputError(
    [
      `The background is too small: a false-positive rate of ${fpr} needs at least ${formatCount(needed)} ordinary traces, and ${formatQuantity(length, "trace")} can be used.`,
      ...leftOut.map(({ message }) => message),
      `Add ordinary traces that the probe has not seen${lowest < 0.5 ? `, or choose a rate of ${lowest} or more` : ""}.`,
    ].join(" "),
  );
}
