import { readdirSync } from "node:fs";
import path from "node:path";
import { pathToFileURL } from "node:url";
import { expect, onTestFinished, test, vi } from "vitest";
import { runCli as run } from "../support/cli";
import { scratchFolder, writeFile } from "../support/files";
import { listEngines, TINY, TINY_MODEL, TINY_SAE, tinyProbe } from "../support/lens";
import { makeRows } from "../support/review";
import { startAsExtension } from "../support/server";

const file = writeFile("a.json", makeRows(5));
const probe = tinyProbe();
const LENS = ["--model", TINY_MODEL, "--sae", TINY_SAE, "--probe", probe, "--device", "cpu"];
const slurm = (ID, MIN, MAX, COUNT) =>
  Object.fromEntries(
    Object.entries({ ID, MIN, MAX, COUNT }).map(([name, value]) => [`SLURM_ARRAY_TASK_${name}`, String(value)]),
  );
const score = (args, environment) => run(["score", file, ...LENS, "--json", ...args], environment);

test("shards hold each trace once, and fill a cache from which the editor reads with no engine", async () => {
  vi.stubEnv("TRACESCOPE_CACHE_GB", "1");
  onTestFinished(() => vi.unstubAllEnvs());
  const shards = await Promise.all([
    score([], slurm(1, 1, 3, 3)),
    score(["--shard", "2/3"], slurm(2, 2, 2, 1)),
    score([], slurm(3, 1, 3, 3)),
  ]);
  expect(shards.map(({ objects }) => objects().map(({ id }) => id))).toEqual([["1", "4"], ["2"], ["0", "3"]]);

  const server = await startAsExtension({ ...TINY, probes: [probe] });
  const uri = pathToFileURL(file).href;
  await server.scoreAll(uri);
  const listed = (await server.list(uri)).traces.map(({ id, score }) => ({ id, scores: { tiny: score.value } }));
  expect(shards.flatMap(({ objects }) => objects()).sort((a, b) => a.id - b.id)).toMatchObject(listed);
  expect(listEngines(server.child.pid)).toEqual([]);
});

test("shards of an export write a file each", async () => {
  const out = path.join(scratchFolder(), "x.safetensors");
  await Promise.all([0, 1].map((task) => run(["export", file, ...LENS, "--out", out], slurm(task, 0, 1, 2))));
  expect(
    readdirSync(path.dirname(out))
      .filter((name) => !name.endsWith(".json"))
      .sort(),
  ).toEqual(["x.0-of-2.safetensors", "x.1-of-2.safetensors"]);
});

test.each([
  [["--shard", "4/3"], {}],
  [[], slurm(1, 1, 1, 1)],
  [[], slurm(2, 2, 3, 2)],
  [[], slurm(0, 0, 4, 2)],
])("a shard that is not known for sure is a wrong call: %j %j", async (args, environment) => {
  expect(await score(args, environment)).toMatchObject({
    status: 2,
    stdout: "",
    stderr: expect.stringContaining("--shard"),
  });
});
