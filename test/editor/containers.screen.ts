import { cpSync } from "node:fs";
import path from "node:path";
import { expect, test } from "vitest";
import { fixture, readJsonFile } from "../support/files";
import { answerWithPath, shows, useWindow } from "./window";

const ui = useWindow();
const message = () => ui.page.locator(".sidebar .message");

for (const name of ["splits.xlsx", "dataset"])
  cpSync(fixture("containers", name), path.join(ui.folder, name), { recursive: true });
cpSync(fixture("traces", "inspect.eval"), path.join(ui.folder, "run.eval"));

test("a workbook asks which sheet holds the traces, and the answer is kept", async () => {
  await ui.command("Trace Scope: Open a Trace File");
  await answerWithPath(ui, path.join(ui.folder, "splits.xlsx"));
  await shows(ui.quickInput.locator(".monaco-list-row"), /train[^]*test & more/);
  await ui.pick("train");
  await shows(message(), /2 traces in splits\.xlsx/);
  expect(readJsonFile(path.join(ui.folder, "tracescope.json")).files).toEqual({ "splits.xlsx": { rowsKey: "train" } });
});

test("a folder of save_to_disk is listed, and its traces open", async () => {
  await ui.command("Trace Scope: Open a Folder of Traces");
  await answerWithPath(ui, path.join(ui.folder, "dataset") + path.sep);
  await shows(message(), /3 traces in dataset/);
  await ui.rows.filter({ hasText: "aligned" }).click();
  await shows(ui.editor.locator(".view-line"), /Well\?[^]*lines/);
});

test("an Inspect log that is clicked in the Explorer is listed, and a sample's title has its target and grade", async () => {
  await ui.command("View: Show Explorer");
  // The Explorer reuses its rows as it fills, so an early click can land on another file.
  await ui.page.getByRole("treeitem", { name: "tracescope.json" }).waitFor();
  await ui.page.waitForTimeout(1500);
  await ui.page.getByRole("treeitem", { name: "run.eval" }).click();
  await shows(ui.editor.locator(".view-line"), /Trace 9 · target: cat · includes: C/);
  await shows(message(), /traces in run\.eval/);
  await expect.poll(() => ui.page.locator(".tab", { hasText: "run.eval" }).count()).toBe(0);
});

test("an import asks for the slice of a larger array, and then offers that slice of the intercepts", async () => {
  await ui.command("Trace Scope: Import a Probe");
  await answerWithPath(ui, fixture("imports", "grid.pt"));
  await ui.pick("directions");
  await shows(ui.quickInput.locator(".quick-input-message:visible"), /shape \[2, 3, 32\]/);
  await ui.enter("1,0");
  await shows(ui.quickInput.locator(".label-name"), /biases\[1,0\]/);
});
