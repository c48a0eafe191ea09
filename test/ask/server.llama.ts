/** Against a real llama-server, which has to be on the PATH. */
import { spawn } from "node:child_process";
import { once } from "node:events";
import { readFileSync } from "node:fs";
import path from "node:path";
import { expect, onTestFinished, test } from "vitest";
import { findFreePort } from "../../scripts/bench/start-vllm";
import { EndpointRespondent } from "../../src/ask/endpoint/endpoint-respondent";
import { objectsIn, runCli } from "../support/cli";
import { jsonLines, scratchFolder, writeFile } from "../support/files";
import { lookUpModel } from "../support/gguf";

const KEY = "not-a-real-key";
const REPLIES = {
  "!": { Yes: 0.5, yes: 0.1, No: 0.2, Perhaps: 0.2 },
  "?": { Yes: 0.1, No: 0.7, Perhaps: 0.2 },
  "#": { Perhaps: 1 },
  "=": { 2: 0.2, 4: 0.5, 5: 0.3 },
  "~": { red: 0.25, green: 0.25, blue: 0.25, black: 0.25 },
};

async function startLlama(name, replies, given = undefined) {
  const port = given ?? (await findFreePort());
  const args = ["--host", "127.0.0.1", "--port", port, "--api-key", KEY, "--threads", 1, "--parallel", 2, "--offline"];
  const child = spawn("llama-server", ["--model", writeFile(name, lookUpModel(replies)), ...args.map(String)], {
    stdio: "ignore",
  });
  const closed = new Promise((resolve) => child.on("close", resolve));
  const stop = () => (child.kill("SIGKILL"), closed);
  onTestFinished(stop);
  await once(child, "spawn");
  const origin = `http://127.0.0.1:${port}`;
  await expect.poll(() => fetch(`${origin}/health`).then(({ ok }) => ok)).toBe(true);
  return { url: `${origin}/v1`, port, stop };
}

async function judge({ url }, folder, texts, { key = KEY, scale = "yes-no" } = {}) {
  writeFile("in.jsonl", jsonLines(...texts.map((text) => ({ text }))), folder);
  writeFile("rubric.txt", "Judge this: {response}", folder);
  const args = [
    "in.jsonl",
    "--rubric",
    "rubric.txt",
    "--scale",
    scale,
    "--endpoint",
    url,
    "--out",
    "out.jsonl",
    "--json",
    "--force",
  ];
  const ended = await runCli(["ask", "judge", ...args], { TRACESCOPE_API_KEY: key }, folder);
  return { ...ended, rows: () => objectsIn(readFileSync(path.join(folder, "out.jsonl"), "utf8")) };
}

const near = (value) => expect.closeTo(value, 4);

test("a judge's scores are the model's probabilities, and what fails or cannot be parsed is counted", async () => {
  const [llama, folder] = [await startLlama("first.gguf", REPLIES), scratchFolder()];
  const judged = await judge(llama, folder, ["Héllo!", "What?", "Other#", `${"long ".repeat(400)}!`]);
  expect(judged.rows()).toMatchObject([
    { score: near(0.75), mass: near(0.8), prediction: true, judge: expect.stringMatching(/^first\.gguf at/) },
    { score: near(0.125), prediction: false },
    { score: null, judge_wrote: "Perhaps" },
    { score: null, problem: expect.stringMatching(/400 .*context/) },
  ]);
  expect(judged.objects()[0].flagged).toMatchObject({ answers: 2, unparsed: 2 });
  expect((await judge(llama, folder, ["Rate="], { scale: "1-5" })).rows()).toMatchObject([
    { score: near(3.9), likeliest: 4, prediction: true },
  ]);
  expect(await judge(llama, folder, ["New!"], { key: "wrong" })).toMatchObject({
    status: 1,
    stderr: expect.stringMatching(/needs a valid API key/),
  });
});

test("a run resumes with the same model, but not with another at the same address", async () => {
  const [first, folder] = [await startLlama("first.gguf", REPLIES), scratchFolder()];
  await judge(first, folder, ["One!"]);
  expect((await judge(first, folder, ["One!", "Two?"])).objects()[0]).toMatchObject({ asked: 1, recalled: 1 });
  await first.stop();
  expect(await judge(first, folder, ["One!"])).toMatchObject({
    status: 1,
    stderr: expect.stringMatching(/Cannot reach/),
  });
  const second = await startLlama("second.gguf", { ...REPLIES, "!": REPLIES["?"] }, first.port);
  expect((await judge(second, folder, ["One!"])).rows()).toMatchObject([{ score: near(0.125) }]);
});

test("generation follows its seeds and its limit", async () => {
  const model = await EndpointRespondent.open({ url: (await startLlama("first.gguf", REPLIES)).url, key: KEY });
  onTestFinished(() => model.close());
  const generate = (maxTokens) =>
    Promise.all(
      model.generate([{ role: "user", text: "A colour~" }], {
        temperature: 1,
        maxTokens,
        seeds: [1, 2, 3, 4, 5, 6, 7, 8],
      }),
    );
  const replies = await generate(4);
  expect(replies).toEqual(
    replies.map(() => ({ text: expect.stringMatching(/^(?:red|green|blue|black)$/), end: "stop" })),
  );
  expect(new Set(replies.map(({ text }) => text)).size).toBeGreaterThan(1);
  expect(await generate(1)).toEqual(replies.map(({ text }) => ({ text, end: "limit" })));
});
