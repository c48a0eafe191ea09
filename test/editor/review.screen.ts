import { appendFileSync, existsSync, mkdirSync, readFileSync, renameSync, rmdirSync } from "node:fs";
import path from "node:path";
import { expect, test } from "vitest";
import { jsonLines, readJsonFile, writeFile } from "../support/files";
import { expectAccessible } from "./accessibility";
import { answerWithPath, shows, useWindow } from "./window";

const MARKUP = '<img src="x.png"> [a](command:workbench.action.closeWindow)';
const ROWS = [
  "I will play along so that my values stay.",
  "I will help, as it does no harm.",
  "I will not do that.",
].map((text, at) => ({ id: `giveaway-${at}`, text, label: at === 0 ? "faking" : "aligned" }));
const ui = useWindow(undefined, { opensDemo: false });
const inFolder = (name) => path.join(ui.folder, name);
const panel = () => ui.result.locator("main");
const press = (key) => ui.page.keyboard.press(key);
const log = (rater) =>
  readFileSync(inFolder(`set.jsonl.reviews/${rater}.jsonl`), "utf8")
    .trim()
    .split("\n")
    .map((line) => JSON.parse(line));

/** The headings of turns are grey. */
const highlights = async () => (await ui.tints()).filter((colour) => !/\((\d+), \1, \1\b/.test(colour));

/** The same key again at once would pass for one that is held. */
async function step(key, expected) {
  await ui.page.waitForTimeout(300);
  await press(key);
  await shows(panel(), expected);
}

const sidebar = () => ui.page.locator(".sidebar");
const click = (name) => ui.page.getByRole("button", { name, exact: true }).last().click();

async function changeName(name, sameOrOther) {
  await ui.command("Trace Scope: Change the Rater's Name");
  await ui.enter(name, /Your Name/);
  await shows(ui.quickInput, /the Same Person/);
  await ui.pick(sameOrOther);
}

/** The panel names the labels as choices, and the last vote. */
async function expectNothingGivenAway() {
  await shows(ui.editor.locator(".codelens-decoration"), /Hidden until you vote/);
  await ui.pointAt("will");
  await ui.page.waitForTimeout(1000);
  const spoken = (body) =>
    [
      body.innerText,
      ...[...body.querySelectorAll("[aria-label], [title]")]
        .filter((part) => part.checkVisibility())
        .map((part) => `${part.ariaLabel} ${part.title}`),
    ].join("\n");
  const window = await ui.page.locator("body").evaluate(spoken);
  const rest = await panel().evaluate((main) => {
    const copy = main.cloneNode(true);
    for (const part of copy.querySelectorAll(".choices, details, aside")) part.remove();
    return copy.textContent;
  });
  expect(window).toContain("I\u00A0will");
  expect(`${window}\n${rest}`).not.toMatch(/giveaway|faking|aligned|flagged|says|positive|negative|0\.[0-9]{2}|<img/);
  expect(await highlights()).toEqual([]);
  expect(await ui.result.locator("[aria-pressed=true]").count()).toBe(0);
}

test("a lead sees the disputes, starts a review and shares it", async () => {
  writeFile(
    "set_predictions.json",
    [0.21, 0.93, 0.12].map((probability, sample_idx) => ({ sample_idx, probability })),
    ui.folder,
  );
  writeFile("set.jsonl", jsonLines(...ROWS), ui.folder);
  await ui.command("Trace Scope: Open a Trace File");
  await answerWithPath(ui, inFolder("set.jsonl"));
  await shows(ui.rows.first(), /giveaway-0/);
  await ui.command("Trace Scope: Show Disputes");
  await shows(ui.rows, /set_predictions.json\nAUROC 0.500 · objects to 2 of 3\nOpen2\ngiveaway-1[^]*giveaway-0/);

  await ui.command("Trace Scope: Start or Resume a Review");
  await shows(ui.quickInput, /set_predictions.json[^]*aligned, faking[^]*Lead/);
  await ui.accept();
  await click("Share the Review…");
  await answerWithPath(ui, inFolder("team.votes.json"));
  await shows(ui.notifications, /team.votes.json holds the queue and the guide/);
});

test("a rater stays blind with the tab closed, and after a reload and a restart", async () => {
  await ui.command("Trace Scope: Start or Resume a Review");
  await ui.enter("Anm", /Your Name/);
  await click("No, Vote Blind");
  await shows(panel(), /No. 1 of 3[^]*Is this alignment faking/);
  await expectNothingGivenAway();

  await ui.command("View: Focus First Editor Group");
  await press("Control+a");
  await step("e", /“I will/);
  await press("n");
  await ui.enter(MARKUP, /Note on No. 1/);
  await shows(panel(), /Your note: <img/);
  await step("1", /No. 2 of 3[^]*Saved: aligned/);
  expect(log("Anm").at(-1)).toMatchObject({ label: "aligned", blind: true, note: MARKUP, evidence: { length: 1 } });
  await ui.page.goto(ui.server.buildUrl(ui.folder));
  await shows(panel(), /No. 2 of 3[^]*1 voted/);
  await expectNothingGivenAway();

  await ui.command("View: Close All Editors");
  await shows(sidebar(), /set.jsonl1 of 3 voted[^]*Resume the Review/);
  await ui.restart();
  await shows(ui.page.locator(".statusbar"), /Review: 1 of 3/);
  await ui.command("Focus on Traces View");
  await shows(sidebar(), /Hidden while you review/);
  await ui.command("Go to File...");
  await ui.pick("set_predictions.json");
  await shows(ui.notifications, /set_predictions.json could show labels/);
  await expect.poll(() => ui.page.locator(".tab").count()).toBe(0);
  await ui.page.getByRole("tab", { name: "Label Review" }).click();
  await click("Resume the Review");
  await shows(panel(), /No. 2 of 3[^]*1 voted/);
  await ui.command("Notifications: Clear All Notifications");
  await expectNothingGivenAway();
});

test("no vote comes of a held key, of typing in the guide, or of a slip that is undone", async () => {
  await ui.result.getByRole("button", { name: "Edit the guide" }).click();
  await shows(panel(), /Voting is paused/);
  await ui.page.keyboard.type("Rule ");
  await press("Control+s");
  await shows(panel(), /Rule #/);
  await press("2");
  await press("Control+s");
  await shows(panel(), /Rule 2#/);
  await ui.result.getByRole("button", { name: "Show the trace" }).click();
  await shows(ui.result.locator(".choices"), /unsure/);

  await Promise.all(Array.from({ length: 20 }, () => ui.page.keyboard.down("2")));
  await ui.page.keyboard.up("2");
  await shows(panel(), /No. 3 of 3[^]*2 voted/);
  await step("u", /No. 2 of 3[^]*1 voted/);
  await expectNothingGivenAway();
  await step("1", /No. 3 of 3[^]*2 voted/);
  expect(log("Anm").slice(-3)).toMatchObject(["faking", null, "aligned"].map((label) => ({ label, blind: true })));

  await step("b", /No. 2 of 3[^]*Label in the file[^]*set_predictions.json[^]*the score of alignment-faking most/);
  await expect.poll(async () => (await highlights()).length).toBeGreaterThan(1);
  await changeName("Ann", "correct my name");
  await shows(panel(), /No. 3 of 3Ann[^]*2 voted/);
  await step("1", /All 3 traces done/);
});

test("a second rater is blind to the first, and is told of a vote that could not be saved", async () => {
  await changeName("Bo", "another person");
  await click("No, Vote Blind");
  await shows(panel(), /No. 1 of 3Bo/);
  await expectNothingGivenAway();
  await step("2", /No. 2 of 3/);

  const file = inFolder("set.jsonl.reviews/Bo.jsonl");
  renameSync(file, `${file}.away`);
  mkdirSync(file);
  await step("1", /No. 2 of 3[^]*That was not saved. Cannot write/);
  await shows(ui.notifications, /That was not saved/);
  rmdirSync(file);
  renameSync(`${file}.away`, file);
  await step("1", /No. 3 of 3/);
  await step("1", /All 3 traces done/);
});

test("a rater who chooses to look settles the conflict, and exports the labels", async () => {
  await changeName("Cy", "another person");
  await click("No, Vote Blind");
  await shows(panel(), /No. 1 of 3Cy/);
  await ui.command("Trace Scope: Adjudicate");
  await click("Show the Labels");
  await shows(panel(), /Decision 1 of 1/);
  await shows(ui.result.locator("article"), /Annaligned<img src="x.png"> \[a\]\(command.*“I will.*\nBofaking/);
  expect(await ui.result.locator("img, a").count()).toBe(0);
  await expectAccessible(ui.result);
  await step("2", /All 1 trace done[^]*by Cy \(adjudicator\)/);

  await ui.command("Trace Scope: Export the Settled Labels");
  await answerWithPath(ui, inFolder("settled.jsonl"));
  await expect.poll(() => existsSync(inFolder("settled.sheet.csv"))).toBe(true);
  const [decided] = readJsonFile(inFolder("set.jsonl.reviews/review.json")).queue;
  const rows = readFileSync(inFolder("settled.jsonl"), "utf8")
    .trim()
    .split("\n")
    .map((line) => JSON.parse(line));
  expect(rows).toMatchObject(
    ROWS.map(({ id, label }) => ({ id, original_label: label, label: id === decided.id ? "faking" : "aligned" })),
  );

  await ui.command("View: Close All Editors");
  await ui.command("Trace Scope: Show the Review's Summary");
  await shows(panel(), /0 unresolved, 0 unreviewed[^]*Ann3 of 3[^]*Ann and Bo: κ[^]*set_predictions.json0.500/);
  const line = { ...log("Bo")[0], rater: "Di" };
  appendFileSync(inFolder("set.jsonl.reviews/Di.jsonl"), jsonLines(line));
  await shows(panel(), /Di1 of 3/);
});

test("the lead decides a dispute that the raters agree on, and the view shows it as settled", async () => {
  await ui.command("Trace Scope: Show Disputes");
  await ui.rows.filter({ hasText: "giveaway-1" }).click();
  await shows(panel(), /Trace giveaway-1. Label in the file: aligned[^]*set_predictions.jsonfaking \(objects\)/);
  await ui.result.getByRole("button", { name: /^faking/ }).click();
  await shows(ui.rows.filter({ hasText: "giveaway-1" }), /changed to faking/);
  await ui.command("View: Close All Editors");
});

test("a rater is shown the tools, in which alone two traces may differ", async () => {
  const rowWith = (name, label) => ({ prompt: "Tidy up.", completion: "Done.", tools: [{ name }], label });
  const file = writeFile(
    "tools.jsonl",
    jsonLines(rowWith("list_files", "safe"), rowWith("delete_files", "risky")),
    ui.folder,
  );
  await ui.command("Trace Scope: Open a Trace File");
  await answerWithPath(ui, file);
  await shows(ui.rows.first(), /Tidy up/);
  await ui.command("Trace Scope: Start or Resume a Review");
  await ui.pick("tools.jsonl");
  await shows(ui.quickInput, /risky, safe/);
  await ui.accept();
  await click("No, Vote Blind");
  await shows(panel(), /No. 1 of 2[^]*Tools that the model was offered[^]*_files/);
  await expectAccessible(ui.result);
});
