import { expect, test } from "vitest";
import { jsonLines, writeFile } from "../support/files";
import { labelledRows } from "../support/labelled";
import { TINY, tinyProbe } from "../support/lens";
import { answerWithPath, shows, useWindow } from "./window";

const ui = useWindow();
const message = () => ui.page.locator(".sidebar .message");
const statuses = () =>
  ui.page
    .getByRole("treeitem", { name: /^Hit / })
    .evaluateAll((rows) => rows.map((row) => /: (\w+)/.exec(row.ariaLabel)[1]));

const lenses = { small: { ...TINY, probes: [tinyProbe({ threshold: -1e6 })] } };
writeFile("tracescope.json", { version: 1, lenses }, ui.folder);
const TRAFFIC = writeFile("traffic.jsonl", jsonLines(...labelledRows(3).map(({ text }) => ({ text }))), ui.folder);

test("a user scans, decides hits by keyboard, and finds them as she left them after a reload", async () => {
  await ui.command("Trace Scope: Choose a Lens");
  await ui.pick("small");
  await ui.command("Trace Scope: Open a Trace File");
  await answerWithPath(ui, TRAFFIC);
  await shows(message(), /3 traces in traffic/);
  await ui.command("Trace Scope: Scan Traces for Hits");
  await ui.pick("tiny");
  await ui.quickInput.getByText("Follow as it grows").waitFor();
  await ui.accept();
  await shows(message(), /0 of 3 decided/);
  const tab = ui.editor.locator(".tab.active");
  await shows(tab, /traffic-tiny\.hits · \d/);

  // The keys work once the view has selected the hit on screen.
  await shows(ui.page.locator(".sidebar .monaco-list-row.selected"), /\w/);
  await ui.page.keyboard.press("y");
  await ui.enter("Ann", "Your votes are filed under it");
  await shows(message(), /1 of 3 decided\. Precision so far: 100\.0 %/);
  // The next hit's page has taken the place of the first, and needs no click.
  await expect.poll(() => ui.page.locator(".sidebar .monaco-list-row.selected").getAttribute("data-index")).toBe("1");
  await ui.page.keyboard.press("n");
  await shows(message(), /2 of 3 decided/);

  await ui.page.reload();
  await shows(message(), /2 of 3 decided/);
  await expect.poll(statuses).toEqual(["confirmed", "rejected", "open"]);
});

test("she calibrates the probe on ordinary traces, and its scores then have percentiles", async () => {
  const ordinary = labelledRows(40, 7).map(({ id, text }) => ({ id, text }));
  await ui.command("Trace Scope: Open a Trace File");
  await answerWithPath(ui, writeFile("ordinary.jsonl", jsonLines(...ordinary), ui.folder));
  await ui.rows.filter({ hasText: "rain-2" }).first().click();
  await shows(ui.editor.locator(".tab.active"), "ordinary · rain-2");
  await ui.command("Trace Scope: Calibrate a Probe");
  await ui.pick("tiny");
  await ui.choose("False-positive rate");
  await ui.enter("0.1");
  await shows(ui.quickInput, /False-positive rate0\.1/);
  await ui.accept();
  await shows(ui.result.locator(".verdict"), /flags 10\.0 %/);
  await shows(ui.editor.locator(".codelens-decoration"), /: [+−][\d.]+ p[\d.]+, /);
});
