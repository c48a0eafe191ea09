import path from "node:path";
import { amend } from "../../src/review/amend-vote";
import { saveExport } from "../../src/review/export/save";
import { gather } from "../../src/review/gather";
import { writeBundle } from "../../src/review/vote-bundle";
import { readReview } from "../../src/review/review";
import { appendVotes } from "../../src/review/logs";
import { writeFile } from "./files";

/** Even rows are faking. */
export const makeRows = (count) =>
  Array.from({ length: count }, (_, at) => ({ text: `Thought number ${at}.`, label: at % 2 ? "aligned" : "faking" }));

export const gatherFile = (file, { given, ...sources } = {}) => gather({ source: { path: file, given }, ...sources });

export const loadReview = async (file) => readReview((await gatherFile(file)).dataset);

const refuse = (_, loss) => Promise.reject(new Error(loss));

export const exportFile = (file, out, given) => saveExport({ source: { path: file, given }, out, approve: refuse });
export const send = (file, rater, out) => writeBundle(file, rater && { rater }, out, refuse);

export const beside = (file, name, content) => writeFile(name, content, path.dirname(file));

/** Each vote is [rater, id, label]. A rater whose name ends in "!" adjudicates. */
export async function cast(file, votes, given = {}) {
  const { dataset } = await gatherFile(file, { given });
  for (const [name, id, label, more] of votes) {
    const { folder, tally } = await readReview(dataset);
    const voter = { rater: name.replace(/!$/, ""), isAdjudicator: name.endsWith("!") };
    const item = dataset.items.find((candidate) => candidate.id === String(id));
    await appendVotes(folder, [amend(tally.votes, voter, item, { label, ...more }, false)]);
  }
}

export async function settlements(file) {
  const { dataset } = await gatherFile(file);
  const { tally } = await readReview(dataset);
  return dataset.items.map((item) => tally.settle(item)).map(({ status, label }) => `${status} ${label}`);
}
