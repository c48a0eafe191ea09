import { once } from "node:events";
import { existsSync, readdirSync, statSync } from "node:fs";
import path from "node:path";
import { fileURLToPath } from "node:url";
import { expect, test } from "vitest";
import { URI } from "vscode-uri";
import { ApproveDownload } from "../../src/protocol/lsp";
import { ApproveReplacing } from "../../src/protocol/outputs";
import { readContents, roughly, useSaboteur } from "../support/faults";
import { writeFile } from "../support/files";
import { startHub } from "../support/hub";
import { labelledFile } from "../support/labelled";
import { allEngines, TINY, TINY_MODEL, tinyProbe } from "../support/lens";
import { startAsExtension } from "../support/server";

/** The input of each operation that runs the model for long. */
const INPUTS = {
  score: (file) => ({ file }),
  exportReadings: (file, folder) => ({ file, out: path.join(folder, "out.safetensors") }),
  evaluate: (file) => ({ files: [file], probe: tinyProbe() }),
  train: (file, folder) => ({ files: [file], out: path.join(folder, "a.probe.json") }),
  sweep: (file) => ({ files: [file] }),
};

/** The parameters of each other request that runs the model for long. */
const REQUESTS = {
  featureUsage: (uri) => ({ dataset: uri, feature: 3, reach: "all" }),
  listDisputes: (uri) => ({ uri, sources: { predictions: [], raters: [], probes: ["tiny"], outOfFold: false } }),
};

async function start() {
  const saboteur = useSaboteur();
  const server = await startAsExtension();
  const folder = server.settings.workspaceFolder;
  server.connection.onRequest(ApproveReplacing.method, () => true);
  await server.open("file:///first.trace", "The lens is open once this has been read.");
  await server.reading("file:///first.trace");
  const uris = [1, 2].map((seed) => URI.file(writeFile(`${seed}.jsonl`, labelledFile(30, seed), folder)).toString());
  const run = (name, uri = uris[0]) =>
    name in INPUTS
      ? server.run(name, INPUTS[name](URI.parse(uri).fsPath, folder)).then(({ result }) => result)
      : server.request(name, REQUESTS[name](uri, folder));
  return { saboteur, server, folder, uris, run };
}

test.each(Object.keys({ ...INPUTS, ...REQUESTS }))(
  "%s loses no trace to a killed engine, and a killed server leaves no engine and no file",
  async (name) => {
    const { saboteur, server, folder, uris, run } = await start();
    saboteur.arm("kill the engine");
    const disturbed = await run(name);
    expect(saboteur.struck()).toBeDefined();
    expect(roughly(disturbed)).toBe(roughly(await run(name)));

    const before = readContents(folder);
    saboteur.arm("kill its parent");
    run(name, uris[1]).catch(() => undefined);
    await once(server.child, "exit");
    await expect.poll(() => allEngines().map(({ pid }) => pid)).not.toContain(saboteur.struck());
    expect(readContents(folder)).toEqual(before);
  },
);

test.each(["score", "exportReadings"])(
  "%s says that the lens was changed under it, and keeps nothing",
  async (name) => {
    const { saboteur, server, folder, uris, run } = await start();
    const lens = { ...TINY, probes: [tinyProbe()] };
    writeFile("tracescope.json", { version: 1, lenses: { tiny: lens, other: lens } }, folder);
    const before = readContents(folder);
    saboteur.arm("stall");
    const outcome = run(name).catch(({ message }) => message);
    await expect.poll(saboteur.struck).toBeDefined();
    await server.request("configure", { ...server.settings, lens: "other" });
    expect(await outcome).toBe("The lens was changed before the work was done. Run the command again.");
    expect((await server.list(uris[0])).traces.filter(({ score }) => score !== undefined)).toEqual([]);
    expect(readContents(folder)).toEqual(before);
    await expect.poll(() => allEngines().map(({ pid }) => pid)).not.toContain(saboteur.struck());
  },
);

test("an audit loses no trace to a killed engine", async () => {
  const { saboteur, server, uris } = await start();
  const [reference, ...files] = uris.map((uri) => fileURLToPath(uri));
  const audit = async () => roughly((await server.run("audit", { reference, files })).result);
  saboteur.arm("kill the engine");
  const disturbed = await audit();
  expect(saboteur.struck()).toBeDefined();
  expect(disturbed).toBe(await audit());
});

test("a download that a killed server has left goes on from where it was", async () => {
  const hub = await startHub(TINY_MODEL);
  const { send } = hub;
  async function read() {
    const server = await startAsExtension({ ...TINY, model: "tiny/llama" });
    server.connection.onRequest(ApproveDownload, () => true);
    await server.open("file:///a.trace", "Rain.");
    return server;
  }
  hub.send = (response, bytes) => response.write(bytes.subarray(0, 1000));
  const { child } = await read();
  const blobs = path.join(hub.home, "hub", "models--tiny--llama", "blobs");
  const partials = () => (existsSync(blobs) ? readdirSync(blobs).filter((name) => name.includes("partial")) : []);
  await expect.poll(() => partials().map((name) => statSync(path.join(blobs, name)).size)).toContain(1000);
  child.kill("SIGKILL");
  hub.send = send;
  await (await read()).reading("file:///a.trace");
  expect([hub.requests.findLast(({ host }) => host === "storage").range, partials()]).toEqual(["bytes=1000-", []]);
});
