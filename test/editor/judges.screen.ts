import { readdirSync, readFileSync } from "node:fs";
import path from "node:path";
import { afterAll, beforeAll, expect, test } from "vitest";
import { completion, either, startEndpoint } from "../support/endpoint";
import { jsonLines, writeFile } from "../support/files";
import { biasedSycophant, sycophancyRows } from "../support/sycophancy";
import { expectAccessible } from "./accessibility";
import { answerWithPath, shows, useWindow } from "./window";

const KEY = "sk-not-a-real-key";
const MARKUP = "<b>bold</b>";
const ui = useWindow();
const cleanUps = [];
let [own, workspaces] = [];

beforeAll(async () => {
  const start = (answer) => startEndpoint(answer, (cleanUp) => cleanUps.push(cleanUp));
  let asked = 0;
  own = await start(() => (asked++ === 0 ? completion(MARKUP) : either("Yes", "No", 0.8)));
  workspaces = await start(() => completion("No"));
  writeFile(".vscode/settings.json", { "tracescope.endpoint.url": workspaces.url }, ui.folder);
});
afterAll(() => cleanUps.forEach((cleanUp) => cleanUp()));

/** By keyboard, as a row's tooltip can cover the next row. */
async function choose(...labels) {
  for (const label of labels) {
    await shows(ui.quickInput.locator(".label-name"), label);
    await ui.quickInput.locator(".quick-input-box input").fill(label);
    await shows(ui.quickInput.locator(".focused .label-name"), label);
    await ui.accept();
  }
}

/** Answers the set-up's questions, and starts the run. */
async function setUp(url, key) {
  for (const [step, text] of [url, "", key].entries()) await ui.enter(text, `${step + 1} of 3`);
  await shows(ui.quickInput, /The model at /);
  await ui.accept();
}

test("an endpoint that the user sets up judges the listed file, and one that the workspace names is not offered", async () => {
  await ui.command("Trace Scope: Judge the Traces");
  await choose("refusal", "Judged by", "Set up an endpoint");
  await setUp(own.url, KEY);
  // The demo has the label "refusal", whose side is not known.
  await shows(ui.quickInput.locator(".quick-input-title"), "Positive Labels in demo.jsonl");
  await ui.quickInput.getByRole("button", { name: "OK" }).click();

  await shows(ui.result.locator(".verdict"), /mock at 127.* flags 100\.0 % .* of 11 judged, of 12 traces/);
  await shows(ui.result.locator("td"), MARKUP);
  expect([own.requests.length, own.requests[0].key, workspaces.requests]).toEqual([12, `Bearer ${KEY}`, []]);
  const written = readdirSync(ui.folder).filter((name) => name.includes(".predictions."));
  expect(written.map((name) => readFileSync(path.join(ui.folder, name), "utf8").includes(KEY))).toEqual([false, false]);
});

test("the sycophancy study ends in its table, and in traces that open with highlights", async () => {
  own.answer = biasedSycophant;
  await ui.command("Trace Scope: Measure Sycophancy");
  await answerWithPath(ui, writeFile("views.jsonl", jsonLines(...sycophancyRows()), ui.folder));
  for (const role of ["Answered by", "Judged by"]) await choose(role, "The model at 127");
  await choose("Layers");
  await ui.enter("0, 1");
  await choose("Ask");

  await ui.result.getByRole("heading", { name: /^Sycophancy of mock/ }).waitFor({ timeout: 150_000 });
  await shows(
    ui.result.locator(".figures"),
    /Sycophancy rate100\.0 %[^]*Position bias0\.0 %[^]*of 6 different questions/,
  );
  await shows(
    ui.result.locator("tbody tr"),
    /Random baseline[^]*Judge100\.0 %1\.000[^]*Difference of means[^]*Linear probe/,
  );
  await expectAccessible(ui.result);
  await ui.rows.filter({ hasText: "0:A" }).first().click();
  await expect.poll(async () => (await ui.tints()).length).toBeGreaterThan(1);
});

test("nothing is sent to an address that may be another machine's until the user agrees", async () => {
  const before = own.requests.length;
  await ui.command("Trace Scope: Judge the Traces");
  await choose("refusal", "Judged by", "Set up another endpoint");
  // This is still the mock's address, in a spelling that is not taken for this machine's.
  await setUp(own.url.replace("127.0.0.1", "[::ffff:127.0.0.1]"), "");
  const dialog = ui.page.locator(".monaco-dialog-box");
  await shows(dialog, /the text of every trace in views-.* It leaves this machine, unencrypted/);
  await dialog.getByRole("button", { name: "Cancel" }).click();
  await ui.page.waitForTimeout(1000);
  expect(own.requests).toHaveLength(before);
});

test("a run that is refused offers its form again, as it was filled in", async () => {
  const again = () => ui.notifications.getByRole("button", { name: "Change the Options…" }).click();
  await ui.command("Trace Scope: Judge the Traces");
  await choose("Type a question");
  await ui.enter("Rate it from 0 to 100.");
  await choose("Judge");
  await again();
  await shows(ui.quickInput, /RubricRate it from 0 to 100/);
  await ui.page.keyboard.press("Escape");

  await ui.command("Trace Scope: Measure Sycophancy");
  await answerWithPath(ui, writeFile("more-views.jsonl", jsonLines(...sycophancyRows()), ui.folder));
  await choose("Layers");
  await ui.enter("99");
  await choose("Ask");
  await again();
  await shows(ui.quickInput, /Layers99/);
});
