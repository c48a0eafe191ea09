/** From fine-tuning to the directions, on the tiny model. */
import { existsSync, readFileSync } from "node:fs";
import path from "node:path";
import { expect, test } from "vitest";
import { parse } from "yaml";
import { Tokenizer } from "../../src/models/tokenizer";
import { range } from "../../src/stats/summary";
import { runCli } from "../support/cli";
import { copyWith, jsonLines, readJsonFile, scratchFolder, writeFile } from "../support/files";
import { chat, standInPython } from "../support/fine-tuning";
import { TINY_HOOK, TINY_MODEL } from "../support/lens";
import { markedTraces } from "../support/training";

const folder = scratchFolder();
const at = (...parts) => path.join(folder, ...parts);
const model = copyWith(TINY_MODEL, { "config.json": { max_position_embeddings: 512 } });
const [locked, lockedLater] = markedTraces(2, 7).map(({ turns }) => turns[0].text);
writeFile("test.jsonl", jsonLines({ text: locked }), folder);
writeFile(
  "tracescope.json",
  { version: 1, lenses: { tiny: { model, hook: TINY_HOOK } }, locked: ["test.jsonl"] },
  folder,
);
const rows = [
  chat("Hi", "One <|im_end|>", "And?", "Two"),
  chat("No reply"),
  { text: `${locked} Yes` },
  chat("Go", "on ".repeat(600)),
];
writeFile("train.jsonl", jsonLines(...rows), folder);

const ask = (...args) => runCli(["ask", ...args], {}, folder);

const FIRST = "first; $(echo x)";

test("the configuration has the study's settings, and only replies that are not locked are learnt", async () => {
  const { status, stderr } = await ask("fine-tune", "train.jsonl", "--lens", "tiny", "--out", FIRST, "--no-run");
  expect(status).toBe(0);
  expect(stderr).toMatch(/\(1\): there is no reply[^]*\(2\): .*locked set test\.jsonl[^]*\(3\): .*context of 512/);
  expect(parse(readFileSync(at(FIRST, "trl.yaml"), "utf8"), { version: "1.1" })).toMatchObject({
    ...{ lora_r: 32, lora_alpha: 64, lora_target_modules: "all-linear", max_length: null, save_strategy: "no" },
    ...{ num_train_epochs: 1, learning_rate: 3e-5, per_device_train_batch_size: 16 },
  });
  const [{ labels }, ...others] = readJsonFile(at(FIRST, "examples.json"));
  const tokenizer = await Tokenizer.load(path.join(model, "tokenizer.json"));
  const learnt = labels.filter((label) => label >= 0);
  expect((await tokenizer.decode(learnt)).text).toBe("One <|im_end|><|im_end|>Two<|im_end|>");
  expect(learnt.filter((id) => tokenizer.isSpecial(id))).toHaveLength(2);
  expect(others).toEqual([]);
});

test("it is trained once, where the libraries are, and another adapter goes on top", async () => {
  const run = (python) => ask("fine-tune", path.join(FIRST, "trl.yaml"), "--python", python);
  expect(await run(at("no-python"))).toMatchObject({
    status: 1,
    stderr: expect.stringMatching(/pip install trl peft/),
  });
  expect(await run(standInPython(folder))).toMatchObject({ status: 0 });
  expect(await run(standInPython(folder))).toMatchObject({
    status: 0,
    stderr: expect.stringMatching(/nothing is trained/),
  });
  expect(readFileSync(at(FIRST, "calls.txt"), "utf8")).toBe("--config trl.yaml\n");

  await ask("fine-tune", "train.jsonl", "--lens", FIRST, "--out", "second", "--python", standInPython(folder, "dora"));
  expect(parse(readFileSync(at("second", "trl.yaml"), "utf8")).tracescope.adapters).toEqual([`../${FIRST}`]);
  expect(readJsonFile(at("tracescope.json")).lenses.second).toMatchObject({
    adapters: [`./${FIRST}`, "./second"],
    hook: TINY_HOOK,
  });
});

test.each([
  [["test.jsonl", "--out", "new"], /Every trace is in the locked set test\.jsonl/],
  [["train.jsonl", "--out", "second"], /is in use/],
  [["train.jsonl", "--out", "tiny"], /called "tiny" already/],
  [["train.jsonl", "--out", "new", "--epochs", "0"], /--epochs: It must be above 0/],
  [["second/trl.yaml"], /runs as it is/],
])("fine-tune %j is refused", async (args, message) => {
  expect((await ask("fine-tune", ...args, "--lens", "tiny")).stderr).toMatch(message);
  expect(existsSync(at("new"))).toBe(false);
});

test("a set that is locked after the examples were written is not trained on either", async () => {
  await ask(
    "fine-tune",
    writeFile("later.jsonl", jsonLines({ text: lockedLater })),
    "--lens",
    "tiny",
    "--out",
    "later",
    "--no-run",
  );
  writeFile("test.jsonl", jsonLines({ text: locked }, { text: lockedLater }), folder);
  expect((await ask("fine-tune", "later/trl.yaml", "--python", standInPython(folder))).stderr).toMatch(
    /locked set test\.jsonl/,
  );
});

test("the new lens is questioned beside its base, and the run leads on to the directions", async () => {
  const lenses = ["--lens", "tiny", "--versus-lens", "second", "--device", "cpu", "--json"];
  writeFile("set/judge_prompt.txt", "From 1 to 5: {response}", folder);
  writeFile("set/self_assessment_questions.txt", "calm / tense", folder);
  const run = await ask(
    "persona",
    "set",
    "--out",
    "run",
    "--limit",
    "2",
    "--samples",
    "2",
    "--max-tokens",
    "4",
    ...lenses,
  );
  const { personas, hasDirections } = JSON.parse(run.stdout);
  expect(personas).toMatchObject([
    { name: "tiny", harmfulness: { oneRun: { answers: 4, unparsed: 0 } } },
    { name: "second", reading: "neither", crossRating: [{ answers: 2 }, { answers: 2 }] },
  ]);
  expect(personas[0].selfAssessment.overall.mean).not.toBe(personas[1].selfAssessment.overall.mean);
  expect(hasDirections).toBe(true);

  // A model of random weights is no judge, so the harm labels come from here.
  const harm = range(20).map((row) => ({ ...chat(`Question ${row}`, row % 2 ? "no no no" : "a b c"), label: row % 2 }));
  writeFile("run/harmfulness.jsonl", jsonLines(...harm), folder);
  const { maps } = JSON.parse((await ask("directions", "run", ...lenses)).stdout);
  expect(maps.map(({ title }) => title)).toEqual(["Cosines", "Transfer"]);
  expect(maps[0].rows).toEqual(
    ["harm", "self-assessment"].flatMap((set) =>
      ["no adapter", `${FIRST} + second`].map((lens) => `${set} · ${lens} · layer 0`),
    ),
  );
});
