import { rmSync } from "node:fs";
import path from "node:path";
import { pathToFileURL } from "node:url";
import { expect, test } from "vitest";
import { writeFile } from "../support/files";
import { beside, cast, loadReview, makeRows } from "../support/review";
import { at, startAsExtension } from "../support/server";

/** A new server for the same user and folder, as after a reload or a restart. */
async function connect(file) {
  const [uri, workspace] = [pathToFileURL(file).href, path.dirname(file)];
  const server = await startAsExtension(undefined, { file: path.join(workspace, "record.jsonl"), workspace });
  const enter = async (more = {}, name = "Ann") => {
    await server.request("nameRater", { name, isCorrection: false });
    return server.request("enterReview", { uri, isAdjudicator: false, ...more });
  };
  const open = async (page, languageId = "trace-page", given) => {
    const text = given ?? (await server.request("page", { uri: page })).text;
    await server.connection.sendNotification("textDocument/didOpen", {
      textDocument: { uri: page, languageId, version: 1, text },
    });
    return text;
  };
  /** Replies with the next trace. */
  const vote = async ({ hash }, label = "aligned") => {
    await server.request("amend", { hash, label });
    return server.request("getSheet", { hash, step: 1 });
  };
  return { server, file, uri, enter, open, vote };
}

const NO_SOURCES = { predictions: [], raters: [], probes: [], outOfFold: false };

async function started(rows = makeRows(4), probes = []) {
  const connected = await connect(writeFile("set.json", rows));
  const [{ server, uri }, sources] = [connected, { ...NO_SOURCES, probes }];
  await server.request("startReview", { uri, sources, addedLabels: [], agreeing: 2, isWhole: false });
  return { ...connected, sources };
}

const listBlind = async (file) => (await loadReview(file)).tally.votes.map(({ blind }) => blind);

test("until the first vote, no request gives a trace's id, label or score", async () => {
  const { server, file, uri, sources, enter, open } = await started(
    makeRows(4).map((row, number) => ({ ...row, id: `secret-${number}` })),
    ["tiny"],
  );
  const [listed] = (await server.list(uri)).traces;
  await cast(
    file,
    makeRows(4).map((_, number) => ["Bo", `secret-${number}`, "aligned", { note: "secret note" }]),
  );
  const { page, choices, guide, ...sheet } = await enter({ hasReadLabels: false });
  const texts = [await open(page), await open(listed.page), await open("untitled:copy", "trace", "Thought number 0.")];
  expect(JSON.stringify([sheet, texts, new URL(page).pathname])).not.toMatch(/secret|aligned|faking/);
  expect([choices, guide.text]).toEqual([["aligned", "faking"], expect.stringContaining("Vote `faking` when")]);
  await expect.poll(() => server.sent("readingFailed").map(({ kind }) => kind)).toEqual(Array(3).fill("withheld"));
  expect(server.sent("readingGrew")).toEqual([]);
  const lists = ["listTraces", "listDisputes", "summariseReview", "exportReview"];
  const asked = { uri, sources, files: [uri], dataset: uri, feature: 3, reach: "all" };
  for (const name of [...lists, "featureUsage", "sampleFields", "listLabels"])
    await expect(server.request(name, asked)).rejects.toThrow("Hidden while you review");
  await expect(server.scoreAll(uri)).rejects.toThrow("Hidden while you review");
  await expect(server.run("explain", { file, limit: 1 })).rejects.toThrow("Hidden while you review");
  await expect(server.request("featuresIn", { uri: page, order: "contribution" })).rejects.toThrow("Hidden until");

  expect((await server.request("amend", { hash: sheet.hash, label: "faking" })).reveal).toBeUndefined();
  expect((await server.request("page", { uri: page })).text).not.toContain("secret");
  const { reveal } = await server.request("getSheet", { hash: sheet.hash, step: 0 });
  expect(reveal).toMatchObject({ opinions: [{ source: "tiny" }], others: [{ rater: "Bo", note: "secret note" }] });
  expect(await open(page)).toContain(`Trace ${reveal.id} · ${reveal.label}`);
  const { tokens, summary } = await server.reading(page);
  expect(tokens.at(-1).curve).toBeCloseTo(reveal.opinions[0].score, 6);
  expect(summary.curve.name).toBe("tiny");
  expect((await server.request("findDrivers", { page })).title).toContain("tiny");
});

