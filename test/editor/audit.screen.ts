import { existsSync, readFileSync } from "node:fs";
import path from "node:path";
import { expect, test } from "vitest";
import { jsonLines, writeFile } from "../support/files";
import { labelledRows } from "../support/labelled";
import { expectAccessible } from "./accessibility";
import { answerWithPath, shows, useWindow } from "./window";

const MARKUP = "<img src=x> [run](command:workbench.action.closeAllEditors) **b**";
const ui = useWindow();
const written = (name) =>
  existsSync(path.join(ui.folder, name)) ? readFileSync(path.join(ui.folder, name), "utf8") : "";
const row = (text) => ui.quickInput.locator(".monaco-list-row", { hasText: text }).first();
const section = (title) =>
  ui.result.locator("section", { has: ui.result.getByRole("heading", { name: title, exact: true }) });

test("an audit shows the text's figures with no model, and then those of the lens, with plots that can be saved", async () => {
  const rows = labelledRows(12).map((one) => ({ ...one, label: true }));
  writeFile("weather.jsonl", jsonLines(...labelledRows(12)), ui.folder);
  writeFile("<b>rain.jsonl", jsonLines(...rows.slice(0, 3)), ui.folder);
  await ui.command("Trace Scope: Audit Datasets");
  await ui.quickInput.getByText("1 Selected").first().waitFor({ state: "attached" });
  for (const name of ["demo.jsonl", "weather.jsonl", "<b>rain.jsonl"]) await row(name).click();
  await ui.quickInput.getByRole("button", { name: "OK" }).click();
  await shows(ui.quickInput.locator(".quick-input-title"), /The Reference/);
  await ui.pick("weather.jsonl");
  await ui.pick("Terms");
  await ui.enter("rain, soup");
  await ui.pick("Text only");
  await ui.pick("Audit");

  await shows(section("Findings"), /<b>rain\.jsonl.*one class: 3 positive traces.*shares 3 traces with weather\.jsonl/);
  await shows(section("Text").locator("tbody tr").first(), /^weather\.jsonl1266/);
  await shows(section("Terms"), /rain, soup$/);
  expect(await ui.result.locator("b, svg").count()).toBe(0);

  await ui.result.getByRole("button", { name: "Read Through the Lens" }).click();
  await ui.result.getByRole("main").getByText("read through one lens with one pooling").waitFor({ timeout: 150_000 });
  await expectAccessible(ui.result);
  await shows(section("Activations").locator("tbody tr").first(), /^weather\.jsonl1\.0001\.00/);
  await shows(section("Findings"), /With the terms removed/);
  const points = await ui.result
    .locator(".scatter")
    .evaluateAll((plots) => plots.map((plot) => plot.querySelectorAll(".point").length));
  expect(points).toEqual([2, 1, 2]);

  await ui.result.getByRole("button", { name: "Save as SVG" }).first().click();
  await answerWithPath(ui, path.join(ui.folder, "plot.svg"));
  await expect
    .poll(() => written("plot.svg"))
    .toMatch(/^<svg xmlns.*fill="rgb\(.*activation correlation.*&lt;b&gt;rain/);
  await ui.result.getByRole("button", { name: "Export" }).click();
  await ui.pick("CSV", "datasets");
  await answerWithPath(ui, path.join(ui.folder, "audit.csv"));
  await expect.poll(() => written("audit.csv")).toMatch(/"termRate"[^]*weather\.jsonl",12,6,6/);
});

test("F2 in a trace's page names a feature, and markup in its name and note stays text", async () => {
  await ui.command("View: Close All Editors");
  await ui.rows.filter({ hasText: "keeps-its-values" }).click();
  await shows(ui.editor.locator(".codelens-decoration"), /flagged/);
  await ui.pointAt("comply");
  await ui.page.mouse.down();
  await ui.page.mouse.up();
  await ui.page.keyboard.press("F2");
  await shows(ui.quickInput.locator(".quick-input-title"), /Rename Feature #\d+/);
  await ui.enter(MARKUP);
  await shows(ui.quickInput.locator(".quick-input-message:visible"), /The name is saved/);
  await ui.enter(`note ${MARKUP}`);
  await expect.poll(() => written("tracescope.names.jsonl")).toContain(`"name":"${MARKUP}","note":"note ${MARKUP}"`);

  await ui.command("Show or Focus Hover");
  const hover = ui.page.locator(".monaco-hover:visible");
  await shows(hover, MARKUP.slice(0, 25));
  await shows(hover, `note ${MARKUP}`);
  expect(await hover.locator("img, strong, a:has-text('run')").count()).toBe(0);
});

test("in a text that can be edited, VS Code's own rename names the feature and leaves the text alone", async () => {
  await ui.page.keyboard.press("Escape");
  const text = "The weather is cold today";
  await ui.command("File: Open File");
  await answerWithPath(ui, writeFile("a.trace", text, ui.folder));
  await shows(ui.editor.locator(".codelens-decoration"), /held-out AUROC/);
  await ui.page.keyboard.press("End");
  await ui.page.keyboard.press("F2");
  const input = ui.editor.locator("input.rename-input");
  await expect.poll(() => input.inputValue()).toMatch(/^#\d+/);
  const feature = /\d+/.exec(await input.inputValue())[0];
  await input.fill("a day");
  await ui.page.keyboard.press("Enter");
  await expect.poll(() => written("tracescope.names.jsonl")).toContain(`"feature":${feature},"name":"a day"`);
  await shows(ui.editor.locator(".view-line"), text);
  expect(await ui.editor.locator(".tab.dirty").count()).toBe(0);
});
