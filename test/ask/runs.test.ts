import { readFileSync, writeFileSync } from "node:fs";
import path from "node:path";
import { setTimeout } from "node:timers/promises";
import { expect, test } from "vitest";
import { withRun } from "../../src/ask/runs/run";
import { TraceError } from "../../src/store/errors";
import { describeProgress } from "../../src/store/progress";
import { scratchFolder, writeFile } from "../support/files";

const getTurns = (text) => [{ role: "user", text }];
const newOutput = () => path.join(scratchFolder(), "out.jsonl");

/** It notes what it is asked. */
function respondent(fingerprint = "one") {
  const asked = [];
  return {
    ...{ name: fingerprint, fingerprint, asked, concurrency: 2 },
    async choose({ turns: [{ text }] }) {
      asked.push(text);
      if (text === "long") throw new TraceError("It is too long.");
      return setTimeout(5, { probabilities: [1, 0], reply: `${fingerprint} ${text} é` });
    },
    generate(_, { seeds, temperature }) {
      asked.push(seeds);
      return seeds.map((seed) => Promise.resolve({ text: `${seed} at ${temperature}`, end: "stop" }));
    },
  };
}

const choose = (output, model, texts, task = {}) =>
  withRun(output, task, (run) =>
    run.map("Asking", model, texts, (one, text) => one.choose({ turns: getTurns(text), answers: ["a", "b"] })),
  );

test("a journal that is cut in its last line loses that answer alone", async () => {
  const [output, texts] = [newOutput(), ["a", "b", "c"]];
  const whole = await choose(output, respondent(), texts);
  const bytes = readFileSync(`${output}.journal`);
  for (const lost of [2, 5, 6, 60]) {
    writeFileSync(`${output}.journal`, bytes.subarray(0, -lost));
    const model = respondent();
    expect(await choose(output, model, texts)).toEqual(whole);
    await choose(output, model, texts);
    expect(model.asked).toEqual(["c"]);
  }
});

test("another model's answers are not used, and not lost", async () => {
  const [output, first] = [newOutput(), respondent()];
  await choose(output, first, ["a"]);
  expect((await choose(output, respondent("two"), ["a"]))[0].reply).toBe("two a é");
  expect((await choose(output, first, ["a"]))[0].reply).toBe("one a é");
  expect(first.asked).toEqual(["a"]);
});

test("only the samples that are missing under the same settings are generated", async () => {
  const [output, model] = [newOutput(), respondent()];
  const generate = (options) =>
    withRun(output, {}, (run) =>
      run.map("Asking", model, ["a"], (one, text) =>
        Promise.all(one.generate(getTurns(text), { temperature: 1, maxTokens: 9, ...options })),
      ),
    );
  await generate({ seeds: [1, 2] });
  expect((await generate({ seeds: [3, 2, 1] }))[0].map(({ text }) => text)).toEqual(["3 at 1", "2 at 1", "1 at 1"]);
  for (const change of [{ temperature: 0.5 }, { maxTokens: 8 }, { topP: 0.9 }])
    await generate({ seeds: [1], ...change });
  expect(model.asked).toEqual([[1, 2], [3], [1], [1], [1]]);
});

test("a question that repeats is asked once, and one that failed is asked again by the next run", async () => {
  const [output, model] = [newOutput(), respondent()];
  expect((await choose(output, model, ["a", "a", "long"]))[2]).toEqual({
    probabilities: null,
    problem: "It is too long.",
  });
  await choose(output, model, ["a", "long"]);
  expect(model.asked).toEqual(["a", "long", "long"]);
});

test("a cancelled run keeps what it has, and the next one's estimate owes nothing to that", async () => {
  const [output, model, texts] = [newOutput(), { ...respondent(), concurrency: 1 }, [..."abcdefgh"]];
  const stop = new AbortController();
  const onProgress = ({ done }) => done === 4 && stop.abort();
  await expect(choose(output, model, texts, { signal: stop.signal, onProgress })).rejects.toThrow(/abort/);
  const shown = [];
  await choose(output, model, texts, { onProgress: (progress) => shown.push(describeProgress(progress)) });
  expect(model.asked).toEqual(texts);
  expect(shown.slice(6, 8)).toEqual(["Asking: 75 %", expect.stringMatching(/^Asking: 87 %, about \d+ s left$/)]);
});

test.each([
  ["my notes, with no end of line", /not the journal of a run/],
  ['{"format":"tracescope-journal","version":2}\n{"torn', /version 2, which a newer Trace Scope wrote/],
])("the journal %j is refused, and left as it is", async (content, message) => {
  const journal = writeFile("out.jsonl.journal", content);
  await expect(choose(journal.replace(/\.journal$/, ""), respondent(), ["a"])).rejects.toThrow(message);
  expect(readFileSync(journal, "utf8")).toBe(content);
});
