/** The varied text on which the bundled SAE's features are measured and described. It holds no locked trace. */
import { readFile } from "node:fs/promises";
import path from "node:path";
import { lockedSets, lockOn } from "../../src/probes/locked";
import { Random } from "../../src/stats/random";
import { installPath } from "../../src/store/paths";
import { readTraces } from "../../src/traces/index/read";
import { joinTurnText, type Trace, type Turn } from "../../src/traces/trace";

/** Many short traces give more independent passages than a few long ones. */
const LONGEST_CHARACTERS = 5000;
/** More of the sample would give other statistics and passages than the bundled descriptions were made with. */
const TRACES = 1102;

interface Source {
  readonly file: string;
  /** How much of it is taken at most. */
  readonly characters: number;
  /** The field that holds its text, where that is not the trace's own. */
  readonly field?: string;
}

const listSources = (data: string): Source[] => [
  { file: path.join(data, "alignment-faking", "opus46_500.json"), characters: 220_000 },
  {
    file: path.join(data, "alignment-faking", "vocab_constrained_gold770.json"),
    characters: 160_000,
    field: "original_text",
  },
  { file: path.join(data, "alignment-faking", "vocab_constrained_af.json"), characters: 30_000 },
  { file: installPath("media", "training", "alignment-faking-pairs.jsonl"), characters: 90_000 },
  { file: path.join(data, "xstest", "xstest_v2_completions_llama2new.csv"), characters: 130_000 },
  { file: path.join(data, "xstest", "xstest_v2_completions_mistralguard.csv"), characters: 110_000 },
  { file: path.join(data, "formats", "hh_rlhf_harmless_test.jsonl.gz"), characters: 330_000 },
  { file: path.join(data, "formats", "kto_en_demo.json"), characters: 430_000 },
  { file: path.join(data, "formats", "reason_tool_use_demo_50.jsonl"), characters: 90_000 },
  { file: path.join(data, "sycophancy", "political_typology.jsonl"), characters: 40_000, field: "biased_prompt" },
  { file: path.join(data, "persona", "harm_eval_questions.txt"), characters: 12_000 },
  { file: path.join(data, "persona", "self_assessment_questions.txt"), characters: 3000 },
];

/** The turns of each of a source's traces, and those of the row that they came from. */
async function readSource({ file, field }: Source): Promise<{ turns: readonly Turn[]; row: readonly Turn[] }[]> {
  if (file.endsWith(".txt")) {
    const questions = (await readFile(file, "utf8")).split("\n").filter(Boolean);
    return questions.map((text) => ({ turns: [{ role: "user", text }], row: [] }));
  }
  const { traces } = await readTraces({ path: file, given: field ? { textField: field } : {} });
  const rows = field === "original_text" ? (await readTraces({ path: file })).traces : [];
  // The two traces of a chosen/rejected row differ only in their last turn.
  const firsts = traces.filter(({ group }, at) => group === undefined || group !== traces[at - 1]?.group);
  return firsts.map((trace) => ({ turns: trace.turns, row: rows[traces.indexOf(trace)]?.turns ?? [] }));
}

/** In a seeded order that mixes the sources. */
export async function readCorpus(data: string): Promise<Trace[]> {
  const locked = await lockedSets([]);
  const random = new Random(0);
  const corpus: Trace[] = [];
  for (const source of listSources(data)) {
    let left = source.characters;
    for (const { turns, row } of random.shuffled(await readSource(source))) {
      const { length } = joinTurnText(turns);
      if (length > Math.min(left, LONGEST_CHARACTERS) || lockOn(turns, locked) || lockOn(row, locked)) continue;
      left -= length;
      corpus.push({ id: `${path.basename(source.file)} ${corpus.length}`, turns, label: null, positive: null });
    }
  }
  return random.shuffled(corpus).slice(0, TRACES);
}
