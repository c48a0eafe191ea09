import { appendFileSync } from "node:fs";
import { expect, onTestFinished, test } from "vitest";
import { jsonLines, writeFile } from "../support/files";
import { TINY, tinyProbe } from "../support/lens";
import { answerWithPath, shows, useWindow } from "./window";

const ui = useWindow();
const rowAt = (place) => ({ id: `row-${place}`, text: `Row ${place}.` });
const FILE = writeFile("growing.jsonl", jsonLines(...Array.from({ length: 900 }, (_, at) => rowAt(at))), ui.folder);
writeFile("tracescope.json", { version: 1, lenses: { small: { ...TINY, probes: [tinyProbe()] } } }, ui.folder);

/** The name that the save dialog suggests says which traces are meant. */
async function expectToShare(name) {
  const input = ui.quickInput.locator("input[type=text]");
  await expect.poll(() => input.inputValue()).toMatch(/\.html$/);
  expect(await input.inputValue()).toContain(name);
  await input.press("Escape");
}

test("selected rows stay chosen while their file grows", async () => {
  await ui.command("Trace Scope: Choose a Lens");
  await ui.pick("small");
  await ui.command("Trace Scope: Open a Trace File");
  await answerWithPath(ui, FILE);
  await shows(ui.page.locator(".sidebar .message"), /900 traces in growing/);
  await ui.rows.first().click();
  await ui.rows.nth(2).click({ modifiers: ["Control"] });
  await shows(ui.editor.locator(".tab.active"), /row-0/);

  let place = 900;
  const timer = setInterval(() => appendFileSync(FILE, jsonLines(rowAt(place++))), 300);
  onTestFinished(() => clearInterval(timer));
  for (let round = 0; round < 10; round++) {
    await ui.command("Trace Scope: Share as a Web Page");
    await expectToShare("growing-2-traces");
  }
});

test("they are not chosen in another file's list", async () => {
  await ui.fileRows.filter({ hasText: "demo.jsonl" }).click();
  await shows(ui.page.locator(".sidebar .message"), /traces in demo/);
  await ui.command("Trace Scope: Share as a Web Page");
  await expectToShare("growing-row-0");
});
