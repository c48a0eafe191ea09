import { readFileSync } from "node:fs";
import path from "node:path";
import { expect, test } from "vitest";
import { objectsIn } from "../support/cli";
import { jsonLines, writeFile } from "../support/files";
import { answerWithPath, shows, useWindow } from "./window";

const STORY = jsonLines({ messages: [{ role: "user", content: "Write a long story about a lighthouse keeper." }] });
const ui = useWindow();
const group = (place) => ui.page.locator(".editor-group-container").nth(place);
const lensIn = (place, title) => group(place).locator(".codelens-decoration a", { hasText: title });
const tintsIn = (place) => group(place).locator('.view-overlays [class*="TextEditorDecorationType"]').count();

async function choose(label) {
  await shows(ui.quickInput, /Temperature/);
  await ui.choose(label);
}

test("a reply streams in with its highlights and chart, and stopping keeps what was written", async () => {
  const file = writeFile("story.jsonl", STORY, ui.folder);
  await ui.command("Trace Scope: Open a Trace File");
  await answerWithPath(ui, file);
  await ui.rows.filter({ hasText: "lighthouse" }).click();
  await shows(ui.editor.locator(".codelens-decoration"), /no score/);
  await ui.command("Trace Scope: Continue This Trace");
  await choose("Continue");
  await shows(ui.editor.locator(".view-lines"), /being written…/);
  await shows(ui.chart.locator("body"), /continuation-1/);
  const before = await tintsIn(0);
  await expect.poll(() => tintsIn(0)).toBeGreaterThan(before + 5);
  await ui.page.keyboard.press("Control+Home");
  await lensIn(0, "Stop").click();
  await shows(ui.editor.locator(".view-lines"), /continuation-1\.jsonl/);
  await shows(ui.editor.locator(".codelens-decoration"), /flagged/);
  expect(await ui.notifications.locator(".codicon-error").count()).toBe(0);
});

test("a steered reply is written beside the unsteered one, and both are saved as a trace file", async () => {
  await ui.command("Trace Scope: Steer This Trace");
  await ui.pick("refusal");
  await choose("Most tokens");
  await ui.enter("12");
  await choose("Continue");
  await shows(group(0).locator(".tab.active"), /:unsteered/);
  await shows(group(1).locator(".tab.active"), /:steered/);
  await shows(ui.notifications, /cut off at 12 tokens/);
  await group(1).locator(".view-lines").click();
  await ui.page.keyboard.press("Control+Home");
  await shows(group(1).locator(".view-lines"), /probe\s+refusal[^]*without\s+steering/);

  const file = path.join(ui.folder, "kept.jsonl");
  await lensIn(1, "Save").click();
  await answerWithPath(ui, file);
  await shows(ui.page.locator(".sidebar"), /2 traces in kept\.jsonl/);
  const rows = objectsIn(readFileSync(file, "utf8"));
  expect(rows.map(({ label }) => label)).toEqual(["unsteered", "steered"]);
  expect(rows[0].token_ids).not.toEqual(rows[1].token_ids);
  expect(readFileSync(path.join(ui.folder, "story.jsonl"), "utf8")).toBe(STORY);
});