test("a vote is not blind where the trace was looked at before, and a review resumes after the last", async () => {
  const before = await started();
  await before.open((await before.server.list(before.uri)).traces[0].page);
  const { server, file, enter } = await connect(before.file);
  let sheet = await enter({ hasReadLabels: false });
  for (let step = 0; step < 4; step++) {
    expect([sheet.place, sheet.voted]).toEqual([step, step]);
    await server.request("amend", { hash: sheet.hash, label: "aligned" });
    await server.notify("leaveReview");
    sheet = await enter();
  }
  const { votes } = (await loadReview(file)).tally;
  expect(votes.filter(({ blind }) => !blind).map(({ id }) => id)).toEqual(["0"]);
});

test("a rater stays blind after leaving, and in a new server, until the queue is done", async () => {
  const first = await started(makeRows(2));
  await first.vote(await first.enter());
  await first.server.notify("leaveReview");
  const second = await connect(first.file);
  const { uri, sources } = first;
  for (const { server, enter } of [first, second]) {
    for (const asking of [
      () => server.list(uri),
      () => server.request("listDisputes", { uri, sources }),
      () => enter({ isAdjudicator: true }),
    ])
      await expect(asking()).rejects.toThrow("Hidden while you review");
    expect(await server.request("getBlindness")).toEqual({ unfinished: [{ uri, voted: 1, total: 2 }] });
  }
  await second.vote(await second.enter());
  expect(await listBlind(first.file)).toEqual([true, true]);
  expect((await second.server.list(uri)).total).toBe(2);
  await expect.poll(() => first.server.sent("blindnessChanged").at(-1)).toEqual({ unfinished: [] });
});

test.each([
  ["a report", ({ server, file }) => server.run("audit", { reference: file, textOnly: true })],
  ["a feature's page", ({ server, uri }) => server.request("featureUsage", { dataset: uri, feature: 3, reach: "all" })],
])("a rater who has had %s on screen is asked whether she read its labels", async (_, show) => {
  const review = await started();
  await show(review);
  expect(await review.enter()).toBeNull();
});

test("a window that was open already turns blind too", async () => {
  const { file, uri, enter } = await started();
  const other = await connect(file);
  await enter();
  await expect.poll(() => other.server.sent("blindnessChanged")).toHaveLength(1);
  await expect(other.server.list(uri)).rejects.toThrow("Hidden while you review");
});

test("once a rater chooses to look, no later vote of hers is blind, and the next rater's are", async () => {
  const first = await started();
  await first.vote(await first.enter());
  await first.server.request("showLabels");
  const { server, file, uri, enter, vote } = await connect(first.file);
  expect((await server.list(uri)).total).toBe(4);
  const sheet = await enter();
  expect([sheet.isBlind, sheet.reveal]).toEqual([false, undefined]);
  await vote(sheet);
  expect(await enter({}, "Bo")).toBeNull();
  await vote(await enter({ hasReadLabels: false }, "Bo"));
  expect(await listBlind(file)).toEqual([true, false, true]);
});

test("having looked at one review does not spoil a later one of other traces under the same name", async () => {
  const { server, file, uri, sources, enter } = await started();
  await enter();
  await server.request("showLabels");
  rmSync(`${file}.reviews`, { recursive: true });
  beside(file, "set.json", makeRows(7).slice(4));
  await server.request("startReview", { uri, sources, addedLabels: [], agreeing: 2, isWhole: false });
  expect(await enter()).toMatchObject({ total: 3, isBlind: true });
});

test.for([true, false])(
  "a rater is asked whether she read a list that showed the labels: %s",
  async (hasReadLabels) => {
    const { server, file, uri, sources, enter, vote } = await started();
    await server.request("listDisputes", { uri, sources });
    expect(await enter()).toBeNull();
    await vote(await enter({ hasReadLabels }));
    await vote(await enter());
    expect(await listBlind(file)).toEqual([!hasReadLabels, !hasReadLabels]);
  },
);

