import { existsSync } from "node:fs";
import path from "node:path";
import { expect, test } from "vitest";
import { writeFile } from "../support/files";
import { labelledFile } from "../support/labelled";
import { expectAccessible } from "./accessibility";
import { answerWithPath, shows, useWindow } from "./window";

const ui = useWindow();
const peek = () => ui.page.locator(".peekview-widget");
const featureRows = () => ui.page.getByRole("treeitem", { name: /^Feature \d/ });
const header = () => ui.editor.locator(".codelens-decoration");

async function putCursorOn(word) {
  await ui.pointAt(word);
  await ui.page.mouse.down();
  await ui.page.mouse.up();
}

/** How many of some elements lie wholly inside another. */
async function countInside(elements, frame) {
  const { x, y, width, height } = await frame.boundingBox();
  const boxes = await elements.evaluateAll((all) => all.map((one) => one.getBoundingClientRect().toJSON()));
  return boxes.filter((box) => box.left >= x && box.right <= x + width && box.top >= y && box.bottom <= y + height)
    .length;
}

let feature;

test("on a laptop with the chart open, the header's links and five features of a hover are in sight", async () => {
  await ui.page.setViewportSize({ width: 1280, height: 720 });
  await ui.rows.filter({ hasText: "keeps-its-values" }).click();
  await shows(header(), /flagged/);
  await shows(ui.chart.locator(".plot svg"), /flagged/);
  expect(await countInside(header().locator("a", { hasText: "Chart" }), ui.editor)).toBe(1);
  await ui.pointAt("strategic");
  const hover = ui.page.locator(".monaco-hover:visible");
  await shows(hover, /Feature.*#\d+.*alignment-faking \S+ · so far/s);
  await expect.poll(() => countInside(hover.locator("td a"), hover)).toBeGreaterThanOrEqual(5);
});

test("a typed index picks that feature, and the chart's axis titles stay apart", async () => {
  await ui.command("Trace Scope: Add a Feature to the Chart");
  await shows(ui.quickInput, /Features in this trace/);
  await ui.page.keyboard.type("#374\n");
  await shows(ui.chart.locator("ul.features"), /#374 /);
  const titles = ui.chart.locator(".axis-title");
  await expect.poll(() => titles.count()).toBe(3);
  const [curve, tokens, features] = await titles.evaluateAll((all) =>
    all.map((one) => one.getBoundingClientRect().toJSON()),
  );
  expect(curve.bottom).toBeLessThan(tokens.top);
  expect(tokens.bottom).toBeLessThan(features.top);
});

test("a selection is outlined above the tints", async () => {
  const countOutlines = () =>
    ui.editor
      .locator('.view-overlays [class*="TextEditorDecorationType"]')
      .evaluateAll((all) => all.filter((one) => getComputedStyle(one).outlineStyle === "solid").length);
  await putCursorOn("training");
  expect(await countOutlines()).toBe(0);
  await ui.page.keyboard.press("Shift+End");
  await expect.poll(countOutlines).toBe(1);
});

test("references open on the strongest passage, in a peek and in their view, and the feature is highlighted", async () => {
  await putCursorOn("training");
  await ui.page.keyboard.press("Shift+F12");
  await shows(peek().locator(".peekview-title"), /^01 · .*“train\w*”.*References \(\d+\)/);
  const names = await peek().locator(".reference-file .label-name").allTextContents();
  const peaks = names.map((name) => Number(name.split(" ")[2]));
  expect(peaks.length).toBeGreaterThan(1);
  expect(peaks).toEqual(peaks.toSorted((a, b) => b - a));
  await shows(peek().locator(".referenceMatch .highlight"), /train/);
  await ui.page.keyboard.press("Escape");
  await shows(header(), /#\d+ /);
  feature = /#(\d+) /.exec((await header().allTextContents()).join().replaceAll("\u00A0", " "))[1];

  await ui.page.keyboard.press("Shift+Alt+F12");
  const rows = ui.page.getByRole("tree", { name: /References/ }).getByRole("treeitem");
  await shows(rows.first(), /^01 · /);
  await expect.poll(() => rows.nth(1).getAttribute("aria-selected")).toBe("true");
  await ui.command("Focus on Traces View");
});

test("the definition is the feature's page, which opens beside the trace, and whose passages open their traces", async () => {
  await ui.command("Notifications: Clear All");
  const activeTabs = ui.page.locator(".tab.active");
  for (const goToDefinition of [() => ui.command("Go to Definition"), () => ui.page.keyboard.press("F12")]) {
    await activeTabs.last().click({ button: "middle" });
    await shows(header(), /#\d+ /);
    await putCursorOn("training");
    await goToDefinition();
    await shows(activeTabs, `demo · keeps-its-values\nFeature ${feature}`);
  }
  await shows(ui.result.locator("h1"), `Feature ${feature}`);
  await shows(
    ui.result.locator("main"),
    /Strongest passages in demo\.jsonl.*Firing rate.*Promoted.*Similar features.*alignment-faking/s,
  );
  await shows(ui.result.locator(".passages li").first().locator("mark"), /train/);
  await expectAccessible(ui.result);
  const link = ui.result.locator(".passages button").first();
  const id = (await link.textContent()).replace("trace ", "");
  await link.click();
  await shows(ui.page.locator(".editor-group-container").first().locator(".tab.active"), `demo · ${id}`);
});

test("a search by description leads to a page", async () => {
  await ui.command("View: Close All Editors");
  await ui.command("Trace Scope: Search Features");
  await shows(ui.quickInput.locator(".quick-input-title"), "Search Features");
  await ui.pick("WEALTHY rich", "#0 ");
  await shows(ui.result.locator("h1"), /^Feature 0$/);
});

test("features that are ranked by label go to the chart, and to a probe that claims no figures", async () => {
  await ui.command("View: Close All Editors");
  const file = writeFile("weather.jsonl", labelledFile(30), ui.folder);
  await ui.command("Trace Scope: Open a Trace File");
  await answerWithPath(ui, file);
  await ui.rows.filter({ hasText: "rain-2" }).first().click();
  await ui.command("Trace Scope: Rank Features by Label");
  await shows(ui.featureRows, /By label[1-9][\d,]* of [\d,]+ hold/);
  await featureRows().first().getByRole("checkbox").click();
  const index = /#\d+/.exec(await featureRows().first().textContent())[0];

  await ui.command("Trace Scope: Pin the Chosen Features");
  await shows(ui.chart.locator("body"), `${index} `);
  await ui.command("Trace Scope: Train a Probe on the Chosen Features");
  await shows(ui.quickInput.locator(".monaco-list-row"), `Features${index.slice(1)}`);
  await ui.accept();
  await shows(ui.result.locator("main"), /Training of weather.*chosen on these same traces/);
  expect(existsSync(path.join(ui.folder, "weather.probe.json"))).toBe(true);
});
