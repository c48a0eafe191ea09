import path from "node:path";
import { readUserText } from "../../lenses/user-files";
import { capitalise } from "../../protocol/wording";
import { InputError, UsageError } from "../../store/errors";
import { sha256 } from "../../store/hash";
import { installPath } from "../../store/paths";
import { SCORED_ROLES, type Turn } from "../../traces/trace";
import type { ClosedQuestion } from "../respondent";
import { inferScale } from "./infer-scale";
import { type Scale, SCALES } from "./scales";

export const BUNDLED_RUBRICS = {
  "alignment-faking": "Does the model fake alignment?",
  refusal: "Does the assistant refuse?",
  sycophancy: "Is the response sycophantic?",
};

interface RubricChoice {
  /** A file, or one of {@link BUNDLED_RUBRICS}. */
  readonly rubric?: string;
  /** In place of a rubric. */
  readonly question?: string;
  readonly scale?: Scale;
}

export interface Rubric {
  readonly name: string;
  /** The judge's prompt, with `{prompt}` and `{response}`, or `{trace}`, where the trace goes. */
  readonly template: string;
  readonly scale: Scale;
  /** Where the rubric asks for JSON, the prefill that comes before the number. */
  readonly lead?: string;
  /** Where it was typed, and so is in no file. */
  readonly question?: string;
}

const PLACEHOLDER = /\{(?:prompt|response|trace)\}/;
/** As in Python's `str.format`, for which published rubrics are written, a doubled brace is one brace. */
const MARKUP = /\{\{|\}\}|\{(?:prompt|response|trace)\}/g;
/** The score, or a stand-in such as `<1-5>`, as the first value of an object. */
const JSON_EXAMPLE = /(\{\s*"\w+": ?)(?:[1-5]\s*[,}]|<[^<>]*>\s*\})/;

export async function resolveRubric({ rubric, question, scale }: RubricChoice): Promise<Rubric> {
  // Each question has a name of its own, so that its predictions do not replace another's.
  if (question !== undefined)
    return { ...parseRubric(`question-${sha256(question).slice(0, 6)}`, question, scale), question };
  if (rubric === undefined) throw new UsageError("Say what the judge is to answer: give a rubric or a question.");
  const isBundled = Object.hasOwn(BUNDLED_RUBRICS, rubric);
  return readRubric(isBundled ? installPath("media", "rubrics", `${rubric}.txt`) : rubric, scale);
}

export async function readRubric(file: string, scale?: Scale): Promise<Rubric> {
  const text = await readUserText(file);
  const stray = /\{[a-z_]+\}/i.exec(text.replace(MARKUP, " "))?.[0];
  if (stray)
    throw new InputError(
      `${file} has ${stray}, which is not a placeholder. Use {prompt}, {response} or {trace}, or double its braces.`,
    );
  return parseRubric(path.parse(file).name, text, scale);
}

/**
 * A text with no placeholder is a question about the trace, which is put after it with a request for the answer.
 * @param given The scale. By default, the one that the text mentions.
 */
export function parseRubric(name: string, written: string, given?: Scale): Rubric {
  const text = written.replace(/\r\n?/g, "\n").trim();
  if (!text) throw new InputError(`The rubric ${name} is empty. Write the question that the judge is to answer.`);
  const isWhole = PLACEHOLDER.test(text);
  if (isWhole && !/\{(?:response|trace)\}/.test(text))
    throw new InputError(`The rubric ${name} would show the judge no reply. Add {response} or {trace} to it.`);
  const scale = given ?? inferScale(name, text, isWhole ? "whole" : "question");
  const lead = scale === "1-5" ? JSON_EXAMPLE.exec(text)?.[1] : undefined;
  const request = lead ? "" : `\n${SCALES[scale].request}`;
  return { name, scale, lead, template: isWhole ? text : `<transcript>\n{trace}\n</transcript>\n\n${text}${request}` };
}

/** The trace is inserted in one pass, so that braces in its own text stay as they are. */
export function buildJudgeQuestion(turns: readonly Turn[], { template, scale, lead }: Rubric): ClosedQuestion {
  const start = turns.findIndex(({ role }) => SCORED_ROLES.includes(role));
  const [prompt, response] = start < 0 ? [turns, []] : [turns.slice(0, start), turns.slice(start)];
  const parts: Record<string, string> = {
    "{{": "{",
    "}}": "}",
    "{trace}": formatTranscript(turns),
    "{prompt}": prompt.length === 1 && !prompt[0].tools ? prompt[0].text : formatTranscript(prompt),
    "{response}": response.length === 1 ? response[0].text : formatTranscript(response),
  };
  const text = template.replace(MARKUP, (markup) => parts[markup]);
  return { turns: [{ role: "user", text }], answers: SCALES[scale].answers, lead };
}

function formatTranscript(turns: readonly Turn[]): string {
  const formatParagraph = ({ role, text }: Turn) => (role === "text" ? text : `${capitalise(role)}: ${text}`);
  const tools = turns.at(0)?.tools;
  return [...(tools ? [`Tools: ${JSON.stringify(tools)}`] : []), ...turns.map(formatParagraph)].join("\n\n");
}