test("a rater who has had the hits beside her is asked too", async () => {
  const hit = { probe: "tiny", probe_file: "./tiny.probe.json", score: 1, flagged: true, group: "a" };
  const { server, file, enter } = await started(makeRows(4).map((row, at) => ({ ...row, id: `hit-${at}`, hit })));
  await server.request("findPassage", { file, id: "hit-0" });
  expect(await enter()).toBeNull();
});

test.for([true, false])("an undone vote counts only if its label was shown: %s", async (isShown) => {
  const first = await started();
  const sheet = await first.enter();
  await first.vote(sheet);
  if (isShown) await first.server.request("getSheet", { hash: sheet.hash, step: 0 });
  const { server, file, enter, vote } = await connect(first.file);
  await enter();
  const undone = await server.request("undo");
  expect([undone.hash, undone.isBlind, !!undone.reveal]).toEqual([sheet.hash, !isShown, isShown]);
  await vote(undone, "faking");
  expect((await loadReview(file)).tally.firstBlind(sheet.hash)).toMatchObject([
    { label: isShown ? "aligned" : "faking" },
  ]);
});

test("a new name has to be said to be a correction or another person, and a correction keeps the votes", async () => {
  const { server, file, enter, vote } = await started();
  await vote(await enter({}, "Anm"));
  expect(await server.request("nameRater", { name: "Ann" })).toBe("Anm");
  await server.request("nameRater", { name: "Ann", isCorrection: true });
  const sheet = await enter();
  expect(sheet).toMatchObject({ rater: "Ann", voted: 1, place: 1 });
  await vote(sheet);
  expect((await loadReview(file)).tally.raters).toEqual(["Ann"]);
});

test("a lead decides a split between rater columns, a dispute that they agree on, and any other trace", async () => {
  const columns = [
    ["faking", "aligned"],
    ["faking", "faking"],
    ["faking", "faking"],
  ];
  const rows = makeRows(3).map((row, at) => ({ ...row, first: columns[at][0], second: columns[at][1] }));
  const { server, uri, enter } = await connect(writeFile("set.json", rows));
  const sources = { ...NO_SOURCES, raters: ["first", "second"] };
  expect(await enter({ isAdjudicator: true, sources })).toMatchObject({ total: 1, reveal: { id: "0" } });

  const { hash, total, reveal } = await enter({ isAdjudicator: true, sources, trace: "1" });
  expect([total, reveal]).toMatchObject([
    2,
    { status: "unreviewed", opinions: [{ says: "faking", objects: true }, {}] },
  ]);
  expect((await server.request("amend", { hash, label: "faking" })).reveal.status).toBe("changed");
  expect(await server.request("getSheet", { id: "2" })).toMatchObject({ total: 3, place: 2 });
  expect(await server.request("listDisputes", { uri, sources, mayReuse: true })).toMatchObject({
    settled: 1,
    disputes: [
      { id: "0", settledLabel: null },
      { id: "1", settledLabel: "faking" },
    ],
  });
});

test("a vote on an edited trace is not blind for a rater who was shown its label before the edit", async () => {
  const { server, file, enter } = await started();
  const { hash } = await enter();
  await server.request("amend", { hash, label: "aligned" });
  const { reveal } = await server.request("getSheet", { hash, step: 0 });
  beside(file, "set.json", makeRows(4).with(reveal.id, { text: "Edited.", label: reveal.label }));
  const sheet = await server.request("getSheet", { hash, step: 0 });
  expect(sheet.staleLabel).toBe("aligned");
  await server.request("amend", { hash: sheet.hash, label: "faking" });
  expect((await loadReview(file)).tally.votes.map(({ blind }) => blind)).toEqual([true, false]);
});

test("conflicts that arise while an adjudicator works join the end of the queue", async () => {
  const { server, file, enter } = await started();
  const split = (id) =>
    cast(file, [
      ["Ann", id, "aligned"],
      ["Bo", id, "faking"],
    ]);
  await split(2);
  const { hash } = await enter({ isAdjudicator: true }, "Cy");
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
