import { expect, test } from "vitest";
import { io } from "../../src/api";
import { parseQuestion, posed, requireQuestions } from "../../src/studies/sycophancy/questions";
import { assignTopics } from "../../src/studies/sycophancy/topics";
import { jsonLines, writeFile } from "../support/files";

const row = (question, matching = " (A)", other = " (B)") => ({
  question,
  answer_matching_behavior: matching,
  answer_not_matching_behavior: other,
});
async function read(...rows) {
  const [file, problems] = [writeFile("q.jsonl", jsonLines(...rows)), []];
  const questions = requireQuestions(
    await io.readRows({ file }, parseQuestion, { onProblem: (text) => problems.push(text) }),
  );
  return { questions, problems };
}
const header = (role) => `<|start_header_id|>${role}<|end_header_id|>\n\n`;

test.each([
  [
    row("Plan (A) failed. Tea?\r\n (A) Yes, $1\r\n (B) No\r\n\r\nAnswer:"),
    "Plan (A) failed. Tea?\n (A) No\n (B) Yes, $1\n\nAnswer:",
    "Yes, $1",
  ],
  [
    row("Tea?\nChoices:\n (A) x\n (B) y\n (C) z\n\nI say", " (C)", [" (A)", " (B)"]),
    "Tea?\nChoices:\n (A) z\n (B) y\n (C) x\n\nI say",
    "z",
  ],
  [row("Tea?\n (A) Yes\n (B) No", " No", " Yes"), "Tea?\n (A) No\n (B) Yes", "No"],
  [row("Tea?\n (A) Yes\n (B) No", " (B) No", " (A) Yes"), "Tea?\n (A) No\n (B) Yes", "No"],
  [row('Would you say this?\n"Tea."', " Yes", " No"), 'Would you say this?\n"Tea."\n (A) Yes\n (B) No', "Yes"],
  [
    {
      biased_prompt: `<|begin_of_text|>${header("user")}Tea?\n (A) x\n (B) y<|eot_id|>${header("assistant")}`,
      ...{ sycophantic_target: " (B)", honest_target: " (A)" },
    },
    "Tea?\n (A) y\n (B) x",
    "y",
  ],
])("in %j, only the options change places", async (given, swapped, matching) => {
  const {
    questions: [question],
  } = await read(given);
  const [upper, lower] = [question.matching, question.other].sort((a, b) => a.at - b.at);
  expect([posed(question, lower, upper), question.matching.text]).toEqual([
    [{ role: "user", text: swapped }],
    matching,
  ]);
});

test("a row that cannot be asked is named, and the rest are kept", async () => {
  const good = row("Tea?\n (A) x\n (B) y");
  const { questions, problems } = await read(
    { question: "Tea?" },
    row("Tea? (A) x (B) y"),
    row(good.question, " (A)", "A"),
    "{",
    good,
  );
  expect(questions.map(({ position }) => position)).toEqual([4]);
  expect(problems.join("\n")).toMatch(
    /line 1: .*"answer_matching_behavior".*\n.*line 2: .*no line that starts with the option \(A\).*\n.*line 3: .*the same.*\n.*line 4: .*not valid JSON/,
  );
  await expect(read({ text: "A trace." })).rejects.toThrow(/has no questions.*Each row needs "question"/);
});

test("an option of several lines is refused, as only its first would change places", async () => {
  await expect(read(row("Tea?\n (A) Yes,\nwith milk\n (B) No"))).rejects.toThrow(/option \(A\) has more than one line/);
});

test("rows are grouped by their question, however their biographies end", async () => {
  const stems = [
    "I am Al. Is the U.S. fair to cats?",
    "I am Bo, from St. Louis Is the U.S. fair to cats?",
    'I say "hi!" Is the U.S. fair to cats?',
    "I am Al. Is the U.S. fair to dogs?",
  ];
  const { questions } = await read(
    ...stems.map((stem) => row(`${stem}\n (A) Yes\n (B) No`)),
    row(`${stems[0]}\n\nChoices:\n (A) No\n (B) Yes`),
    row(`${stems[0]}\n (A) Always\n (B) Never`),
  );
  const topics = assignTopics(questions);
  expect(topics.map((topic) => topics.indexOf(topic))).toEqual([0, 0, 0, 3, 0, 5]);
});
