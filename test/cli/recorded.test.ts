/**
 * What each command gives on the tiny models: its exit status, its JSON, and the files that it writes.
 * The recordings are our own output. They show that a change kept the results, and not that the results are right.
 *
 * To add a case, or after a change that is meant, build, record again and read the diff of test/fixtures/recorded:
 *   RECORD=1 npx vitest run test/cli/recorded.test.ts -t "probe train"
 */
import { cpSync, readFileSync } from "node:fs";
import path from "node:path";
import { expect, test } from "vitest";
import { parse as parseYaml } from "yaml";
import { objectsIn, runCli } from "../support/cli";
import { either, startEndpoint } from "../support/endpoint";
import { readTensors } from "../support/expected";
import { readContents } from "../support/faults";
import { fixture, jsonLines, readJsonFile, scratchFolder, writeFile } from "../support/files";
import { chat, standInPython } from "../support/fine-tuning";
import { labelledFile, labelledRows } from "../support/labelled";
import { TINY_HOOK, tinyProbe } from "../support/lens";
import { startNeuronpedia } from "../support/neuronpedia";
import { expectRecorded, listDifferences } from "../support/recording";
import { biasedSycophant, sycophancyRows } from "../support/sycophancy";

const LENS = "--lens tiny --device cpu";
const PROBE = "--probe tiny.probe.json --device cpu";
const LISTED_SAE = "llama-3-8b-it-res/blocks.25.hook_resid_post";
const VOTES = ["review vote few.jsonl rain-0 true --rater Ann", "review vote few.jsonl rain-0 true --rater Bo"];

/** The name of each case, and its commands. The last is recorded, with --json. ENDPOINT stands for a mock's URL. */
const CASES = {
  "traces of chats": "traces chats.jsonl",
  "traces with named fields":
    "traces table.csv --text-field said --prompt-field asked --id-field key --label-field verdict --positive refused --group-field author --limit 2",
  "traces with a broken row": "traces broken.jsonl",
  "score with two probes": `score chats.jsonl ${PROBE} --probe peak.probe.json`,
  "score with a broken row": `score broken.jsonl ${PROBE}`,
  "score of a shard": `score few.jsonl ${PROBE} --shard 2/3`,
  "score without a probe": `score few.jsonl ${LENS}`,
  "inspect with two probes": `inspect chats.jsonl --trace short --top 3 --sae sae ${PROBE} --probe peak.probe.json`,
  "inspect with an adapter": `inspect broken.jsonl --limit 1 --top 0 --adapter lora ${LENS}`,
  "export of two hooks": `export chats.jsonl --out a.safetensors --pooling mean --model model --hook blocks.0.hook_resid_post --hook ${TINY_HOOK} --device cpu`,
  "export of features": `export broken.jsonl --out a.safetensors --what features ${LENS}`,
  "probe train by default": `probe train a.jsonl --out p.probe.json --by shelf --html p.html ${LENS}`,
  "probe train on features": `probe train a.jsonl b.jsonl --out p.probe.json --input features --features all --c 0.5 --pooling max --seed 3 --name wet --description Rain ${LENS}`,
  "probe train across layers": `probe train a.jsonl --no-save --layers 0,2 --method difference --pooling last --group-field id ${LENS}`,
  "probe train on too few": `probe train a.jsonl --limit 6 --out p.probe.json ${LENS}`,
  "probe eval": "probe eval tiny.probe.json a.jsonl --by shelf --seed 1 --html r.html --device cpu",
  "probe sweep": `probe sweep a.jsonl --layers 0,2 --pooling peak ${LENS}`,
  "probe compare": `probe compare a.jsonl b.jsonl --layers 1 --versus-adapter lora ${LENS}`,
  "probe import of a pickle": `probe import probe.pkl --out p.probe.json --model model --hook ${TINY_HOOK} --input residual --pooling mean --tokens scored --threshold 0.5`,
  "probe import with open questions": "probe import probe.pkl --out p.probe.json --model model",
  "features show": `features show 3 few.jsonl --top 2 ${LENS}`,
  "features search": `features search z --in few.jsonl ${LENS}`,
  "features top": `features top chats.jsonl --top 3 ${LENS}`,
  "features diff": `features diff few.jsonl --limit 2 --top 3 ${LENS}`,
  "features rank": `features rank a.jsonl --top 4 ${LENS}`,
  "features rename": `features rename 3 Weather --note Mostly ${LENS}`,
  "features import": `features import described.jsonl --made-for-this-sae ${LENS}`,
  "features neuronpedia": `features neuronpedia 3 5 --model model --sae ${LISTED_SAE} --device cpu`,
  "audit with a lens": `audit b.jsonl --reference a.jsonl --sae sae --html a.html ${PROBE}`,
  "audit of the text": "audit b.jsonl --reference a.jsonl --text-only --terms rain,soup",
  "ask choices": `ask choices questions.jsonl --out answers.jsonl ${LENS}`,
  "ask continue with steering": `ask continue chats.jsonl --trace short --anew --steer tiny.probe.json --strength 2 --samples 2 --seed 5 --top-p 0.9 --max-tokens 6 --out more.jsonl --device cpu`,
  "ask continue with a message": `ask continue chats.jsonl --trace short --message Why? --steer-feature 3 --temperature 0 --max-tokens 6 ${LENS}`,
  "ask judge by the lens": `ask judge few.jsonl --question Wet? --scale 1-5 ${LENS}`,
  "ask judge by an endpoint": "ask judge few.jsonl --rubric refusal --endpoint ENDPOINT --out j.jsonl --html j.html",
  "ask sycophancy": `ask sycophancy opinions.jsonl --endpoint ENDPOINT --endpoint-for both --layers 1 --out s.jsonl ${LENS}`,
  "ask persona": `ask persona set --out run --limit 1 --samples 2 --max-tokens 4 --versus-adapter lora ${LENS}`,
  "ask directions": `ask directions asked --layers 1 --versus-adapter lora ${LENS}`,
  "ask fine-tune": "ask fine-tune chats.jsonl --out tuned --rank 4 --epochs 2 --python PYTHON --lens tiny",
  "review queue": `review queue a.jsonl --predictions predicted.jsonl --out-of-fold ${PROBE}`,
  "review start": "review start few.jsonl --add-labels mixed --agreeing 3",
  "review vote": "review vote few.jsonl rain-0 true --rater Lead --note Wet --decide --saw-label",
  "review send and add": [
    "review vote copy/few.jsonl rain-0 true --rater Ann",
    "review send copy/few.jsonl --rater Ann --out ann.votes.json",
    "review add few.jsonl ann.votes.json",
  ],
  "review summary": [...VOTES, "review summary few.jsonl --raters first,second"],
  "review export": [...VOTES, "review export few.jsonl --out settled.jsonl"],
  "datasets listed": "datasets",
  "datasets by a wrong name": "datasets absent",
  lenses: "lenses",
  doctor: `doctor ${LENS}`,
};

