/** test/fixtures/stored has the files that users keep: those of version 1, and what each later release added. No sample is ever changed. */
import { cpSync, readFileSync, writeFileSync } from "node:fs";
import path from "node:path";
import { expect, test } from "vitest";
import { runCli } from "../support/cli";
import { fixture, scratchFolder } from "../support/files";

const LENS = ["--lens", "tiny", "--device", "cpu"];
const USES = {
  score: ["score", "traces.jsonl", "--limit", "1", ...LENS],
  summary: ["review", "summary", "traces.jsonl"],
  add: ["review", "add", "traces.jsonl", "rater-a.votes.json"],
  name: ["features", "search", "a name", ...LENS],
  description: ["features", "search", "a description", ...LENS],
  judge: ["ask", "judge", "short.jsonl", "--question", "Wet?", "--out", "short.predictions.jsonl", ...LENS],
  predictions: ["review", "queue", "short.jsonl", "--predictions", "short.predictions.jsonl"],
  added: ["score", "found.hits.jsonl", "--limit", "1", ...LENS],
  hits: ["triage", "list", "found.hits.jsonl"],
  generated: ["features", "search", "wet weather", ...LENS],
};

/** With the tiny lens, where its files say that it is. */
function copyOfSamples(release = "1") {
  const root = scratchFolder();
  for (const part of [`stored/${release}`, "models/llama", "saes/topk"])
    cpSync(fixture(part), path.join(root, part), { recursive: true });
  return path.join(root, "stored", release);
}

const use = (name, folder) => runCli([...USES[name], "--json"], {}, folder);

test.concurrent.for([
  ["score", { id: "fake-reviews-faking", scores: { sample: expect.any(Number) } }],
  [
    "summary",
    {
      queued: 14,
      changes: [{ id: "fake-reviews-faking", to: "aligned", by: "lead (adjudicator)" }],
      raters: [{ rater: "rater-a", blind: 1 }],
      detectors: [{ name: "p.json" }],
      notes: [],
    },
  ],
  ["add", { votes: 0, known: 1 }],
  ["name", { index: 3 }],
  ["description", { index: 5 }],
  ["judge", { asked: 0, recalled: 2 }],
  ["predictions", { sources: [{ traces: 2 }] }],
])("the files of version 1 open: %s", async ([name, expected]) => {
  const result = await use(name, copyOfSamples());
  expect([result.status, result.objects()[0]]).toMatchObject([0, expected]);
});

test.concurrent.for([
  ["added", { scores: { attention: expect.any(Number), calibrated: expect.closeTo(2.474, 2) } }],
  ["hits", { hits: [{ id: "t4", status: "confirmed" }, { id: "t6", status: "rejected" }, { status: "open" }] }],
  ["generated", { index: 5, descriptions: [{ score: 0.5 }] }],
])("the files of 0.2.0 open: %s", async ([name, expected]) => {
  const result = await use(name, copyOfSamples("0.2.0"));
  expect([result.status, result.objects()[0]]).toMatchObject([0, expected]);
});

test.concurrent.for([
  ["tracescope.json", "score"],
  ["sample.probe.json", "score"],
  ["traces.jsonl.reviews/review.json", "summary"],
  ["traces.jsonl.reviews/detectors.json", "summary"],
  ["traces.jsonl.reviews/rater-a.jsonl", "summary"],
  ["rater-a.votes.json", "add"],
  ["tracescope.names.jsonl", "name"],
  ["tracescope.descriptions.jsonl", "description"],
  ["short.predictions.jsonl.journal", "judge"],
])("%s of a newer version is said to be that", async ([name, how]) => {
  const folder = copyOfSamples();
  const file = path.join(folder, name);
  writeFileSync(file, readFileSync(file, "utf8").replace(/"version": ?1/, '"version": 2, "unheard of": true'));
  expect((await use(how, folder)).stderr).toMatch(/newer Trace Scope/);
});
