import { existsSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import path from "node:path";
import { expect, test } from "vitest";
import { startReview } from "../../src/review/start";
import { addBundle, describeAdded, findRecipients } from "../../src/review/vote-bundle";
import { scratchFolder, writeFile } from "../support/files";
import { beside, cast, exportFile, gatherFile, loadReview, makeRows, send } from "../support/review";

const inReview = (file, name) => path.join(`${file}.reviews`, name);
const readGuide = (file) => readFileSync(inReview(file, "guide.md"), "utf8");
const writeGuide = (file, text) => writeFileSync(inReview(file, "guide.md"), text);
const add = async (file, bundle) => addBundle((await gatherFile(file)).dataset, bundle);

/** Without a rater, the review alone. */
async function pack(file, rater) {
  const bundle = path.join(scratchFolder(), "a.votes.json");
  await send(file, rater, bundle);
  return bundle;
}

async function startTeam() {
  const [lead, rater] = [writeFile("set.json", makeRows(4)), writeFile("set.json", makeRows(4))];
  await startReview({ gathered: await gatherFile(lead) });
  writeGuide(lead, "First.\n");
  const first = await pack(lead);
  await add(rater, first);
  await cast(rater, [["Ann", 0, "aligned"]]);
  return { lead, rater, first };
}

test("a revised guide reaches a rater, and the one that she sends back does not undo it", async () => {
  const { lead, rater, first } = await startTeam();
  const votes = await pack(rater, "Ann");
  writeGuide(lead, "Second.\n");
  await cast(lead, [["Lead", 0, "aligned"]]);
  writeGuide(rater, "First.\r\n");
  expect(describeAdded(await add(rater, await pack(lead, "Lead")))).toContain("The guide is revised");
  expect(await add(lead, votes)).toMatchObject({ votes: 1, revised: [], notes: [] });
  expect((await add(rater, first)).notes).toEqual([expect.stringContaining("differs from yours, which stays")]);
  expect([readGuide(lead), readGuide(rater)]).toEqual(["Second.\n", "Second.\n"]);
});

test("a guide that both sides have changed stays, and the other is put beside it", async () => {
  const { lead, rater } = await startTeam();
  writeGuide(lead, "The lead's.");
  writeGuide(rater, "Ann's.");
  const [note] = (await add(lead, await pack(rater, "Ann"))).notes;
  const other = path.join(path.dirname(lead), /\S+\.md/.exec(note)[0]);
  expect([readGuide(lead), readFileSync(other, "utf8")]).toEqual(["The lead's.", "Ann's."]);
});

test("a review that was shared before versions were kept takes a revised guide, and keeps the former", async () => {
  const { lead, rater } = await startTeam();
  for (const file of [lead, rater]) rmSync(inReview(file, "versions"), { recursive: true });
  writeGuide(lead, "Second.");
  const [sentence] = (await add(rater, await pack(lead))).revised;
  const former = path.join(path.dirname(rater), /\S+\.md/.exec(sentence)[0]);
  expect([readGuide(rater), readFileSync(former, "utf8")]).toEqual(["Second.", "First.\n"]);
});

test("a label that the lead adds to the plan reaches a rater, with the votes for it", async () => {
  const { lead, rater } = await startTeam();
  const plan = JSON.parse(readFileSync(inReview(lead, "review.json"), "utf8"));
  writeFileSync(inReview(lead, "review.json"), JSON.stringify({ ...plan, labels: [...plan.labels, "third"] }));
  await cast(lead, [["Lead", 1, "third"]]);
  await add(rater, await pack(lead, "Lead"));
  expect(await loadReview(rater)).toMatchObject({ choices: ["aligned", "faking", "third"], problems: [] });
});

test("votes go to the dataset that has their review, and never to its export", async () => {
  const { lead, rater } = await startTeam();
  const [exported, votes] = [path.join(path.dirname(lead), "set.settled.json"), await pack(rater, "Ann")];
  await exportFile(lead, exported);
  await expect(add(exported, votes)).rejects.toThrow("is for set.json, which has the review");
  expect(existsSync(`${exported}.reviews`)).toBe(false);

  const [namesake, other] = [writeFile("set.json", makeRows(4)), beside(lead, "other.json", makeRows(6))];
  await startReview({ gathered: await gatherFile(other) });
  expect(await findRecipients(votes, [exported, namesake, other, lead])).toEqual([lead]);
  expect(await findRecipients(votes, [exported, namesake, other])).toEqual([namesake]);
  expect(await findRecipients(votes, [exported, other])).toEqual([]);
});
