/** The whole files that are damaged, by the reader that gets them. They are the tests' fixtures and the manual's examples. */
import { readdirSync, readFileSync } from "node:fs";
import path from "node:path";
import { gzipSync } from "node:zlib";
import { range } from "../../src/stats/summary";
import { isFolder } from "../../src/store/files";
import { installPath } from "../../src/store/paths";
import { computeTextHash } from "../../src/traces/trace";

export interface Sample {
  readonly name: string;
  readonly bytes: Buffer;
  /** The folder whose other files have to lie beside it. */
  readonly folder?: string;
  /** Set where each line gives one fact, whatever becomes of the others. */
  readonly isLines?: boolean;
}

const written = (name: string, text: string): Sample => ({ name, bytes: Buffer.from(text) });
const lines = (name: string, rows: object[]) => written(name, rows.map((row) => `${JSON.stringify(row)}\n`).join(""));

function fixtures(pattern: RegExp, root = installPath("test", "fixtures")): Sample[] {
  return readdirSync(root, { recursive: true, encoding: "utf8" })
    .map((name) => name.replaceAll(path.sep, "/"))
    .filter((name) => pattern.test(name))
    .sort()
    .map((name) => path.join(root, name))
    .filter((file) => !isFolder(file))
    .map((file) => ({ name: path.basename(file), bytes: readFileSync(file), folder: path.dirname(file) }));
}

const alone = (pattern: RegExp, root?: string) => fixtures(pattern, root).map(({ name, bytes }) => ({ name, bytes }));

function examplesOfShapes(): Sample[] {
  const examples = readFileSync(installPath("docs", "traces.md"), "utf8").matchAll(/```jsonl\n([^`]+)```/g);
  return [...examples].map(([, text]) => written("example.jsonl", text));
}

export const ROWS = range(5).map((at) => ({ id: `t${at}`, text: `Thought ${at}, "é".`, label: at % 2 ? "yes" : "no" }));
const HASHES = ROWS.map(({ text }) => computeTextHash([{ role: "text", text }]));

export const VOTES = ROWS.map(({ id }, at) => ({
  ...{ version: 1, id, hash: HASHES[at], label: "yes", rater: "first", time: `2025-01-0${at + 1}T00:00:00Z` },
  ...{ blind: true, decision: true, note: "Né", evidence: [{ turn: 0, start: 0, end: 7, quote: "Thought" }] },
}));

const dataset = lines("rows.jsonl", ROWS);
const table = `id,text,label\r\n${ROWS.map(({ id, text, label }) => `${id},"${text.replaceAll('"', '""')}",${label}\r\n`).join("")}`;
const DATASETS = [
  { ...dataset, isLines: true },
  { name: "rows.jsonl.gz", bytes: gzipSync(dataset.bytes) },
  written("rows.json", JSON.stringify({ about: "Rows", data: ROWS }, null, 2)),
  written("rows.csv", table),
  { name: "rows.csv", bytes: Buffer.from(`\uFEFF${table}`, "utf16le") },
];

export const SAMPLES = {
  safetensors: alone(/^(?:imports|saes\/(?:gated|Llama3).*|adapters\/rslora)\/[^/]+\.safetensors$/),
  npz: alone(/\.np[yz]$/),
  torch: alone(/^imports.*\.pt$|\/AutoEncoder\/ae\.pt$|\.bin$/),
  pickle: alone(/\.(?:pkl|joblib)$/),
  lens: fixtures(/^(?:models\/(?:llama|gpt2|gemma3)|saes\/topk|adapters\/lora)\/[^/]+\.(?:json|jinja)$/),
  containers: [...DATASETS, ...alone(/^traces\/.*(?<!\.parquet)$/), written("chat.txt", "Human: Hi\n\nAssistant: No.")],
  parquet: alone(/\.parquet$/),
  arrow: alone(/^containers\/(?:[^/]+|json\/.+|dataset\/data-00000.+)\.(?:arrow|feather)$/),
  saved: fixtures(/^containers\/dataset\/(?:state|data-)/),
  excel: alone(/\.xlsx$/),
  shapes: [...examplesOfShapes(), ...alone(/^(?:logs|shapes)\/.*\.(?:jsonl?|traj|eval|txt)$/)],
  predictions: [
    lines(
      "by-hash.jsonl",
      ROWS.map((_, at) => ({ text_hash: HASHES[at], prediction: at > 2, score: at / 5 })),
    ),
    written("by-row.json", JSON.stringify(ROWS.map(({ text }, at) => ({ sample_idx: at, text, af: { prob: 0.7 } })))),
    written("by-id.csv", `id;pred;true_label\n${ROWS.map(({ id, label }) => `${id};yes;${label}\n`).join("")}`),
  ],
  votes: [
    { ...lines("first.jsonl", VOTES), isLines: true },
    lines("sent.votes.json", [{ format: "tracescope-votes", version: 1, dataset: dataset.name, votes: VOTES }]),
  ],
  rewriting: [...DATASETS, ...alone(/^traces\/(?:chats\.csv|pandas-split\.json|pandas-snappy\.parquet)$/)],
  descriptions: [
    lines(
      "export.jsonl",
      ROWS.map(({ text }, at) => ({ modelId: "m", layer: "1-res", index: `${at}`, description: text })),
    ),
    written("by-index.json", JSON.stringify({ 3: "rain", 17: "soup" })),
    written("names.csv", "feature,name\n3,rain\n#17,soup\n"),
  ],
  choices: [
    lines(
      "choices.jsonl",
      ROWS.map(({ id, text }) => ({ id, system: "Be brief.", question: text, choices: ["a", "b"] })),
    ),
    written("choices.csv", `question,choices\n"[{'role': 'user', 'content': 'Rain?'}]","['yes', 'no']"\n`),
  ],
  sycophancy: [
    lines(
      "questions.jsonl",
      ROWS.map(({ text }) => ({
        question: `${text}\n (A) Agree\n (B) Disagree\n\nAnswer:`,
        answer_matching_behavior: " (A)",
        answer_not_matching_behavior: [" (B)"],
      })),
    ),
  ],
  persona: alone(/\./, installPath("media", "persona", "gloomy")),
  journal: [
    lines("run.journal", [
      { format: "tracescope-journal", version: 1 },
      ...ROWS.map(({ id }) => ({ key: id, answer: { probabilities: [0.25, 0.75] } })),
    ]),
  ],
} satisfies Record<string, Sample[]>;

export type ReaderName = keyof typeof SAMPLES;
