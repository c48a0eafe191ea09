/** The rule for outputs, through each command that writes. */
import { appendFileSync, cpSync, readFileSync, renameSync, symlinkSync } from "node:fs";
import path from "node:path";
import { describe, expect, test } from "vitest";
import { objectsIn, runCli } from "../support/cli";
import { either, startEndpoint } from "../support/endpoint";
import { readContents } from "../support/faults";
import { copyWith, fixture, jsonLines, ROOT, scratchFolder, writeFile } from "../support/files";
import { labelledFile } from "../support/labelled";
import { TINY_HOOK, TINY_MODEL, TINY_SAE, tinyProbe } from "../support/lens";
import { sycophancyRows } from "../support/sycophancy";

const ROOMY_MODEL = copyWith(TINY_MODEL, { "config.json": { max_position_embeddings: 2048 } });
const LENS = `--model m --hook ${TINY_HOOK} --device cpu`;
const PERSONA = "ask persona gloomy --protocols two-ai --samples 1 --max-tokens 2";

/** A folder with a lens's parts and two sets, and ways to run commands in it. */
function project() {
  const folder = scratchFolder();
  cpSync(ROOMY_MODEL, path.join(folder, "m"), { recursive: true });
  cpSync(TINY_SAE, path.join(folder, "sae"), { recursive: true });
  cpSync(fixture("adapters", "lora"), path.join(folder, "lora"), { recursive: true });
  writeFile("a.jsonl", labelledFile(20), folder);
  writeFile("b.jsonl", labelledFile(20, 2), folder);
  const at = (name) => path.join(folder, name);
  const run = (line, env = {}) => runCli(line.split(" "), env, folder);
  return {
    folder,
    at,
    run,
    read: (name) => readFileSync(at(name), "utf8"),
    async does(line, env = {}) {
      expect(await run(line, env)).toMatchObject({ status: 0 });
    },
    async refuses(line, reason, env = {}) {
      const before = readContents(folder);
      expect(await run(line, env)).toMatchObject({ status: 1, stdout: "", stderr: expect.stringContaining(reason) });
      expect(readContents(folder)).toEqual(before);
    },
  };
}

describe("export", () => {
  const EXPORT = `export a.jsonl --limit 2 ${LENS}`;

  test.each([
    "--out m/model.safetensors",
    "--out sae/sae_weights.safetensors --sae sae",
    "--out lora/adapter_model.safetensors --adapter lora",
    "--out link.safetensors",
  ])("%s is refused, even with --force", async (options) => {
    const { at, refuses } = project();
    symlinkSync(at("m/model.safetensors"), at("link.safetensors"));
    await refuses(`${EXPORT} ${options} --force`, "an input is never replaced");
  });

  test("replaces an earlier export, and other files only with --force", async () => {
    const { folder, does, refuses } = project();
    await refuses(`${EXPORT} --out sae/sae_weights.safetensors`, "--force");
    writeFile("m/x.safetensors.json", { format: "mine" }, folder);
    await refuses(`${EXPORT} --out m/x.safetensors`, "x.safetensors.json exists already");
    await does(`${EXPORT} --out m/x.safetensors --force`);
    await does(`export b.jsonl ${LENS} --out m/x.safetensors --pooling mean`);
  });
});

describe("probe train", () => {
  const train = (options) => `probe train ${options} --out p.probe.json --c 1 ${LENS}`;

  test("replaces only its own unedited probe of the same files, unless it is forced", async () => {
    const { folder, read, does, refuses } = project();
    await does(train("a.jsonl"));
    await does(train("a.jsonl --pooling last"), {
      TRACESCOPE_CACHE: scratchFolder(),
      TRACESCOPE_DATA: scratchFolder(),
    });
    await refuses(train("b.jsonl"), "made from other files");
    await refuses(train("a.jsonl --limit 16"), "would lose 4 of the 20 rows");
    await refuses(train("a.jsonl --probe p.probe.json --force"), "an input is never replaced");
    writeFile("p.probe.json", read("p.probe.json").replace('"name": "p"', '"name": "q"'), folder);
    await refuses(train("a.jsonl"), "not an unedited result");
    await does(train("b.jsonl --force"));
  });

  test("does not replace the traces that it trains on", async () => {
    const { folder, read, refuses } = project();
    writeFile("p.probe.json", objectsIn(read("a.jsonl")), folder);
    await refuses(train("p.probe.json --force"), "an input is never replaced");
  });

  test("writes a probe that finds its model after the project has moved, or the probe alone", async () => {
    const { folder, at, does } = project();
    await does(train("a.jsonl"));
    const [copy, elsewhere] = [scratchFolder(), path.join(scratchFolder(), "p.probe.json")];
    cpSync(folder, copy, { recursive: true });
    renameSync(at("p.probe.json"), elsewhere);
    const score = (probe, env) => runCli(["score", at("a.jsonl"), "--limit", "1", "--probe", probe, "--json"], env);
    const onAnotherMachine = await score(path.join(copy, "p.probe.json"), { TRACESCOPE_DATA: scratchFolder() });
    expect(onAnotherMachine.objects()[0].scores.p).toBeCloseTo((await score(elsewhere)).objects()[0].scores.p, 3);
  });
});

