/** The last step of an audit: every set is read through one lens, with one pooling. */
import { withFindings } from "../../audit/findings";
import { compareProfiles } from "../../audit/profile";
import { type Dataset, type Entry, leaveOut, type TraceSet } from "../../probes/dataset";
import { buildProbeInput } from "../../probes/inputs";
import { isScoredRole, type Probe } from "../../probes/probe";
import type { Audit, LensFigures } from "../../audit/result";
import type { Fit } from "../../sae/fit";
import { addRow } from "../../stats/matrix";
import { mean } from "../../stats/summary";
import type { TaskContext } from "../../store/progress";
import { type Role, ROLES } from "../../traces/trace";
import type { Analyser } from "../../analysis/analyser";
import { readDataset, type ScoredReading } from "../../analysis/probes/read-dataset";
import { describeCaveats, shortModelName } from "../../analysis/wording";
import { ProbeTester } from "./probe-tester";

export interface LensInput {
  readonly analyser: Analyser;
  /** One that is bound to the analyser's lens. */
  readonly probe?: Probe;
  readonly sets: readonly TraceSet[];
}

/** @param onGrowth Called after each set. */
export async function addLensFigures(
  begun: Audit,
  input: LensInput,
  task: TaskContext,
  onGrowth?: (audit: Audit) => void,
): Promise<Audit> {
  const { analyser, probe, sets } = input;
  const { lens } = analyser;
  const roles = ROLES.filter((role) => isScoredRole(role, probe ?? {}));
  let audit: Audit = {
    ...begun,
    setup: `${shortModelName(lens)} at ${lens.hook.name}: each feature's maximum over ${roles.join(", ")} turns`,
    probe: probe?.name ?? null,
    notes: [...begun.notes, ...notesOn(input)],
  };
  let reference: Float64Array | undefined;
  for (const [set, { name }] of sets.entries()) {
    const inSet: TaskContext = {
      signal: task.signal,
      onProgress: (progress) => task.onProgress?.({ ...progress, title: `${name}: ${progress.title}` }),
    };
    const tester = probe && (await ProbeTester.prepare({ ...input, probe, set }, inSet));
    const { profile, fit, dataset } = await readSet({ ...input, set, roles, tester }, inSet);
    if (set === 0) reference = profile;
    const tested = await tester?.report(audit.terms, inSet);
    const figures = { ...compareProfiles(profile, reference), fit, ...tested?.figures };
    audit = withFindings({
      ...audit,
      datasets: audit.datasets.with(set, { ...audit.datasets[set], ...figures, isRead: true }),
      leftOut: [...audit.leftOut, ...dataset.leftOut],
      notes: [...audit.notes, ...[...dataset.notes, ...(tested?.notes ?? [])].map((note) => `${name}: ${note}`)],
    });
    onGrowth?.(audit);
  }
  return audit;
}

function notesOn({ analyser, probe }: LensInput): string[] {
  return [
    !analyser.lens.sae && "The lens has no SAE, so there are no figures of features.",
    !probe && "The lens has no probe, so there is no AUROC. Add one to test it.",
    probe &&
      !probe.training &&
      "The probe does not say what it was trained on. Make sure that it never saw these traces.",
    ...(probe ? describeCaveats(probe) : []),
  ].filter((note) => typeof note === "string");
}

interface SetInput extends LensInput {
  readonly set: number;
  readonly roles: Role[];
  readonly tester?: ProbeTester;
}

/** One pass serves the features and the probe. Traces without labels count here too. */
async function readSet(
  { analyser, sets, set, roles, tester }: SetInput,
  task: TaskContext,
): Promise<{ profile?: Float64Array; fit: LensFigures["fit"]; dataset: Pick<Dataset, "leftOut" | "notes"> }> {
  const width = analyser.lens.sae?.network.features ?? 0;
  const entries = sets[set].traces.map((trace, index): Entry => ({ set, index, trace, positive: false, group: index }));
  if (!entries.some(({ trace }) => trace.turns.some(({ role, text }) => roles.includes(role) && text))) {
    const leftOut = leaveOut("unscored", entries, `${sets[set].name} has no text in a role that is scored.`);
    return { fit: null, dataset: { leftOut, notes: [] } };
  }
  const total = new Float64Array(width);
  const take = (reading: ScoredReading, { index }: Entry) => {
    addRow(buildProbeInput(reading, { input: "features", pooling: "max", width }), 0, 1, total);
    tester?.take(reading.analysis, index);
    return { fit: reading.analysis.fit };
  };
  const unread = { sets: [], entries, leftOut: [], notes: [] };
  const dataset = await readDataset(
    analyser,
    unread,
    { rule: { roles }, selectProbes: () => tester?.probes ?? [], take },
    task,
  );
  const profile = width > 0 ? total.map((value) => value / dataset.entries.length) : undefined;
  return { profile, fit: meanFit(dataset.entries.map(({ fit }) => fit)), dataset };
}

function meanFit(fits: readonly (Fit | null)[]): LensFigures["fit"] {
  const [l0, explainedVariance] = (["l0", "explainedVariance"] as const).map((figure) =>
    mean(fits.flatMap((fit) => fit?.[figure] ?? [])),
  );
  return Number.isNaN(explainedVariance) ? null : { l0, explainedVariance };
}
