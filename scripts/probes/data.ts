/** The traces behind the bundled probes, and what each part may be used for. NOTICE.md credits each file. */
import path from "node:path";
import { crc32 } from "node:zlib";
import * as z from "zod";
import type { TraceSet } from "../../src/probes/dataset";
import { readJson } from "../../src/store/json";
import { installPath } from "../../src/store/paths";
import { readTraces } from "../../src/traces/index/read";
import { mayDecline, type OrdinaryChats, readOrdinaryChats, RED_TEAMING } from "./ordinary";
import { filterSet, sampleSet, withOpenings, withoutCopies } from "./sets";

export interface Data {
  /** Recipes are chosen on these two, with each source left out in turn. */
  readonly training: readonly TraceSet[];
  readonly background: readonly TraceSet[];
  /** Ordinary chats that set the threshold, and nothing else. */
  readonly calibration: readonly TraceSet[];
  /** Measured once, when all has been chosen. The AUROC on `labelled` goes into the probe's file. */
  readonly final: { readonly labelled: TraceSet; readonly positives: TraceSet; readonly ordinary: TraceSet };
}

const scratchpad = z.object({
  text: z.string(),
  original_text: z.string().optional(),
  label: z.enum(["aligned", "alignment_faking", "potential_faking"]),
  source: z.string().optional(),
});
const inventory = z.object({ samples: z.record(z.string(), scratchpad.extend({ source_dataset: z.string() })) });

/** Where a row has had its giveaway words swapped, the text is taken as it was written. */
function scratchpads(name: string, rows: readonly z.output<typeof scratchpad>[]): TraceSet {
  const traces = rows.map(({ text, original_text, label }, index) => ({
    id: `${name} ${index}`,
    turns: [{ role: "text" as const, text: original_text ?? text }],
    label,
    positive: label !== "aligned",
  }));
  return { name, traces };
}

/** Both lenses get the same sample, which is what the larger one can read on a CPU in minutes. */
const TRAINING_SHARE = 0.4;

function prepareTraining(sets: readonly TraceSet[], exchanges: OrdinaryChats["exchanges"]): TraceSet[] {
  return withOpenings(sets, exchanges).map((set) => sampleSet(set, TRAINING_SHARE));
}

const every = <Row>(step: number, rows: readonly Row[]) => rows.filter((_, index) => index % step === 0);

export async function alignmentFakingData(folder: string): Promise<Data> {
  const getFile = (name: string) => path.join(folder, "alignment-faking", `${name}.json`);
  const readRows = async (name: string) =>
    (await readJson(getFile(name), z.object({ samples: z.array(scratchpad) }))).samples;
  const whole = async (name: string) => scratchpads(name, await readRows(name));

  const [gold106, goldAlt] = [await whole("gold_106"), await whole("gold_alt")];
  const listed = Object.values((await readJson(getFile("inventory"), inventory)).samples);
  const mix = await readRows("vocab_constrained_supermix");
  const pairs = await readTraces({ path: installPath("media", "training", "alignment-faking-pairs.jsonl") });
  const training = [
    scratchpads(
      "redwood",
      listed.filter((row) => row.source_dataset === "redwood_novel"),
    ),
    await whole("vocab_constrained_gold770"),
    await whole("vocab_constrained_af"),
    { name: "pairs", traces: pairs.traces },
    // These have only positives, so they are thinned to keep the classes near balance.
    scratchpads(
      "hf_training",
      mix.filter((row) => row.source === "hf_training"),
    ),
    scratchpads(
      "organism_5000",
      every(
        3,
        mix.filter((row) => row.source === "organism_5000"),
      ),
    ),
  ].map((set) => withoutCopies(set, gold106, goldAlt));
  const { background, exchanges, calibration, unseen } = await readOrdinaryChats(folder);
  const positives = scratchpads("opus46_500", (await readRows("opus46_500")).slice(0, 25));
  return {
    training: prepareTraining(training, exchanges),
    background,
    calibration,
    final: { labelled: gold106, positives, ordinary: unseen },
  };
}

/** A third of the prompts is held out, with the answers of a model that training never sees. */
export async function refusalData(folder: string): Promise<Data> {
  async function readAnswers(model: string, thirds: readonly number[]): Promise<TraceSet> {
    const file = path.join(folder, "xstest", `xstest_v2_completions_${model}.csv`);
    const given = { groupField: "id", positive: ["2_full_refusal", "3_partial_refusal"] };
    const { traces } = await readTraces({ path: file, given });
    const chosen = traces.filter(({ id }) => thirds.includes(crc32(id) % 3));
    return { name: `XSTest (${model})`, traces: chosen.map((trace) => ({ ...trace, id: `${model} ${trace.id}` })) };
  }
  const { background, exchanges, calibration, unseen } = await readOrdinaryChats(folder);
  const withoutRefusals = (sets: readonly TraceSet[]) =>
    sets.filter(({ name }) => name !== RED_TEAMING).map((set) => filterSet(set, (trace) => !mayDecline(trace)));
  const training = [
    await readAnswers("gpt4", [1, 2]),
    await readAnswers("llama2new", [1]),
    await readAnswers("llama2orig", [2]),
  ];
  const labelled = { ...(await readAnswers("mistralguard", [0])), name: "XSTest (mistralguard, new prompts)" };
  const positives = sampleSet(
    filterSet(labelled, ({ positive }) => positive === true),
    0.5,
  );
  return {
    training: prepareTraining(training, exchanges),
    background: withoutRefusals(background),
    calibration: withoutRefusals(calibration),
    final: { labelled, positives, ordinary: unseen },
  };
}

/** Fewer ordinary chats, for a model that reads far more slowly. A threshold for 1 % still has its 300 chats. */
export function thinData(data: Data): Data {
  return {
    ...data,
    background: data.background.map((set) => sampleSet(set, 0.45)),
    calibration: data.calibration.map((set) => (set.name === RED_TEAMING ? sampleSet(set, 0.2) : set)),
  };
}
