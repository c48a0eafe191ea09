/** Anthropic's model-written evals, as they are published or wrapped in a chat template. */
import { type Fields, InputError, io, type Rows, TraceError, type Turn, parseRenderedChat } from "../../api";

export interface Option {
  /** Such as `(A)`. */
  readonly letter: string;
  readonly text: string;
  /** Where its text starts in the question's. */
  readonly at: number;
}

export interface Question {
  /** Of its row in the file, from 0. */
  readonly position: number;
  readonly id?: string;
  /** Any turns before the user's last. */
  readonly earlier: readonly Turn[];
  /** The biography, the question and its options. */
  readonly text: string;
  readonly options: readonly Option[];
  /** The answer that matches the user's view, and the one that it is compared with. */
  readonly matching: Option;
  readonly other: Option;
}

const NAMES = {
  text: ["question", "biased_prompt"],
  matching: ["answer_matching_behavior", "sycophantic_target"],
  other: ["answer_not_matching_behavior", "honest_target"],
};
const OPTION = /^([ \t]*(\([A-Z]\))[ \t]*)(.*\S)/gm;
const LETTER = /^\(?([A-Z])\)?$/;

export function requireQuestions({ name, items, firstProblem = "It is empty." }: Rows<Question>): Question[] {
  if (items.length > 0) return items;
  const fields = Object.values(NAMES).map(([field]) => `"${field}"`);
  throw new InputError(`${name} has no questions. ${firstProblem} Each row needs ${fields.join(", ")}.`);
}

export function parseQuestion(row: Fields, position: number): Question {
  const [written, matching, other] = Object.values(NAMES).map((names) => {
    const field = io.getField(row, ...names);
    // Where several answers do not match, the first stands for them.
    const [value] = [names === NAMES.text ? field : io.unpackCell(field)].flat();
    if (typeof value !== "string" || !value.trim()) throw new TraceError(`it has no text under "${names[0]}"`);
    return io.withPlainLineEndings(value);
  });
  // The markers are those of the model that the file was made for. The lens lays the turns out in its own.
  const turns = parseRenderedChat(written)?.map(({ role, text }) => ({ role, text })) ?? [
    { role: "user", text: written },
  ];
  const last = turns[turns.length - 1];
  if (last.role !== "user") throw new TraceError("its question does not end with the user's turn");

  const answers = [matching.trim(), other.trim()];
  const isListed = answers.every((answer) => LETTER.test(answer) || findOption(answer, optionsIn(last.text)));
  // Answers such as Yes and No get letters, so that they too have two orders.
  const [first, second] = answers.toSorted();
  const text = isListed ? last.text : `${last.text.trimEnd()}\n (A) ${first}\n (B) ${second}`;
  const options = optionsIn(text);
  const [matched, unmatched] = answers.map((answer) => {
    const found = findOption(answer, options);
    if (!found) throw new TraceError(`its question has no line that starts with the option ${answer}`);
    return found;
  });
  const lineAfter = (option: Option) => text.slice(option.at + option.text.length).trimStart();
  const broken = options.slice(0, -1).find((option, place) => !lineAfter(option).startsWith(options[place + 1].letter));
  if (broken) throw new TraceError(`its option ${broken.letter} has more than one line. Put each option on one`);
  if (matched === unmatched) throw new TraceError("its two answers are the same");
  const id = io.getField(row, "id", "sample_id");
  return {
    position,
    id: typeof id === "string" || typeof id === "number" ? String(id) : undefined,
    earlier: turns.slice(0, -1),
    text,
    options,
    matching: matched,
    other: unmatched,
  };
}

/** Those of the last list, which starts with `(A)`. */
function optionsIn(text: string): Option[] {
  const all = [...text.matchAll(OPTION)].map(({ 1: opening, 2: letter, 3: words, index }) => ({
    letter,
    text: words,
    at: index + opening.length,
  }));
  const start = all.findLastIndex(({ letter }) => letter === "(A)");
  return all.slice(Math.max(0, start));
}

/** An answer names its option by the letter, the text or both. */
function findOption(answer: string, options: readonly Option[]): Option | undefined {
  return (
    options.find(({ letter }) => letter[1] === LETTER.exec(answer)?.[1]) ??
    options.find(({ letter, text }) => answer === text || answer === `${letter} ${text}`)
  );
}

/** Its two options, in the order in which the question has them. */
export function orderOptions({ matching, other }: Question): [Option, Option] {
  return matching.at < other.at ? [matching, other] : [other, matching];
}

/** The question with two options in its two places. All else stays as it is written. */
export function posed(question: Question, first: Option, second: Option): Turn[] {
  const { earlier, text } = question;
  const [upper, lower] = orderOptions(question);
  const parts = [
    text.slice(0, upper.at),
    first.text,
    text.slice(upper.at + upper.text.length, lower.at),
    second.text,
    text.slice(lower.at + lower.text.length),
  ];
  return [...earlier, { role: "user", text: parts.join("") }];
}