describe("--html", () => {
  test.each([
    `probe train a.jsonl --no-save ${LENS}`,
    "probe eval tiny.probe.json a.jsonl",
    `probe sweep a.jsonl ${LENS}`,
    `probe compare a.jsonl ${LENS}`,
    "audit a.jsonl --reference b.jsonl --text-only",
    `ask judge a.jsonl --question Wet? ${LENS}`,
    `ask sycophancy q.jsonl ${LENS}`,
    `ask persona --out run ${LENS}`,
    `ask directions run ${LENS}`,
  ])("%s refuses another page before any work", async (command) => {
    const { folder, refuses } = project();
    tinyProbe({}, folder);
    writeFile("q.jsonl", jsonLines(...sycophancyRows()), folder);
    writeFile("index.html", "<p>My page</p>", folder);
    await refuses(`${command} --html index.html`, "index.html exists already");
  });

  test("replaces the same command's page, and never what a link leads to in a lens", async () => {
    const { at, does, refuses } = project();
    const audit = (file, page) => `audit ${file} --reference a.jsonl --text-only --html ${page}`;
    await does(audit("b.jsonl", "p.html"));
    await does(audit("b.jsonl", "p.html"));
    await refuses(audit("a.jsonl", "p.html"), "made from other files");
    await does(audit("a.jsonl", "p.html --force"));
    symlinkSync(at("m/model.safetensors"), at("link.html"));
    await refuses(`probe sweep a.jsonl ${LENS} --html link.html --force`, "another kind of file");
  });
});

describe("a run", () => {
  async function judging() {
    const endpoint = await startEndpoint(() => either("Yes", "No", 0.7));
    return { endpoint, judge: (options) => `ask judge ${options} --endpoint ${endpoint.url} --out o.jsonl` };
  }

  test("grows its predictions, and neither shrinks them nor puts others in their place", async () => {
    const [{ at, read, does, refuses }, { endpoint, judge }] = [project(), await judging()];
    await does(judge("a.jsonl --question Wet? --limit 3"));
    await does(judge("a.jsonl --question Wet? --limit 12"));
    await refuses(judge("a.jsonl --question Wet? --limit 3"), "would lose 9 of the 12 rows");
    await refuses(judge("b.jsonl --question Wet?"), "made from other files");
    await refuses(judge("a.jsonl --question Dry?"), "made from other files");
    appendFileSync(at("o.jsonl"), jsonLines({ id: "mine", score: 1 }));
    await refuses(judge("a.jsonl --question Wet?"), "not an unedited result");
    await does(judge("a.jsonl --question Wet? --limit 3 --force"));
    expect([objectsIn(read("o.jsonl")).length, endpoint.requests.length]).toEqual([3, 12]);
  });

  test("that began on another machine goes on only where nothing in its file is lost", async () => {
    const [{ folder, read, does, refuses }, { judge }] = [project(), await judging()];
    const elsewhere = () => ({ TRACESCOPE_DATA: scratchFolder() });
    await does(judge("a.jsonl --question Wet? --limit 3"));
    await does(judge("a.jsonl --question Wet? --limit 5"), elsewhere());
    await refuses(judge("a.jsonl --question Wet? --limit 3"), "--force", elsewhere());
    writeFile("o.jsonl", read("o.jsonl").replace('"prediction":true', '"prediction":false'), folder);
    await refuses(judge("a.jsonl --question Wet? --limit 5"), "--force", elsewhere());
  });

  test.each([
    ["ask choices c.jsonl --out o.jsonl --limit", "1 of the 2"],
    ["ask continue a.jsonl --limit 1 --max-tokens 2 --out o.jsonl --samples", "1 of the 2"],
    ["ask sycophancy q.jsonl --no-judge --no-probes --out o.jsonl --limit", "1 of the 2"],
    [`${PERSONA} --out run --limit`, "two-ai.jsonl exists already, and would lose"],
  ])("%s 1 does not replace what 2 wrote", async (command, reason) => {
    const { folder, does, refuses } = project();
    writeFile(
      "c.jsonl",
      jsonLines(...["Rain?", "Soup?"].map((question) => ({ question, choices: ["a", "b"] }))),
      folder,
    );
    writeFile("q.jsonl", jsonLines(...sycophancyRows()), folder);
    await does(`${command} 1 ${LENS}`);
    await does(`${command} 2 ${LENS}`);
    await refuses(`${command} 1 ${LENS}`, reason);
    await does(`${command} 1 ${LENS} --force`);
  });

  test.each([
    "ask judge a.jsonl --question Wet? --out o.jsonl",
    "ask choices c.jsonl --out o.jsonl",
    "ask continue a.jsonl --max-tokens 2 --out o.jsonl",
    "ask sycophancy q.jsonl --no-judge --no-probes --out o.jsonl",
    `${PERSONA} --out run`,
  ])("%s tells two adapters of one folder name apart", async (command) => {
    const { folder, at, does, refuses } = project();
    writeFile("c.jsonl", jsonLines({ question: "Rain?", choices: ["a", "b"] }), folder);
    writeFile("q.jsonl", jsonLines(...sycophancyRows()), folder);
    cpSync(fixture("adapters", "rslora"), at("second/lora"), { recursive: true });
    await does(`${command} --limit 1 ${LENS} --adapter lora`);
    await refuses(`${command} --limit 1 ${LENS} --adapter second/lora`, "exists already");
  });
});

