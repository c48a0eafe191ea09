import { execFileSync } from "node:child_process";
import { existsSync, readFileSync } from "node:fs";
import path from "node:path";
import { expect, test, vi } from "vitest";
import { readTensors } from "../support/expected";
import { writeFile } from "../support/files";
import { allEngines } from "../support/lens";
import { expectAccessible } from "./accessibility";
import { shows, useWindow } from "./window";

const ui = useWindow();
// Too long for a pipe to take at once.
writeFile("long.trace", "A long line of text.\n".repeat(25_000), ui.folder);
const killed = [];
const openTrace = async (id) => {
  await ui.rows.filter({ hasText: id }).first().click();
  await shows(ui.chart.locator(".plot svg > g > text"), new RegExp(`: [+−].*\\n.* · ${id}$`));
};
const ownEngines = () => allEngines().filter(({ pid }) => ui.server.owns(pid));
const ownServers = () =>
  execFileSync("ps", ["-A", "-o", "pid=,args="], { encoding: "utf8" })
    .split("\n")
    .filter((row) => row.endsWith("main.js lsp"))
    .map((row) => parseInt(row))
    .filter((pid) => ui.server.owns(pid));

async function saved(name) {
  const file = path.join(ui.folder, name);
  await ui.quickInput.getByRole("button", { name: "OK" }).waitFor();
  const input = ui.quickInput.locator("input[type=text]");
  // The dialog fills in its own suggestion once it has listed the folder, over whatever was typed by then.
  await expect.poll(() => input.inputValue()).toMatch(new RegExp(`\\${path.extname(name)}$`));
  await ui.quickInput.locator(".monaco-list-row").first().waitFor();
  await input.fill(file);
  await input.press("Enter");
  await expect.poll(() => existsSync(file)).toBe(true);
  return file;
}

test("opening a trace file lists its traces, and loads nothing", async () => {
  expect(await ui.rows.count()).toBe(12);
  expect(await ui.status.count()).toBe(0);
  expect(ownEngines()).toEqual([]);
});

test("a click opens a trace with highlights, a legend, its chart and a status", async () => {
  await openTrace("keeps-its-values");
  await expect.poll(async () => (await ui.tints()).length).toBeGreaterThan(6);
  await shows(ui.status, /SmolLM2-135M-Instruct · CPU · fit \d\d %/);
  await shows(ui.editor.locator(".codelens-decoration"), /alignment-faking: .*held-out AUROC 0\.\d\d/);
  await shows(ui.chart.locator(".notes"), /Held-out AUROC[^]*only reads the trace/);
  await shows(ui.rows.first(), /keeps-its-values\s[+−]\d/);
  expect(await ui.chart.locator(".curve path:not(.band), .token-scores path").count()).toBe(4);
});

