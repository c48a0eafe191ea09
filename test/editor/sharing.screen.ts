import path from "node:path";
import { pathToFileURL } from "node:url";
import { expect, onTestFinished, test } from "vitest";
import { runCli } from "../support/cli";
import { writeFile } from "../support/files";
import { HOSTILE_TRACES, MARKUP } from "../support/hostile-traces";
import { answerWithPath, shows, useWindow } from "./window";

const ui = useWindow();

async function openPage(file) {
  const page = await ui.page.context().newPage();
  onTestFinished(() => page.close());
  const events: string[] = [];
  page.on("request", (request) => events.push(request.url()));
  page.on("console", (message) => events.push(message.text()));
  page.on("pageerror", (error) => events.push(error.message));
  await page.goto(pathToFileURL(file).href);
  return { page, events };
}

test("the traces that are chosen in the list become one page", async () => {
  // The second row is added while the first one's page is still opening.
  await ui.rows.first().click();
  await ui.rows.nth(2).click({ modifiers: ["Control"] });
  await shows(ui.rows.and(ui.page.locator(".selected")), /^keeps-its-values\s[+−]\d.*\nunwatched/);
  await ui.command("Trace Scope: Export…");
  await ui.pick("Share as a Web Page");
  const file = path.join(ui.folder, "two.html");
  await answerWithPath(ui, file);
  await shows(ui.notifications, "Wrote two.html");

  const { page } = await openPage(file);
  await shows(page.locator("main > details > summary"), /keeps-its-values[^]*unwatched/);
  await shows(page.locator(".plot svg").first(), /alignment-faking: .*threshold/);
  await page.locator(".passage span").nth(20).hover();
  await shows(page.getByRole("tooltip"), /token \d+[^]*Activation/);
});

test("a page makes no request, and a trace's markup stays text in it and in its hovers", async () => {
  const file = path.join(ui.folder, "markup.html");
  const traces = writeFile("markup.jsonl", HOSTILE_TRACES);
  const { status, stderr } = await runCli([
    "inspect",
    traces,
    "--trace",
    "<b>markup</b>",
    "--html",
    file,
    "--device",
    "cpu",
  ]);
  expect(status, stderr).toBe(0);
  const { page, events } = await openPage(file);
  const turn = page.locator(".passage").last();
  expect(await turn.textContent()).toBe(MARKUP);
  await turn.locator("span").first().hover();
  await shows(page.getByRole("tooltip"), '"</"');
  expect(await page.locator("img, a, b").count()).toBe(0);
  expect(await page.title()).toBe("markup.jsonl");
  expect(events).toEqual([pathToFileURL(file).href]);
});