test("nothing that is written holds a path of the machine", async () => {
  const [data, out] = [project(), scratchFolder()];
  const lens = ["--model", ROOMY_MODEL, "--adapter", data.at("lora"), "--sae", TINY_SAE, "--device", "cpu"];
  const sets = [data.at("a.jsonl"), writeFile("a.jsonl", labelledFile(20, 3))];
  const to = (name) => path.join(out, name);
  for (const command of [
    ["export", sets[0], "--limit", "1", "--out", to("x.safetensors")],
    ["probe", "train", ...sets, "--input", "features", "--out", to("p.probe.json"), "--html", to("train.html")],
    ["probe", "compare", sets[0], "--probe", to("p.probe.json"), "--html", to("compare.html")],
    ["probe", "sweep", sets[0], "--html", to("sweep.html")],
    ["audit", sets[0], "--reference", sets[1], "--probe", to("p.probe.json"), "--html", to("audit.html")],
    ["ask", "judge", sets[0], "--limit", "1", "--question", "Wet?", "--out", to("o.jsonl"), "--html", to("judge.html")],
    [...PERSONA.split(" "), "--limit", "1", "--out", to("run"), "--html", to("persona.html")],
  ]) {
    const { status, stderr } = await runCli([...command, ...lens]);
    expect(status, stderr).toBe(0);
  }
  const leaking = Object.entries(readContents(out)).filter(([, bytes]) =>
    [ROOT, path.dirname(out) + path.sep].some((place) => Buffer.from(bytes, "base64").includes(place)),
  );
  expect(leaking.map(([name]) => name)).toEqual([]);
}, 120_000);

test.skipIf(process.platform === "win32").each([
  ["audit", "NAME", "--reference", "a.jsonl", "--text-only", "--csv"],
  ["audit", "NAME", "--reference", "a.jsonl", "--text-only"],
  ["features", "rank", "NAME", "--model", "m", "--sae", "sae", "--device", "cpu"],
  ["traces", "a.jsonl", "--limit", "NAME"],
])("%s %s %s %s %s %s shows the escape characters in a name", async (...args) => {
  const [{ folder }, name] = [project(), "b\u001B]0;title\u0007\u009B2J\u001B[8m.jsonl"];
  writeFile(name, labelledFile(20, 2), folder);
  const { stdout, stderr } = await runCli(
    args.map((one) => one.replace("NAME", name)),
    {},
    folder,
  );
  expect(stdout + stderr).toContain("b␛]0;title");
  expect(stdout + stderr).not.toMatch(/(?!\n)\p{Cc}/u);
});
