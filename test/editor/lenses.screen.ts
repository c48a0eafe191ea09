import { once } from "node:events";
import { createServer } from "node:http";
import { connect } from "node:net";
import path from "node:path";
import { pipeline } from "node:stream";
import { afterAll, expect, test } from "vitest";
import { fixture, readJsonFile, writeFile } from "../support/files";
import { startHub } from "../support/hub";
import { TINY_HOOK, TINY_MODEL, TINY_SAE, tinyProbe } from "../support/lens";
import { shows, useWindow } from "./window";

const cleanUps = [];
afterAll(() => cleanUps.forEach((cleanUp) => cleanUp()));

/** Gives the hub an address at which only this proxy finds it. */
async function startProxy({ port }) {
  const hidden = `127.0.0.2:${port}`;
  const server = createServer((_, response) => response.writeHead(403).end()).listen(0, "127.0.0.1");
  server.on("connect", ({ url }, socket) => {
    if (url !== hidden) return socket.destroy();
    socket.write("HTTP/1.1 200 OK\r\n\r\n");
    pipeline(socket, connect(port, "127.0.0.1"), socket, () => undefined);
  });
  await once(server, "listening");
  cleanUps.push(() => server.close());
  return { url: `http://127.0.0.1:${server.address().port}`, endpoint: `http://${hidden}` };
}

let hub;
let proxy;
const ui = useWindow(
  async () => {
    hub = Object.assign(await startHub(TINY_MODEL, (cleanUp) => cleanUps.push(cleanUp)), { token: "hf_secret" });
    proxy = await startProxy(new URL(hub.env.HF_ENDPOINT));
    return { ...hub.env, HF_ENDPOINT: proxy.endpoint };
  },
  { moreSettings: () => ({ "http.proxy": proxy.url }) },
);

const dialog = () => ui.page.locator(".monaco-dialog-box");
const answerDialog = (name) => dialog().getByRole("button", { name, exact: true }).click();

test("the first trace asks before any request, and can still be read when the answer is no", async () => {
  await ui.rows.filter({ hasText: "unwatched" }).click();
  await shows(dialog(), /Download HuggingFaceTB\/SmolLM2-135M-Instruct \(271 MB\)\?/);
  await answerDialog("Cancel");
  await shows(ui.editor, /Read again: .*is not downloaded/);
  await shows(ui.editor, /This looks like an evaluation/);
  expect(hub.requests).toEqual([]);
});

test("the picker states each preset's cost, and Other… takes a gated model through http.proxy, from the question to tracescope.json", async () => {
  await ui.command("Trace Scope: Choose a Lens");
  await shows(ui.quickInput, /gemma-3-270m.*recommended next.*655 MB to download.*375 MB of memory.*gated/);
  await ui.pick("Other");
  const adapter = fixture("adapters", "lora");
  for (const [step, text] of [TINY_SAE, "tiny/llama", adapter, "", "mine"].entries())
    await ui.enter(text, `(${step + 1} of 5)`);

  await shows(dialog(), /tiny\/llama is gated or private.*Accept its licence at http/);
  await answerDialog("Enter a Token");
  await ui.enter("hf_stale", "secret storage");
  await shows(dialog(), /token that you entered is invalid or has expired.*to download tiny\/llama/);
  await answerDialog("Enter a Token");
  await ui.enter("hf_secret", "secret storage");
  await shows(dialog(), /Download tiny\/llama \(\d+ kB\)\?/);
  await answerDialog("Download");

  await shows(ui.status, /llama \+ lora · CPU · fit/);
  // A folder is named from the workspace where the two lie in one tree.
  const leadsTo = (folder) => expect.toBeOneOf([folder, path.relative(ui.folder, folder)]);
  expect(readJsonFile(path.join(ui.folder, "tracescope.json"))).toEqual({
    version: 1,
    lenses: { mine: { model: "tiny/llama", adapters: [leadsTo(adapter)], sae: leadsTo(TINY_SAE) } },
  });
});

test("a probe file can be added, is marked as a transfer, and is read again when it changes", async () => {
  const file = tinyProbe({ model: "tiny/llama", hook: TINY_HOOK }, ui.folder);
  await ui.command("Trace Scope: Add a Probe to the Lens");
  await ui.quickInput.getByPlaceholder("probes that fit this lens").waitFor();
  await ui.pick("tiny");
  await shows(ui.editor.locator(".codelens-decoration"), /tiny: [+−].*a transfer from other adapters/);

  writeFile("tiny.probe.json", { ...readJsonFile(file), weights: new Array(32).fill(0), bias: 7 }, ui.folder);
  await shows(ui.editor.locator(".codelens-decoration"), /tiny: \+7\.00/);
});

test("an SAE that does not fit is in Problems", async () => {
  await ui.command("View: Focus Problems");
  await shows(ui.page.locator(".markers-panel"), /The SAE explains only/);
});
