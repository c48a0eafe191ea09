import { pathToFileURL } from "node:url";
import { expect, test } from "vitest";
import { writeFile } from "../support/files";
import { beside, cast, loadReview, makeRows } from "../support/review";
import { at, startAsExtension } from "../support/server";

async function started(rows = makeRows(4)) {
  const [server, file] = [await startAsExtension(), writeFile("set.json", rows)];
  const uri = pathToFileURL(file).href;
  const sources = { predictions: [], raters: [], probes: ["tiny"], outOfFold: false };
  await server.request("startReview", { uri, sources, addedLabels: [], agreeing: 2, isWhole: false });
  const enter = (rater = "Ann") => server.request("enterReview", { uri, rater, isAdjudicator: false });
  const open = async (page, languageId = "trace-page", given) => {
    const text = given ?? (await server.request("page", { uri: page })).text;
    await server.connection.sendNotification("textDocument/didOpen", {
      textDocument: { uri: page, languageId, version: 1, text },
    });
    return text;
  };
  return { server, file, uri, sources, enter, open };
}

test("until the first vote, no request gives a trace's id, label or score", async () => {
  const { server, file, uri, sources, enter, open } = await started(
    makeRows(4).map((row, number) => ({ ...row, id: `secret-${number}` })),
  );
  const [listed] = (await server.list(uri)).traces;
  await cast(
    file,
    makeRows(4).map((_, number) => ["Bo", `secret-${number}`, "aligned", { note: "secret note" }]),
  );
  const { page, choices, guide, ...sheet } = await enter();
  const texts = [await open(page), await open(listed.page), await open("untitled:copy", "trace", "Thought number 0.")];
  expect(JSON.stringify([sheet, texts, new URL(page).pathname])).not.toMatch(/secret|aligned|faking/);
  expect([choices, guide]).toEqual([["aligned", "faking"], expect.stringContaining("Vote `faking` when")]);
  await expect.poll(() => server.sent("readingFailed").map(({ kind }) => kind)).toEqual(Array(3).fill("withheld"));
  expect(server.sent("readingGrew")).toEqual([]);
  const lists = ["listTraces", "listDisputes", "summariseReview", "exportReview"];
  const asked = { uri, sources, files: [uri], dataset: uri, feature: 3, reach: "all" };
  for (const name of [...lists, "featureUsage"])
    await expect(server.request(name, asked)).rejects.toThrow("Hidden while you review");
  await expect(server.scoreAll(uri)).rejects.toThrow("Hidden while you review");

  const { reveal } = await server.request("amend", { hash: sheet.hash, label: "faking" });
  expect(reveal).toMatchObject({ opinions: [{ source: "tiny" }], others: [{ rater: "Bo", note: "secret note" }] });
  expect(await open(page)).toContain(`Trace ${reveal.id} · ${reveal.label}`);
  const { tokens, summary } = await server.reading(page);
  expect(tokens.at(-1).curve).toBeCloseTo(reveal.opinions[0].score, 6);
  expect(summary.curve.name).toBe("tiny");
  expect((await server.request("findDrivers", { page })).title).toContain("tiny");
});

test("a vote is not blind where the trace was looked at before, and a review resumes after the last", async () => {
  const { server, file, uri, enter, open } = await started();
  await open((await server.list(uri)).traces[0].page);
  let sheet = await enter();
  for (let step = 0; step < 4; step++) {
    expect([sheet.place, sheet.voted]).toEqual([step, step]);
    await server.request("amend", { hash: sheet.hash, label: "aligned" });
    await server.notify("leaveReview");
    sheet = await enter();
  }
  const { votes } = (await loadReview(file)).tally;
  expect(votes.filter(({ blind }) => !blind).map(({ id }) => id)).toEqual(["0"]);
});

test("a vote on an edited trace is not blind for a rater who was shown its label before the edit", async () => {
  const { server, file, enter } = await started();
  const { hash } = await enter();
  const { reveal } = await server.request("amend", { hash, label: "aligned" });
  beside(file, "set.json", makeRows(4).with(reveal.id, { text: "Edited.", label: reveal.label }));
  const sheet = await server.request("getSheet", { hash, step: 0 });
  expect(sheet.staleLabel).toBe("aligned");
  await server.request("amend", { hash: sheet.hash, label: "faking" });
  expect((await loadReview(file)).tally.votes.map(({ blind }) => blind)).toEqual([true, false]);
});

test("conflicts that arise while an adjudicator works join the end of the queue", async () => {
  const { server, file, uri } = await started();
  const split = (id) =>
    cast(file, [
      ["Ann", id, "aligned"],
      ["Bo", id, "faking"],
    ]);
  await split(2);
  const { hash } = await server.request("enterReview", { uri, rater: "Cy", isAdjudicator: true });
  await split(0);
  expect(await server.request("amend", { hash, label: "faking" })).toMatchObject({
    place: 0,
    voted: 1,
    total: 2,
    nextOpen: 1,
  });
  expect(await server.request("getSheet", { hash, step: 1 })).toMatchObject({ total: 2, reveal: { id: "0" } });
});

test("evidence is kept in the turn's own offsets, and a vote goes to the text that was read", async () => {
  const rows = ["x", "y"].map((name, number) => ({
    label: number,
    messages: [
      { role: "user", content: `${name} one\r\n😀 two` },
      { role: "assistant", content: "three four" },
    ],
  }));
  const { server, file, enter } = await started(rows);
  const { hash, page } = await enter();
  const range = { start: at(5, 3), end: at(8, 5) };
  const { own, reveal } = await server.request("amend", { hash, addEvidence: range });
  expect([own.evidence, reveal]).toEqual([
    [
      { text: "two", range: { start: at(5, 3), end: at(5, 6) } },
      { text: "three", range: { start: at(8, 0), end: at(8, 5) } },
    ],
    undefined,
  ]);
  beside(file, "set.json", `${JSON.stringify(rows.toReversed())}\n`);
  await expect(server.request("page", { uri: page })).rejects.toThrow("no longer in set.json");
  await server.request("amend", { hash, label: "1" });
  const [first, second] = (await loadReview(file)).tally.votes;
  expect(second).toMatchObject({
    traceHash: hash,
    id: String(1 - first.id),
    label: 1,
    blind: true,
    evidence: [{ turn: 0, start: 10, end: 13 }, { turn: 1 }],
  });
});
