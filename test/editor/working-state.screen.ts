import path from "node:path";
import { expect, test } from "vitest";
import { readJsonFile, writeFile } from "../support/files";
import { labelledFile } from "../support/labelled";
import { TINY, TINY_HOOK, TINY_MODEL, tinyProbe } from "../support/lens";
import { answerWithPath, shows, useWindow } from "./window";

const ui = useWindow(() => Promise.resolve({ TRACESCOPE_CACHE_GB: "1" }));
const message = () => ui.page.locator(".sidebar .message");
const header = () => ui.editor.locator(".codelens-decoration");

const lenses = { small: { ...TINY, probes: [tinyProbe()] }, bare: { model: TINY_MODEL, hook: TINY_HOOK } };
writeFile("tracescope.json", { version: 1, lenses }, ui.folder);
writeFile("notes.trace", "A line of notes.", ui.folder);
const WEATHER = writeFile("weather.jsonl", labelledFile(), ui.folder);

async function chooseLens(name) {
  await ui.command("Trace Scope: Choose a Lens");
  await ui.pick(name);
}

/** What the user had on screen. */
async function expectHerWork() {
  await shows(message(), /^20 of 40 traces in weather\.jsonl match "is:negative"\. All scored by weather .* Highest/);
  await shows(ui.editor.locator(".tab.active"), /weather · rain-0/);
  await shows(header(), /weather: [+−]/);
  await shows(ui.result.locator("h1"), "Training of weather");
  await shows(ui.page.locator(".sidebar .pane-header"), /1 for, 0 against/);
}

test("a user trains a probe, scores, sorts and filters, and a glance at a text leaves her list alone", async () => {
  await chooseLens("small");
  await ui.command("Trace Scope: Open a Trace File");
  await answerWithPath(ui, WEATHER);
  await shows(ui.fileRows, /demo\.jsonl\nweather\.jsonl.*listed below/);
  await ui.rows.first().hover();
  await ui.page.getByRole("button", { name: /^Train a Probe/ }).click();
  await shows(ui.notifications, /"weather" now highlights traces/);
  // The report takes the focus as it loads, which would close the palette.
  await shows(ui.result.locator("h1"), "Training of weather");
  expect(readJsonFile(path.join(ui.folder, "tracescope.json")).probes).toEqual({ small: ["./weather.probe.json"] });

  await ui.command("Trace Scope: Sort the Traces");
  await ui.pick("Highest score first");
  await ui.command("Trace Scope: Filter the Traces");
  await ui.enter("is:negative", "anywhere in a trace");

  await ui.command("View: Focus First Editor Group");
  await ui.page.keyboard.press("Control+P");
  await ui.pick("notes.trace");
  await shows(header(), /weather/);
  await ui.rows.filter({ hasText: "rain-0" }).click();
  await shows(ui.editor.locator(".tab.active"), /rain-0/);
  await ui.command("View: Focus First Editor Group");
  await ui.command("Trace Scope: Mark as an Example For");
  await expectHerWork();
});

test("all of it is there after a reload", async () => {
  await ui.page.reload();
  await expectHerWork();
});

test("and after a restart", async () => {
  await ui.restart();
  await ui.page.getByRole("tab", { name: "Trace Scope" }).click();
  await expectHerWork();
});

test("another lens offers the probe that fits it, and the first comes back with its own", async () => {
  await chooseLens("bare");
  await shows(header(), /No probe or SAE.*Train a probe/);
  await ui.command("Trace Scope: Add a Probe to the Lens");
  await shows(ui.quickInput, /weather\.probe\.json/);
  await ui.page.keyboard.press("Escape");
  await chooseLens("small");
  await expectHerWork();
});

test("a mistake opens under its report's lens and probe, and the report reopens from the probe's file", async () => {
  await chooseLens("bare");
  await shows(header(), /No probe or SAE/);
  await ui.result.getByRole("button", { name: "Open trace rain-0", exact: true }).press("Enter");
  await expectHerWork();

  const report = ui.page.getByRole("tab", { name: /^Training of weather/ });
  await report.click({ button: "middle" });
  await report.waitFor({ state: "detached" });
  await ui.command("View: Focus First Editor Group");
  await ui.page.keyboard.press("Control+P");
  await ui.pick("weather.probe.json");
  // VS Code draws its CodeLenses anew as a JSON file's providers start, and a click on the old one is lost.
  await expect
    .poll(async () => {
      await ui.editor.locator(".codelens-decoration a", { hasText: "report" }).click();
      await report.waitFor({ timeout: 5000 }).catch(() => undefined);
      return report.count();
    })
    .toBe(1);
  await shows(ui.result.locator("h2"), "Worst mistakes");
  await ui.editor.getByRole("tab", { name: /rain-0/ }).click();
});

test("each open file keeps its own order and filter", async () => {
  await ui.fileRows.filter({ hasText: "demo.jsonl" }).click();
  await shows(message(), /^12 traces in demo\.jsonl\./);
  await ui.command("Trace Scope: Close the Trace File");
  await expectHerWork();
});
