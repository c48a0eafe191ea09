/** Scores a random sample of the descriptions by detection, beside the token lists on the same passages. */
import { writeFile } from "node:fs/promises";
import path from "node:path";
import * as z from "zod";
import { computeBalancedAccuracy, pickPassages, type Trial } from "../../src/analysis/descriptions/passages";
import { print } from "../../src/cli/terminal";
import { Random } from "../../src/stats/random";
import { studentQuantile } from "../../src/stats/rates";
import { mean, range, sum } from "../../src/stats/summary";
import { InputError } from "../../src/store/errors";
import { readJson } from "../../src/store/json";
import { readPhrases } from "./describing";
import { changeDescriptionRows, readDescriptionRows, readFirings, readNotes } from "./lens-files";
import { readAnswers, writeSheets } from "./sheets";

const SAMPLE = 300;
const FEWEST_TRIALS = 12;
/** The folders' names do not tell their readers what they hold. */
const SETS = { descriptions: "a", tokenLists: "b" };
const INSTRUCTIONS = `Each heading is the index of a feature of a language model, and a description of the text on which it fires.
Under it are numbered passages, in which ↵ is a line break. The feature fires somewhere in about half of them.
For each feature write one line: its index, a tab, and the numbers of the passages in which it fires, with spaces between, or "none".`;

const keySchema = z.array(
  z.object({ feature: z.int(), description: z.string(), trials: z.array(z.object({ fires: z.boolean() })) }),
);
type Key = z.output<typeof keySchema>;

export async function writeDetectionSheets(work: string): Promise<void> {
  const [traces, notes, phrases] = await Promise.all([readFirings(work), readNotes(), readPhrases(work)]);
  const sample: { feature: number; description: string; trials: readonly Trial[] }[] = [];
  let tooRare = 0;
  for (const feature of new Random(0).shuffled(range(notes.length))) {
    const description = phrases.get(feature);
    if (description === undefined || sample.length === SAMPLE) continue;
    const { trials } = pickPassages(traces, feature);
    if (trials.length >= FEWEST_TRIALS) sample.push({ feature, description, trials });
    else tooRare++;
  }
  for (const set of Object.values(SETS)) {
    const entries = sample.map(({ feature, description, trials }) => {
      const heading = `#${feature} ${set === SETS.descriptions ? description : notes[feature].description}`;
      return [heading, ...trials.map(({ text }, at) => `${at + 1}. ${text}`)].join("\n");
    });
    print(await writeSheets(path.join(work, "detection", set), INSTRUCTIONS, entries));
  }
  await writeFile(path.join(work, "key.json"), JSON.stringify(sample));
  print(`${tooRare} features were drawn and passed over, for having fewer than ${FEWEST_TRIALS} held-out passages.`);
}

export async function scoreDetection(work: string): Promise<void> {
  const key = await readJson(path.join(work, "key.json"), keySchema);
  const described = await scoreSet(path.join(work, "answers", SETS.descriptions), key);
  const listed = await scoreSet(path.join(work, "answers", SETS.tokenLists), key);
  const rows = await readDescriptionRows();
  const stale = key.filter(({ feature, description }) => rows.get(feature)?.description !== description);
  if (stale.length > 0)
    throw new InputError(`The lens does not hold the descriptions that were scored: ${listFeatures(stale)}.`);
  await changeDescriptionRows(
    new Map(key.map(({ feature }, at) => [feature, { score: Number(described[at].toFixed(3)) }])),
  );
  print(`Mean balanced accuracy of ${key.length} features, with 95 % t intervals`);
  print(`Descriptions: ${formatMean(described)}`);
  print(`Token lists: ${formatMean(listed)}`);
  print(`Paired difference: ${formatMean(described.map((score, at) => score - listed[at]))}`);
}

/** In the key's order. Every feature needs an answer, since those that are left out may be the hard ones. */
async function scoreSet(folder: string, key: Key): Promise<number[]> {
  const parseChosen = (answer: string) =>
    answer === "none" ? [] : answer.split(/[ ,]+/).map((one) => Number(one) - 1);
  const answers = await readAnswers(folder, (feature, answer) => {
    const trials = key.find((one) => one.feature === feature)?.trials;
    if (!trials) return `feature ${feature} is on no sheet`;
    return parseChosen(answer).every((at) => at in trials)
      ? undefined
      : `it has to be "none", or numbers from 1 to ${trials.length}`;
  });
  const missing = key.filter(({ feature }) => !answers.has(feature));
  if (missing.length > 0) throw new InputError(`${folder} has no answer for: ${listFeatures(missing)}.`);
  return key.map(
    ({ feature, trials }) => computeBalancedAccuracy(trials, new Set(parseChosen(answers.get(feature) ?? ""))) ?? NaN,
  );
}

const listFeatures = (some: Key) => some.map(({ feature }) => feature).join(" ");

function formatMean(values: readonly number[]): string {
  const [centre, freedom] = [mean(values), values.length - 1];
  const variance = sum(values.map((value) => (value - centre) ** 2)) / freedom;
  const reach = studentQuantile(freedom) * Math.sqrt(variance / values.length);
  return `${centre.toFixed(3)} (${(centre - reach).toFixed(3)} to ${(centre + reach).toFixed(3)})`;
}
