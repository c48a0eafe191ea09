/** From the corpus to the bundled lens's word features, usual rates and descriptions. */
import path from "node:path";
import { collectFirings, type TraceFirings } from "../../src/analysis/descriptions/firings";
import { pickDescribing } from "../../src/analysis/descriptions/passages";
import { createFeatureMeter } from "../../src/analysis/descriptions/word-features";
import { print } from "../../src/cli/terminal";
import { range, sum } from "../../src/stats/summary";
import { BUNDLED_PARTS, TASK, withLens } from "../with-lens";
import { readCorpus } from "./corpus";
import {
  changeDescriptionRows,
  readDescriptionRows,
  readFirings,
  readNotes,
  writeFirings,
  writeNotes,
} from "./lens-files";
import { readAnswers, writeSheets } from "./sheets";

const LONGEST_PHRASE = 120;
const INSTRUCTIONS = `Each heading is the index of a feature of a language model. Under it are passages in which the feature fires, on the
tokens in «». A passage starts with its strength, from 9 down to 0, and ↵ is a line break. The model has not seen the text after a token.
For each feature write one line: its index, a tab, and one short phrase that says on what and in which context it fires.
The phrase should let a reader tell new passages in which it fires from others, even from those that hold the same word.`;

export async function readAll(data: string, work: string): Promise<void> {
  const traces: TraceFirings[] = [];
  await withLens(BUNDLED_PARTS, async (analyser) => {
    for await (const outcome of analyser.analyseAll(await readCorpus(data), TASK)) {
      if ("error" in outcome) throw outcome.error;
      traces.push(collectFirings(outcome.analysis));
    }
  });
  await writeFirings(work, traces);
}

export async function measureFeatures(work: string): Promise<void> {
  const traces = await readFirings(work);
  const measure = createFeatureMeter(traces);
  const round = (value: number) => Number(value.toPrecision(3));
  const notes = (await readNotes()).map(({ description, maximum }, feature) => {
    const { isWord, rate, mean } = measure(feature);
    return { description, maximum, rate: round(rate), mean: round(mean), ...(isWord && { isWord }) };
  });
  await writeNotes(notes);
  const words = notes.filter(({ isWord }) => isWord).length;
  const silent = range(notes.length).filter((feature) => notes[feature].rate === 0);
  print(`${sum(traces.map(({ tokens }) => tokens.length))} tokens in ${traces.length} traces`);
  print(`${words} word features, ${notes.length - words - silent.length} others, and ${silent.length} that never fire`);
  if (silent.length > 0) print(`Never fire: ${silent.join(" ")}`);
}

async function listFeaturesToDescribe(): Promise<number[]> {
  return (await readNotes()).flatMap(({ isWord, rate }, feature) => (rate && !isWord ? feature : []));
}

export async function writeDescribingSheets(work: string): Promise<void> {
  const traces = await readFirings(work);
  const entries = (await listFeaturesToDescribe()).map((feature) => {
    const lines = pickDescribing(traces, feature).map(
      ({ strength, text }) => `${Math.ceil(10 * strength) - 1} ${text}`,
    );
    return [`#${feature}`, ...lines].join("\n");
  });
  print(await writeSheets(path.join(work, "sheets"), INSTRUCTIONS, entries));
}

/** The phrases that were written for the sheets, by feature. */
export async function readPhrases(work: string): Promise<Map<number, string>> {
  const wanted = new Set(await listFeaturesToDescribe());
  const phrases = await readAnswers(path.join(work, "out"), (feature, phrase) => {
    if (!wanted.has(feature)) return `feature ${feature} is on no sheet`;
    if (phrase.length > LONGEST_PHRASE) return `the phrase has over ${LONGEST_PHRASE} characters`;
    return /[«»]/.test(phrase) ? "the phrase holds the sheets' marks" : undefined;
  });
  const missing = [...wanted].filter((feature) => !phrases.has(feature));
  if (missing.length > 0) print(`${missing.length} features have no phrase: ${missing.join(" ")}`);
  return phrases;
}

export async function storePhrases(work: string): Promise<void> {
  const rows = await readDescriptionRows();
  const changed = [...(await readPhrases(work))].filter(
    ([feature, phrase]) => rows.get(feature)?.description !== phrase,
  );
  // A score belongs to the phrase that earned it.
  await changeDescriptionRows(
    new Map(
      changed.map(([feature, description]) => [feature, { description, source: "model-labelled", score: undefined }]),
    ),
  );
  print(`Stored ${changed.length} new descriptions.`);
}