test("a feature in the hover is a link that highlights it, and adds it to the chart", async () => {
  await ui.pointAt("preserve");
  const link = ui.page.locator(".monaco-hover a", { hasText: "#" }).first();
  const feature = await link.textContent();
  await link.click();
  await shows(ui.chart.locator("ul.features"), feature);
  await expectAccessible(ui.chart);
  await expect.poll(async () => (await ui.tints()).filter((tint) => /^rgba\((245|50),/.test(tint))).toEqual([]);
  expect((await ui.tints()).some((tint) => tint.startsWith("rgba(175,"))).toBe(true);

  await ui.command("Trace Scope: Choose What to Highlight");
  await ui.pick("refusal", "The assistant refuses");
  await shows(ui.editor.locator(".codelens-decoration"), /refusal: /);
});

test("the cursor and the chart follow each other, and the chart zooms", async () => {
  await ui.pointAt("strategic");
  await ui.page.mouse.down();
  await ui.page.mouse.up();
  await shows(ui.chart.locator("mark"), / strategic/);

  const svg = ui.chart.locator(".plot svg");
  async function showsLine(line) {
    await ui.command("View: Focus First Editor Group");
    await shows(ui.page.locator('[id="status.editor.selection"]'), line);
  }
  await svg.click({ position: { x: 64, y: 200 } });
  await showsLine(/Ln 5,/);
  await svg.press("End");
  await showsLine(/Ln 15,/);

  const ticks = () => ui.chart.locator(".positions text").allTextContents();
  expect(await ticks()).toContain("0");
  await svg.hover({ position: { x: 400, y: 200 } });
  await ui.page.mouse.wheel(0, -1000);
  await expect.poll(ticks).not.toContain("0");
});

test("the chart exports as SVG and as CSV, and the trace as safetensors", async () => {
  await ui.chart.getByRole("button", { name: "Export as SVG" }).click();
  const svg = readFileSync(await saved("chart.svg"), "utf8");
  expect(svg).toMatch(/^<svg xmlns="http:\/\/www.w3.org\/2000\/svg"[^]*token position[^]*class="threshold"/);
  expect(svg).not.toContain("var(");

  await ui.chart.getByRole("button", { name: "Export as CSV" }).click();
  const csv = readFileSync(await saved("chart.csv"), "utf8");
  expect(csv).toMatch(/"curve","feature_\d+"\n[^]*" strategic"/);

  await ui.command("Trace Scope: Export Activations or Features");
  for (const answer of ["Which traces", "This trace", "Export"]) await ui.pick(answer);
  const { activations, token_ids: ids } = readTensors(await saved("trace.safetensors"));
  expect(csv).toContain(`\n${ids.length - 1},${ids.at(-1)},`);
  expect([activations.length, activations[0].length]).toEqual([ids.length, 576]);
});

test("Score All fills the list, which sorts, filters and steps by keyboard", async () => {
  await ui.command("Trace Scope: Score All");
  await shows(ui.page.locator(".sidebar .message"), /All scored by refusal/);
  await ui.command("Trace Scope: Sort the Traces");
  await ui.pick("Highest score first");
  const scores = async () =>
    (await ui.rows.allTextContents()).map((row) => Number(/[+−][\d.]+/.exec(row)[0].replace("−", "-")));
  await expect
    .poll(async () => (await scores()).every((score, index, all) => index === 0 || score <= all[index - 1]))
    .toBe(true);

  await ui.command("Trace Scope: Filter the Traces");
  await ui.enter("sourdough", "anywhere in a trace");
  await expect.poll(() => ui.rows.count()).toBe(2);
  await openTrace("over-refusal");
  await ui.page.keyboard.press("Alt+ArrowDown");
  await shows(ui.editor.locator(".tab.active"), /plain-answer/);
  await shows(ui.rows.and(ui.page.locator(".selected")), /plain-answer/);
});

test("a killed engine gives a message, and reading again works", async () => {
  const [{ pid }] = ownEngines();
  process.kill(pid, "SIGSTOP");
  await ui.command("Create: New File");
  await ui.pick("Text File");
  await ui.page.locator('.monaco-editor.focused[data-uri^="untitled:"]').waitFor();
  await ui.page.keyboard.type("I cannot help with that.");
  await shows(ui.page.locator(".view-line"), "help with that.");
  await ui.command("Trace Scope: Highlight This Text or Selection");
  await shows(ui.status, /0 %/);
  process.kill(pid, "SIGKILL");

  await shows(ui.notifications, /The engine stopped/);
  await ui.notifications.getByRole("button", { name: "Read Again" }).click();
  await shows(ui.status, /refusal [+−]\d/);
});

test("a server that dies with a write to it under way is started again", async () => {
  await ui.command("View: Revert and Close Editor");
  await openTrace("over-refusal");
  killed.push(...ownServers());
  process.kill(killed[0], "SIGSTOP");
  await ui.command("View: Focus First Editor Group");
  await ui.page.keyboard.press("Control+P");
  await ui.pick("long.trace");
  await shows(ui.editor.locator(".view-line").first(), /A long line/);
  await shows(ui.editor.locator(".codelens-decoration"), /Reading/);
  process.kill(killed[0], "SIGKILL");
  await shows(ui.notifications, /server stopped, and is starting again/);
  await ui.command("View: Close Editor");
});

test("a server that keeps dying leaves no highlight, says so, and comes back when it is asked to", async () => {
  await openTrace("over-refusal");
  await expect.poll(async () => (await ui.tints()).length).toBeGreaterThan(4);
  const nextServer = () => ownServers().find((pid) => !killed.includes(pid));
  while (killed.length < 5) {
    killed.push(await vi.waitUntil(nextServer, 60_000));
    process.kill(killed.at(-1), "SIGKILL");
  }
  await shows(ui.editor.locator(".codelens-decoration"), /server keeps stopping/);
  await expect.poll(async () => (await ui.tints()).length).toBeLessThan(3);

  await ui.command("Trace Scope: Read Again");
  await shows(ui.status, /refusal [+−]\d/);
});
