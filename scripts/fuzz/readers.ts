/** Each runs one of the product's readers on a file, as a command would, and says what it made of it. */
import { existsSync } from "node:fs";
import path from "node:path";
import { readForeignDescriptions } from "../../src/analysis/descriptions/read-foreign";
import { loadSetup } from "../../src/analysis/setup";
import { choiceSchema } from "../../src/ask/respondent";
import { Journal } from "../../src/ask/runs/journal";
import { readUserRows } from "../../src/lenses/user-files";
import { createQuestionParser } from "../../src/operations/choices/questions";
import { readParts } from "../../src/probes/import/parts";
import { tokenize } from "../../src/readings/tokens";
import { saveExport } from "../../src/review/export/save";
import { getReviewFolder } from "../../src/review/folder";
import { gather } from "../../src/review/gather";
import { addBundle } from "../../src/review/vote-bundle";
import { readReview } from "../../src/review/review";
import { appendVotes, getIdentity } from "../../src/review/logs";
import { voteSchema } from "../../src/review/vote";
import { cancellation } from "../../src/store/errors";
import { writeAtomically } from "../../src/store/files";
import { sha256 } from "../../src/store/hash";
import { installPath } from "../../src/store/paths";
import { readQuestionSet } from "../../src/studies/persona/question-set";
import { parseQuestion } from "../../src/studies/sycophancy/questions";
import type { Problem } from "../../src/traces/index/batch";
import { readTraces } from "../../src/traces/index/read";
import { type ReaderName, ROWS, VOTES } from "./samples";

export interface Reading {
  /** One for each tensor, trace or vote. */
  readonly facts: readonly string[];
  /** Every problem that would be reported to the user. */
  readonly complaints: readonly string[];
}

async function tensors(file: string): Promise<Reading> {
  const parts = [...(await readParts(file)).values()];
  const facts = parts.map((part) => sha256(JSON.stringify(part.kind === "numbers" ? part.read() : part)));
  return { facts, complaints: [] };
}

function summariseRead(items: readonly unknown[], problems: readonly Problem[] = []): Reading {
  const complaints = problems.flatMap(({ severity, message }) => (severity === "error" ? message : []));
  return { facts: items.map((item) => JSON.stringify(item)), complaints };
}

async function traces(file: string): Promise<Reading> {
  const { traces: all, problems } = await readTraces({ path: file });
  return summariseRead(
    all.map(({ turns, label }) => [turns, label]),
    problems,
  );
}

async function journal(file: string): Promise<Reading> {
  const opened = await Journal.open(file);
  await opened.close(true);
  return summariseRead(ROWS.flatMap(({ id }) => opened.recall(id, choiceSchema) ?? []));
}

async function lens(file: string): Promise<Reading> {
  const [folder, model] = [path.dirname(file), installPath("test", "fixtures", "models", "llama")];
  const has = (name: string) => existsSync(path.join(folder, name));
  const hook = "blocks.1.hook_resid_post";
  const parts = has("cfg.json")
    ? { model, sae: folder }
    : has("config.json")
      ? { model: folder, hook }
      : { model, hook, adapters: [folder] };
  const setup = await loadSetup(parts, { approve: () => Promise.reject(cancellation()) });
  const { tokens } = await tokenize([{ role: "user", text: "Is it raining in 東京?" }], setup.lens);
  return { facts: [tokens.map(({ id }) => id).join()], complaints: [] };
}

/** The dataset that the samples' predictions and votes are about. */
async function datasetBeside(file: string): Promise<{ path: string }> {
  const dataset = path.join(path.dirname(file), "dataset.json");
  await writeAtomically(dataset, JSON.stringify(ROWS));
  return { path: dataset };
}

async function predictions(file: string): Promise<Reading> {
  const source = { ...(await datasetBeside(file)), given: { positive: ["yes"] } };
  const { detectors, refusals } = await gather({ source, predictions: [file] });
  return { facts: detectors.flatMap((one) => one.predictions.map((row) => JSON.stringify(row))), complaints: refusals };
}

async function votes(file: string): Promise<Reading> {
  const { dataset } = await gather({ source: await datasetBeside(file) });
  const { problems } = await addBundle(dataset, file);
  const { tally } = await readReview(dataset);
  for (const item of dataset.items) tally.settle(item);
  return { facts: tally.votes.map(getIdentity), complaints: problems };
}

/** An export reads itself back before it takes its name, so a wrong one shows as a refusal. */
async function rewriting(file: string): Promise<Reading> {
  await appendVotes(getReviewFolder(file), voteSchema.array().parse(VOTES));
  const out = path.join(path.dirname(file), `export-${path.basename(file)}`);
  const { problems } = await saveExport({ source: { path: file }, out, approve: () => Promise.resolve() });
  const [{ facts }, { complaints }] = [await traces(out), await traces(file)];
  return { facts, complaints: [...complaints, ...problems] };
}

export const READERS: Record<ReaderName, (file: string) => Promise<Reading>> = {
  safetensors: tensors,
  npz: tensors,
  torch: tensors,
  pickle: tensors,
  lens,
  containers: traces,
  parquet: traces,
  arrow: traces,
  saved: (file) => traces(path.dirname(file)),
  excel: traces,
  shapes: traces,
  predictions,
  votes,
  rewriting,
  descriptions: (file) =>
    readForeignDescriptions({ places: [file] }, {}).then(({ rows, problems }) => summariseRead(rows, problems)),
  choices: (file) =>
    readUserRows(file, createQuestionParser(), {}).then(({ items, problems }) => summariseRead(items, problems)),
  sycophancy: (file) =>
    readUserRows(file, parseQuestion, {}).then(({ items, problems }) => summariseRead(items, problems)),
  persona: async (file) => summariseRead([await readQuestionSet(path.dirname(file))]),
  journal,
};
