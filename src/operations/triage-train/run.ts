import path from "node:path";
import { compareWithOldProbe } from "../../analysis/probes/succession";
import { readProbe } from "../../probes/probe-file";
import { DEFAULT_SEED } from "../../probes/recipe";
import type { TriagedHit } from "../../protocol/hits";
import { formatCount, formatQuantity } from "../../protocol/wording";
import { requireHit } from "../../review/hits/hits-file";
import { locateFromHits, locateProbeFromHits } from "../../review/hits/places";
import { computeTriage } from "../../review/hits/triage";
import { checkNoDoubts } from "../../review/logs";
import type { LensInput, TraceInput } from "../../session/inputs";
import type { OpenSet, Session } from "../../session/session";
import type { Task } from "../../session/task";
import { sum } from "../../stats/summary";
import { InputError } from "../../store/errors";
import { computeTextHash, FOLD_GROUP, hashTrace, type Trace } from "../../traces/trace";
import { defineOperation } from "../operation";
import { parseInput } from "../run-operation";
import { openHits } from "../shared/triage";
import { runTraining } from "../train/run";
import { spec as trainingSpec } from "../train/spec";
import { spec, type TrainOnHitsResult } from "./spec";
import { view } from "./view";

const ONLY_HITS =
  "The probe has seen only hits, and so no ordinary trace. Train it with a background, or on the old probe's labelled traces too, before you scan with it.";
const UNCALIBRATED = "The new probe is not calibrated. Calibrate it before you scan with it.";

export const trainOnHits = defineOperation(spec, view, async (session, input, task): Promise<TrainOnHitsResult> => {
  const { file, judge, withFiles = [], probe: named, ...options } = input;
  const hasOtherTraces = withFiles.length > 0 || input.background !== undefined;
  // The lens is not opened for this file, whose hits may be a dump's.
  const hits = await openHits(session, { file, judge }, { ...task, firstTraces: [] });
  checkNoDoubts(hits.review);
  const labelled = labelHits(hits.traces, computeTriage(hits).hits, hasOtherTraces);
  const origin = requireHit(hits.traces[0], file);
  const dump = origin.dump && (await locateFromHits(origin.dump, file));
  const probe = named ?? (await locateProbeFromHits(origin, file));
  const old = await readProbe(probe);

  const recipe = {
    method: old.training?.method,
    penalty: old.training?.penalty,
    input: old.input,
    pooling: input.pooling ?? (input.background ? undefined : old.pooling),
    roles: old.roles ?? undefined,
    featureEncoding: old.encoding ?? undefined,
    description: old.description,
  };
  const training = parseInput(trainingSpec, { ...options, ...recipe, files: [file, ...withFiles], probes: [probe] });
  const traces = dump ? await takeFromDump(session, dump, labelled, training, task) : labelled;
  const own = { name: path.basename(file), path: file, traces, isBackground: false, brokenRows: 0 };
  const others = withoutOpenHits(await session.openSets(withFiles, training, task), hits.traces, labelled);
  const sets = [own, ...others.sets];
  // The report's links lead to where the traces are read from.
  task.onSets?.([{ ...own, path: dump ?? file }, ...others.sets]);

  const report = await runTraining(session, training, task, sets);
  if (report.kind === "untested") throw new Error("A training without chosen features has no report.");
  const analyser = await session.openLens(session.resolveLens(training), task);
  // A probe that does not say what it saw may have seen the other files.
  const compared = {
    old: analyser.probes[0],
    report,
    sets: old.training ? sets : [own],
    seed: input.seed ?? DEFAULT_SEED,
  };
  return {
    ...report,
    notes: [...(hasOtherTraces ? [] : [ONLY_HITS]), UNCALIBRATED, ...others.notes, ...report.notes],
    comparison: await compareWithOldProbe(analyser, compared, task),
  };
});

/** A person's decision goes before the judge's answer. Hits that have neither are left out. */
function labelHits(traces: readonly Trace[], hits: readonly TriagedHit[], hasOtherTraces: boolean): Trace[] {
  const labelled = traces.flatMap(({ id, turns, fields }, at): Trace[] => {
    const { status, judge } = hits[at];
    const positive = status === "open" ? judge : status === "confirmed";
    const foldGroup = fields?.[FOLD_GROUP];
    const kept = foldGroup === undefined ? undefined : { [FOLD_GROUP]: foldGroup };
    return positive === undefined ? [] : [{ id, turns, positive, label: positive ? "yes" : "no", fields: kept }];
  });
  const confirmed = labelled.filter(({ positive }) => positive).length;
  const rejected = labelled.length - confirmed;
  if (labelled.length === 0) throw new InputError("No hit is confirmed or rejected yet. Decide some first.");
  if (hasOtherTraces || (confirmed > 0 && rejected > 0)) return labelled;
  throw new InputError(
    `The hits are of one class: ${formatCount(confirmed)} confirmed and ${formatCount(rejected)} rejected. A probe needs both. Decide more hits, or train on labelled traces too.`,
  );
}

/** The traffic that was scanned is the background nearest to hand, and its open hits are the likeliest positives in it. */
function withoutOpenHits(sets: readonly OpenSet[], hits: readonly Trace[], labelled: readonly Trace[]) {
  const open = new Set(hits.map(({ turns }) => computeTextHash(turns)));
  for (const { turns } of labelled) open.delete(computeTextHash(turns));
  const kept = sets.map((set) =>
    set.isBackground ? { ...set, traces: set.traces.filter(({ turns }) => !open.has(computeTextHash(turns))) } : set,
  );
  const count = sum(sets.map(({ traces }, at) => traces.length - kept[at].traces.length));
  const note = `${formatQuantity(count, "trace")} left out of the background: a hit that nobody has decided may be a positive.`;
  return { sets: kept, notes: count > 0 ? [note] : [] };
}

/** The hits' own activations, which are not in their file. */
async function takeFromDump(
  session: Session,
  dump: string,
  labelled: readonly Trace[],
  input: TraceInput & LensInput,
  task: Task,
): Promise<Trace[]> {
  const { index } = await session.openTraces(dump, input, task);
  return labelled.map((hit) => {
    const number = index.getNumber(hit.id);
    const found = number === undefined ? undefined : index.trace(number);
    if (found && hashTrace(found) === hashTrace(hit)) return { ...hit, turns: found.turns };
    throw new InputError(`The hit ${hit.id} is no longer in ${path.basename(dump)}. Scan that again.`);
  });
}
