import { appendFileSync, cpSync } from "node:fs";
import path from "node:path";
import { expect, test } from "vitest";
import { fixture, jsonLines, readJsonFile, writeFile } from "../support/files";
import { shows, useWindow } from "./window";

const ui = useWindow();
const message = () => ui.page.locator(".sidebar .message");

// Before the window opens, so that no row of the Explorer moves under the mouse.
writeFile("odd.csv", "q;said;verdict\nWhy?;No $(bug).;refused\nHow?;So.;helped\nWho?;Oops.;error\n", ui.folder);
cpSync(fixture("traces", "inspect.eval"), path.join(ui.folder, "run.eval"));
const LONG = writeFile(
  "long.jsonl",
  jsonLines(...Array.from({ length: 2500 }, (_, row) => ({ text: `Row ${row}.` }))),
  ui.folder,
);

async function openTraces(name) {
  await ui.command("View: Show Explorer");
  const row = ui.page.locator(".explorer-folders-view .monaco-list-row", { hasText: name });
  // The Explorer hands its rows to other files as it refreshes, so a click can hit a neighbour.
  await expect
    .poll(async () => {
      await ui.page.keyboard.press("Escape");
      await row.click({ button: "right" });
      await ui.page.locator(".monaco-menu").waitFor();
      return row.getAttribute("class");
    })
    .toContain("focused");
  // A menu that has just opened ignores clicks.
  await ui.page.getByRole("menuitem", { name: "List the Traces" }).hover();
  await ui.page.locator(".monaco-menu .focused", { hasText: "List the Traces" }).waitFor();
  await ui.page.keyboard.press("Enter");
}

async function answer(question, choice) {
  await ui.quickInput.getByPlaceholder(question).waitFor();
  await ui.pick(choice);
}

test("a table with unknown fields shows a row and asks, and the answers are kept", async () => {
  await openTraces("odd.csv");
  await shows(ui.quickInput.locator(".monaco-list-row"), /said[^]*No \$\u2060\(bug\)/);
  await answer("Which field holds the text", "said");
  await answer("the prompt", "Why?");
  await answer("reasoning", "No reasoning");
  await answer("the label", "verdict");
  await shows(message(), /3 traces in odd\.csv\. "Choose the Positive Labels"/);

  await ui.command("Trace Scope: Choose the Positive Labels");
  await answer("Tick the positive labels", "refused");
  await ui.quickInput.getByRole("button", { name: "OK" }).click();
  await answer("These look like non-answers", "error");
  await ui.quickInput.getByRole("button", { name: "OK" }).click();
  await shows(message(), /odd\.csv\. Click one/);
  expect(readJsonFile(path.join(ui.folder, "tracescope.json")).files).toEqual({
    "odd.csv": {
      textField: "said",
      promptField: "q",
      labelField: "verdict",
      positive: ["refused"],
      negative: ["error"],
    },
  });
});

test("an Inspect log opens from the Explorer, and its trace gets highlights", async () => {
  await openTraces("run.eval");
  await shows(message(), /4 traces in run\.eval/);
  await ui.rows.filter({ hasText: "9_epoch_2" }).click();
  await shows(ui.editor.locator(".view-line"), /\[image\][^]*reasoning/);
  await expect.poll(async () => (await ui.tints()).length).toBeGreaterThan(2);
});

test("a long list is folded, grows with its file, and is searched", async () => {
  await openTraces("long.jsonl");
  await shows(ui.rows, /1 to 1,000[^]*Row 0\./);
  appendFileSync(LONG, jsonLines({ text: `${"Words. ".repeat(100)}A needle.` }, "{oops"));
  await shows(message(), /2,501 traces in long\.jsonl\. 1 problem/);

  await ui.command("Trace Scope: Filter the Traces");
  await ui.enter("needle", "anywhere in a trace");
  await shows(message(), /1 of 2,501 traces/);
  await shows(ui.rows, /^2500\s*Words/);
});
