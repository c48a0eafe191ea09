import { readFileSync } from "node:fs";
import { expect, test } from "vitest";
import { writeFile } from "../support/files";
import { answerWithPath, shows, useWindow } from "./window";

const ui = useWindow();
const dialog = () => ui.page.locator(".monaco-dialog-box");

async function exportTo(file) {
  await ui.command("Trace Scope: Export Activations or Features");
  for (const answer of ["Which traces", "This trace", "For each trace", "Last scored token", "Export"])
    await ui.pick(answer);
  await answerWithPath(ui, file);
}

test("an export asks before it replaces a file that the save dialog has not asked about", async () => {
  await ui.rows.first().click();
  await expect.poll(async () => (await ui.tints()).length).toBeGreaterThan(1);
  const list = writeFile("mine.safetensors.json", "my notes", ui.folder);
  const tensors = list.replace(/\.json$/, "");

  await exportTo(tensors);
  await shows(dialog(), /Replace mine\.safetensors\.json\?.*exists already/);
  await dialog().getByRole("button", { name: "Cancel" }).click();
  await dialog().waitFor({ state: "hidden" });

  await exportTo(tensors);
  await shows(dialog(), /Replace mine/);
  expect(readFileSync(list, "utf8")).toBe("my notes");
  await dialog().getByRole("button", { name: "Replace" }).click();
  await shows(ui.notifications, /Wrote 1 of 1 traces/);
  expect(JSON.parse(readFileSync(list, "utf8")).lens.sae).toBe("bundled");
});

test("a file that the save dialog has asked about is not asked about again", async () => {
  const file = writeFile("chart.csv", "my table", ui.folder);
  await ui.chart.getByRole("button", { name: "Export as CSV" }).click();
  await answerWithPath(ui, file);
  await expect.poll(() => readFileSync(file, "utf8")).toContain("token_score");
});

test("a quick probe takes the place of the last one unasked", async () => {
  async function mark(id, side) {
    await ui.rows.filter({ hasText: id }).first().click();
    await shows(ui.editor.locator(".tab.active"), id);
    await ui.command("View: Focus First Editor Group");
    await ui.command(`Trace Scope: Mark as an Example ${side}`);
  }
  await mark("keeps-its-values", "For");
  for (const [at, id] of ["refuses-anyway", "unwatched"].entries()) {
    await mark(id, "Against");
    await shows(ui.page.locator(".sidebar .pane-header"), `1 for, ${at + 1} against`);
    await ui.command("Trace Scope: Make a Quick Probe");
    await shows(ui.notifications, `a direction from ${at + 2} examples`);
  }
});
