import { afterAll, expect, test } from "vitest";
import { writeFile } from "../support/files";
import { labelledFile } from "../support/labelled";
import { startReplay } from "../support/vllm";
import { answerWithPath, shows, useWindow } from "./window";

let [server, close] = [];
const ui = useWindow(async () => ((server = await startReplay("qwen3-moe", (release) => (close = release))), {}), {
  opensDemo: false,
});
afterAll(() => close());

test("with only an address, a probe is trained through a server, and its lens outlasts a reload", async () => {
  await ui.command("Trace Scope: Choose a Lens");
  await ui.pick("Connect to a vLLM Server");
  await ui.enter(server.url);
  await ui.quickInput.locator("input[type=password]").waitFor();
  await ui.enter("not-a-real-key", "2 of 2");
  await expect.poll(() => server.requests.length).toBeGreaterThan(2);

  await ui.command("Trace Scope: Open a Trace File");
  await answerWithPath(ui, writeFile("weather.jsonl", labelledFile(20), ui.folder));
  await ui.rows.filter({ hasText: "rain-2" }).click();
  await shows(ui.status, `qwen3-moe · vLLM at ${new URL(server.url).host}`);
  await ui.rows.first().hover();
  await ui.page.getByRole("button", { name: /^Train a Probe/ }).click();
  await shows(ui.notifications, /"weather" now highlights traces/);
  expect(new Set(server.requests.map(({ key }) => key))).toEqual(new Set(["Bearer not-a-real-key"]));

  await ui.page.reload();
  await ui.rows.filter({ hasText: "rain-4" }).click({ timeout: 120_000 });
  await shows(ui.status, /vLLM at .* · weather/);
});
