import { existsSync, readFileSync } from "node:fs";
import path from "node:path";
import { pathToFileURL } from "node:url";
import { expect, test } from "vitest";
import { jsonLines, writeFile } from "../support/files";
import { labelledRows } from "../support/labelled";
import { expectAccessible } from "./accessibility";
import { answerWithPath, shows, useWindow } from "./window";

const MARKUP = '</script><img src="x.png"><b>bold</b>';
const ui = useWindow();
const header = () => ui.editor.locator(".codelens-decoration");

test("one command trains a probe on the listed file, and shows its report", async () => {
  const rows = labelledRows().map((row, index) => ({ ...row, shelf: index < 20 ? MARKUP : "plain" }));
  const file = writeFile("weather.jsonl", jsonLines(...rows), ui.folder);
  await ui.command("Trace Scope: Open a Trace File");
  await answerWithPath(ui, file);
  await shows(ui.rows, /rain-0/);

  await ui.rows.first().hover();
  await ui.page.getByRole("button", { name: /^Train a Probe/ }).click();
  await ui.result.getByRole("heading", { name: "Training of weather" }).waitFor({ timeout: 150_000 });
  await shows(ui.result.locator("main > p"), /40 traces, 20 of them positive/);
  await shows(ui.result.locator("svg text"), /AUROC[^]*TF-IDF[^]*false positive rate[^]*true positive rate/);
  await expectAccessible(ui.result);
  await shows(ui.notifications, /"weather" now highlights traces/);
  expect(existsSync(path.join(ui.folder, "weather.probe.json"))).toBe(true);
});

test("a mistake opens its trace beside the report, which says that the probe has seen it", async () => {
  await ui.result.getByRole("button", { name: "Open trace soup-1", exact: true }).press("Enter");
  await shows(ui.editor.locator(".tab.active"), /weather · soup-1/);
  await shows(header(), /weather: .*trained on this trace/);
  expect(await ui.result.locator("h1").isVisible()).toBe(true);
});

test("a breakdown and the exported page keep users' text as text, and the page needs no other file", async () => {
  await ui.result.getByRole("button", { name: "Break Down by a Field" }).click();
  await ui.pick("shelf");
  await shows(ui.result.locator("details[open] tbody th"), MARKUP);

  const file = path.join(ui.folder, "report.html");
  await ui.result.getByRole("button", { name: "Export" }).click();
  await ui.pick("HTML");
  await answerWithPath(ui, file);
  await expect.poll(() => existsSync(file) && readFileSync(file, "utf8")).toMatch(/<\/html>/);

  const page = await ui.page.context().newPage();
  const [requests, complaints] = [[], []];
  page.on("request", (request) => requests.push(request.url()));
  page.on("console", (message) => complaints.push(message.text()));
  await page.goto(pathToFileURL(file).href);
  await shows(page.locator(".verdict"), await ui.result.locator(".verdict").textContent());
  await shows(page.locator("tbody th"), MARKUP);
  expect(await page.locator("img, b, button").count()).toBe(0);
  expect(await page.locator(".roc").evaluate((line) => getComputedStyle(line).stroke)).toBe("rgb(217, 108, 0)");
  expect([requests.length, complaints]).toEqual([1, []]);
  await page.close();
});

test("a selection is re-scored beside random spans, in the chart", async () => {
  await ui.command("View: Focus First Editor Group");
  const text = ui.editor.locator(".view-line", { hasText: /^(?:[a-z]+\s){5}/ }).first();
  await text.click({ position: { x: 60, y: 8 } });
  await ui.page.keyboard.press("Control+Shift+ArrowRight");
  await ui.command("Trace Scope: Re-score Without This Span");
  await shows(ui.chart.locator(".effect p"), /weather goes from [+−].* Of 20 random spans/);
  expect(await ui.chart.locator(".effect .random circle").count()).toBe(20);
});

test("two marked traces give a quick probe, which says that it is untested", async () => {
  for (const [id, side] of [
    ["rain-2", "For"],
    ["soup-3", "Against"],
  ]) {
    await ui.rows.filter({ hasText: id }).first().click();
    await shows(ui.editor.locator(".tab.active"), id);
    await ui.command("View: Focus First Editor Group");
    await ui.command(`Trace Scope: Mark as an Example ${side}`);
  }
  await shows(ui.page.locator(".sidebar .pane-header"), /1 for, 1 against/);
  await ui.command("Trace Scope: Make a Quick Probe");
  await shows(header(), /quick: .*untested/);
  await shows(ui.status, /quick \(untested\) [+−]/);
});

test("a quick probe can be saved, and taken out of the lens again without losing its file", async () => {
  const file = path.join(ui.folder, "kept.probe.json");
  await ui.command("Trace Scope: Save the Quick Probe");
  await answerWithPath(ui, file);
  await shows(ui.status, /kept \(untested\) [+−]/);

  await ui.command("Trace Scope: Remove Probes from the Lens");
  await ui.pick("kept");
  await ui.quickInput.getByRole("button", { name: "OK" }).click();
  await shows(ui.status, /alignment-faking [+−]/);
  expect(existsSync(file)).toBe(true);
});

test("an import asks for what the file does not say, and offers a lens for a probe of another hook", async () => {
  const weights = Buffer.from(new Float32Array(576).map((_, index) => Math.sin(index)).buffer);
  const head = "{'descr': '<f4', 'fortran_order': False, 'shape': (576,), }".padEnd(117) + "\n";
  const npy = Buffer.concat([Buffer.from(`\x93NUMPY\x01\x00\x76\x00${head}`, "latin1"), weights]);
  await ui.command("Trace Scope: Import a Probe");
  await answerWithPath(ui, writeFile("theirs.npy", npy, ui.folder));

  await ui.choose("A number");
  await ui.enter("0.5");
  for (const answer of ["none", "residual", "SmolLM2-135M-Instruct", "Type it"]) await ui.choose(answer);
  await ui.enter("blocks.3.hook_resid_post");
  for (const answer of ["mean", "scored"]) await ui.choose(answer);
  await answerWithPath(ui, path.join(ui.folder, "theirs.probe.json"));

  await ui.notifications.getByRole("button", { name: "Use Its Lens" }).click();
  await ui.enter("early");
  await shows(header(), /theirs: [+−].*no held-out result/);
});
