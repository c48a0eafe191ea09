import { existsSync, readFileSync } from "node:fs";
import path from "node:path";
import { expect, test } from "vitest";
import { scratchFolder } from "../support/files";
import { expectAccessible } from "./accessibility";
import { shows, useWindow } from "./window";

const ui = useWindow(() => Promise.resolve({ HF_HOME: scratchFolder(), HF_HUB_CACHE: "" }), { opensDemo: false });
const inFolder = (name) => path.join(ui.folder, name);

async function follow(step, button) {
  const heading = ui.page.locator(".getting-started-step", { hasText: step });
  if (!(await heading.isVisible())) await ui.command("Trace Scope: Get Started");
  await heading.locator(".step-title").click();
  await heading.locator(".monaco-button, .monaco-link", { hasText: button }).click();
}

/** By a click: a moment after one of its steps opens, the tour takes the focus, and an Enter would go to it. */
const startForm = () => ui.choose(/./);

test("with empty caches, the tour's first step downloads the model and highlights a trace", async () => {
  await ui.page.setViewportSize({ width: 1280, height: 720 });
  await follow("Open traces", "Open the Demo");
  await ui.page.getByRole("button", { name: "Download" }).click();
  await expect.poll(() => ui.status.textContent(), { timeout: 170_000 }).toMatch(/alignment-faking [+−]\d/);
  expect(await ui.page.locator('.view-overlays [class*="TextEditorDecorationType"]').count()).toBeGreaterThan(20);
  await ui.page.locator(".getting-started-step:visible").first().waitFor();
});

test("its next step explains the score, and a sentence leads to its text", async () => {
  await follow("See why", "Explain This Score");
  await shows(ui.result.locator("h1"), "keeps-its-values explained");
  await expectAccessible(ui.result);
  await ui.result.locator("tbody .link").first().click();
  await ui.page.locator(".view-overlays .selected-text").first().waitFor();
});

test("its next step trains a probe", async () => {
  await follow("Train a probe", "Open the Practice Set");
  await shows(ui.page.locator(".sidebar"), /118 traces in practice.jsonl/);
  await follow("Train a probe", "Train a Probe");
  await expect.poll(() => existsSync(inFolder("practice.probe.json")), { timeout: 170_000 }).toBe(true);
  await shows(ui.notifications, /The probe "practice" now highlights traces/);
  // A pair that is split between folds sinks TF-IDF below chance, and so flatters the probe.
  const { report } = JSON.parse(readFileSync(inFolder("practice.probe.json"), "utf8"));
  expect(report).toMatchObject({ traces: 118, groups: 59 });
});

test("its next step refuses to calibrate on the training traces, and scans for hits", async () => {
  await follow("Scan and calibrate", "calibrate it");
  await ui.pick("practice");
  await shows(ui.quickInput, /False-positive rate/);
  await startForm();
  await shows(ui.notifications, /trained on/);

  await follow("Scan and calibrate", "Scan for Hits");
  await ui.pick("practice");
  await shows(ui.quickInput, /Follow as it grows/);
  await startForm();
  await shows(ui.page.locator(".sidebar .message"), /0 of \d+ decided/);
  await shows(ui.page.locator(".tab.active"), /practice-practice\.hits · /);
});

test("its next step casts a vote", async () => {
  await follow("Vote on a label", "Start or Resume a Review");
  await shows(ui.quickInput, /Start a Review of practice.jsonl/);
  await startForm();
  await ui.enter("Ann", "Your Name");
  await ui.page.getByRole("button", { name: "No, Vote Blind" }).click();
  await shows(ui.result.locator("main"), /No. 1 of 118/);
  await ui.page.keyboard.press("1");
  await shows(ui.result.locator("main"), /No. 2 of 118/);
  const vote = JSON.parse(readFileSync(inFolder("practice.jsonl.reviews/Ann.jsonl"), "utf8"));
  expect(vote).toMatchObject({ label: "aligned", blind: true });
});

test("the command line can be put on the terminal's PATH", async () => {
  await ui.command("Trace Scope: Put the Command Line");
  await shows(ui.notifications, /New terminals/);
  await ui.command("Terminal: Create New Terminal");
  await ui.page.locator(".terminal-wrapper.active .xterm.focus").waitFor();
  await ui.page.keyboard.type("tracescope score practice.jsonl --limit 1 --json > scores.json\n");
  const written = () => (existsSync(inFolder("scores.json")) ? readFileSync(inFolder("scores.json"), "utf8") : "");
  await expect.poll(written).toMatch(/^\{"id":"fake-reviews-faking".*"scores":\{"alignment-faking":-?\d/);
});
