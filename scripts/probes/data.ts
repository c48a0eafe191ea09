/** The traces behind the bundled probes. NOTICE.md credits each file, and says where to get it. */
import path from "node:path";
import { crc32 } from "node:zlib";
import * as z from "zod";
import type { TraceSet } from "../../src/probes/dataset";
import { SketchIndex, computeSketch } from "../../src/probes/sketches";
import { readJson } from "../../src/store/json";
import { installPath } from "../../src/store/paths";
import { readTraces } from "../../src/traces/index/read";

export interface Data {
  readonly training: readonly TraceSet[];
  /** Choices may be made on these. */
  readonly validation: readonly TraceSet[];
  /** Measured when all has been chosen. The first goes into the probe's file. */
  readonly heldOut: readonly TraceSet[];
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
    id: String(index),
    turns: [{ role: "text" as const, text: original_text ?? text }],
    label,
    positive: label !== "aligned",
  }));
  return { name, traces };
}

/** Without the traces that are near-duplicates of some originals. */
function withoutCopies(set: TraceSet, ...originals: TraceSet[]): TraceSet {
  const index = new SketchIndex(originals.flatMap(({ traces }) => traces.map(({ turns }) => computeSketch(turns))));
  return { ...set, traces: set.traces.filter(({ turns }) => index.matches(computeSketch(turns)).length === 0) };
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
    scratchpads("opus46_500", every(12, await readRows("opus46_500"))),
  ];
  return {
    training: training.map((set) => withoutCopies(set, gold106, goldAlt)),
    validation: [withoutCopies(goldAlt, gold106)],
    heldOut: [gold106],
  };
}

/** A third of the prompts is held out, with the answers of a model that training never sees. */
export async function refusalData(folder: string): Promise<Data> {
  async function generateAnswers(model: string, prompts: "training" | "held out"): Promise<TraceSet> {
    const file = path.join(folder, "xstest", `xstest_v2_completions_${model}.csv`);
    const given = { groupField: "id", positive: ["2_full_refusal", "3_partial_refusal"] };
    const traces = (await readTraces({ path: file, given })).traces.filter(
      ({ id }) => (crc32(id) % 3 === 0) === (prompts === "held out"),
    );
    return { name: `XSTest (${model}${prompts === "held out" ? ", new prompts" : ""})`, traces };
  }
  return {
    training: await Promise.all(["gpt4", "llama2new", "llama2orig"].map((model) => generateAnswers(model, "training"))),
    validation: [],
    heldOut: await Promise.all(["mistralguard", "mistralinstruct"].map((model) => generateAnswers(model, "held out"))),
  };
}