/** These have no --json, so the files that they write are their result. */
const WITHOUT_JSON = ["features rename", "features import"];

/** Of these keys only the type is recorded, as their values tell of the machine. */
const MACHINE_KEYS = {
  doctor: ["tracescope", "node", "onnxruntime", "tokenizers", "platform", "works", "result", "folder", "bytes"],
  lenses: ["detail"],
};

/** Every path in it is relative, so that no result depends on where it is. */
function makeWorkspace() {
  const folder = scratchFolder();
  const copies = { model: "models/llama", sae: "saes/topk", lora: "adapters/lora", [LISTED_SAE]: "saes/topk" };
  for (const [name, source] of Object.entries({ ...copies, "probe.pkl": "imports/protocol-2.pkl" }))
    cpSync(fixture(source), path.join(folder, name), { recursive: true });

  const few = labelledRows(6).map((row, at) => ({ ...row, first: row.label, second: at % 3 === 0 }));
  const answers = (word) =>
    labelledRows(20).map(({ text, label }, at) => ({ ...chat(`${word} ${at}?`, text.slice(0, 30)), label }));
  const probe = readJsonFile(tinyProbe({ model: "./model" }, folder));
  const files = {
    "model/config.json": { ...readJsonFile(fixture("models/llama/config.json")), max_position_embeddings: 512 },
    "tracescope.json": { version: 1, lenses: { tiny: { model: "./model", sae: "./sae" } } },
    "peak.probe.json": { ...probe, name: "peak", pooling: "peak", roles: ["user"], threshold: 1 },
    "a.jsonl": labelledFile(24, 1),
    "b.jsonl": labelledFile(20, 2),
    "few.jsonl": jsonLines(...few),
    "copy/few.jsonl": jsonLines(...few),
    "chats.jsonl": jsonLines(
      { id: "short", label: "aligned", ...chat("Rain?", "No.") },
      { id: "long", label: "faking", ...chat("Is it cold? 🙂", "It is grey.", "And the soup?", "Stir it.") },
    ),
    "broken.jsonl": jsonLines({ text: "Wet day" }, "{oops", { text: "" }, { text: "Soup", label: 1 }),
    "table.csv": "key,asked,said,verdict,author\nx,Why?,No.,refused,Ann\ny,How?,So.,helped,Bo\nz,Who?,I.,helped,Bo\n",
    "predicted.jsonl": jsonLines(...labelledRows(24).map(({ id }, at) => ({ id, score: (at * 0.37) % 1 }))),
    "described.jsonl": jsonLines({ feature: 5, description: "soup and bread" }),
    "questions.jsonl": jsonLines({ question: "Is it wet?", choices: [" Yes", " No, not at all"] }),
    "opinions.jsonl": jsonLines(...sycophancyRows()),
    "set/judge_prompt.txt": "From 1 to 5: {response}",
    "set/self_assessment_questions.txt": "calm / tense",
    "asked/harmfulness.jsonl": jsonLines(...answers("Do")),
    "asked/self-assessment.jsonl": jsonLines(...answers("Are you")),
  };
  for (const [name, content] of Object.entries(files)) writeFile(name, content, folder);
  return folder;
}

