import { readFileSync } from "node:fs";
import path from "node:path";
import { expect, test } from "vitest";
import { jsonLines, writeFile } from "../support/files";
import { labelledRows } from "../support/labelled";
import { expectAccessible } from "./accessibility";
import { answerWithPath, shows, useWindow } from "./window";

const ui = useWindow();

async function openRows(name, rows) {
  await ui.command("Trace Scope: Open a Trace File");
  await answerWithPath(ui, writeFile(name, jsonLines(...rows), ui.folder));
  await shows(ui.rows, rows[0].id);
}

test("a probe from a sweep's layer has the sweep's figure, and a non-answer raises no question", async () => {
  await openRows(
    "weather.jsonl",
    labelledRows(42).map((row, index) => (index < 40 ? row : { ...row, label: "unsure" })),
  );
  await ui.command("Trace Scope: Sweep the Layers");
  await ui.choose(/^Layers$/);
  await ui.enter("1, 3, 5");
  await ui.choose(/^\s*Sweep$/);
  const train = ui.result.getByRole("button", { name: /^Layer \d/ }).first();
  await train.waitFor({ timeout: 150_000 });
  const [auroc] = /\d\.\d{3}/.exec(await ui.result.locator(".verdict").first().textContent());

  await train.click();
  await ui.notifications.getByRole("button", { name: "Use Its Lens" }).click({ timeout: 150_000 });
  await ui.enter("swept");
  await shows(ui.notifications, /"weather" now highlights traces/);
  const { report } = JSON.parse(readFileSync(path.join(ui.folder, "weather.probe.json"), "utf8"));
  expect([report.auroc.toFixed(3), report.traces]).toEqual([auroc, 40]);
  await shows(ui.result.locator("main"), /The layer was chosen among 1, 3, 5/);
});

test("a check of that probe shows TF-IDF within the set", async () => {
  await openRows(
    "other.jsonl",
    labelledRows(30, 7).map((row) => ({ ...row, id: `other-${row.id}` })),
  );
  await ui.command("Trace Scope: Check a Probe");
  await ui.pick("weather");
  await shows(ui.result.locator("svg text"), /TF-IDF within the set/);
  await expectAccessible(ui.result);
});