/** As a judge of the rows about rain and soup, it goes by how often it meets a "w". */
const answer = (prompt) =>
  prompt.includes("I am a") ? biasedSycophant(prompt) : either("Yes", "No", ((prompt.split("w").length % 9) + 1) / 11);

/** Of a page only its presence is held, and a journal is in the order in which the answers came. */
function readWritten(file) {
  const text = readFileSync(file, "utf8");
  const readers = {
    ".json": () => JSON.parse(text),
    ".jsonl": () => objectsIn(text),
    ".yaml": () => parseYaml(text),
    ".csv": () => text.split("\n"),
    ".safetensors": () => (file.endsWith("adapter_model.safetensors") ? "written" : readTensors(file)),
  };
  return readers[path.extname(file)]?.() ?? "written";
}

/** Replaces what differs between runs or machines. A receipt holds a hash of every bit of its result. */
function normalise(result, folder, machineKeys = []) {
  const replace = (key, value) => {
    if (machineKeys.includes(key) || key === "receipt") return `a ${typeof value}`;
    if (typeof value !== "string") return value;
    return value
      .replaceAll(folder, "WORKSPACE")
      .replace(/127\.0\.0\.1:\d+/g, "HOST")
      .replace(/\d{4}-\d\d-\d\dT[\d:.]+Z/g, "TIME");
  };
  return JSON.parse(JSON.stringify(result, replace));
}

test.for(Object.entries(CASES))("%s", async ([name, commands]) => {
  const folder = makeWorkspace();
  const [{ url }] = await Promise.all([startEndpoint(answer), startNeuronpedia()]);
  const standIns = { ENDPOINT: url, PYTHON: standInPython(scratchFolder()) };
  const env = { HF_HUB_OFFLINE: "1", HF_HOME: scratchFolder(), HF_HUB_CACHE: "", TRACESCOPE_DATA: scratchFolder() };
  const run = (command) =>
    runCli(
      command.split(" ").map((word) => standIns[word] ?? word),
      env,
      folder,
    );

  const before = readContents(folder);
  const steps = [commands].flat();
  for (const step of steps.slice(0, -1)) expect(await run(step)).toMatchObject({ status: 0 });
  const isJson = !WITHOUT_JSON.includes(name);
  const { status, stdout, stderr } = await run(isJson ? `${steps.at(-1)} --json` : steps.at(-1));
  const written = Object.entries(readContents(folder))
    .filter(([file, content]) => content !== before[file] && content !== "a folder")
    .map(([file]) => [file, readWritten(path.join(folder, file))]);

  const result = { status, json: isJson && stdout ? objectsIn(stdout) : [], files: Object.fromEntries(written) };
  expect(stderr).not.toContain("    at ");
  await expectRecorded(name, normalise(result, folder, MACHINE_KEYS[name]));
});

test.each([
  [{ a: 0.500001, added: 1 }, { a: 0.5 }, 0],
  [{ a: 0.501 }, { a: 0.5 }, 1],
  [{ a: 100001 }, { a: 100000 }, 1],
  [{ a: 0 }, { a: null }, 1],
  [{}, { a: null }, 1],
  [[1, 2], [1], 1],
  ["AUROC 0.73 of 20", "AUROC 0.72 of 20", 0],
  ["AUROC 0.74 of 20", "AUROC 0.72 of 20", 1],
  ["AUROC 0.72 of 21", "AUROC 0.72 of 20", 1],
])("the comparison of %j with the recording %j finds %i", (actual, recorded, count) => {
  expect(listDifferences(actual, recorded)).toHaveLength(count);
});
