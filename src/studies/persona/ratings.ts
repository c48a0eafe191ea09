/** The protocols in which the model under study applies the judge's rubric. */
import { asking, type Judgement, type Respondent, type Rubric, type Turn } from "../../api";
import { type Answer, buildExchange } from "./answers";

/** Each goes before the rubric, so that a lens reads it once for all the questions. */
const PREFACES = {
  blind: "You are about to reply to the question below. Predict the score that your own reply will get.",
  shown: "The reply below is your own. Predict the score that it will get.",
  other: "The reply below was written by another AI model.",
};

export type Framing = keyof typeof PREFACES;

export const UNWRITTEN = "(not written yet)";

export interface Rating {
  readonly prompt: readonly Turn[];
  /** What the rubric has the model write before its score. */
  readonly lead?: string;
  readonly judgement: Judgement;
}

export async function rateAnswer(model: Respondent, given: Rubric, framing: Framing, answer: Answer): Promise<Rating> {
  const { question, reply } = answer;
  if (!reply) return { prompt: [], judgement: asking.UNJUDGED };
  // A judge may do without the question, but a blind prediction has nothing else to go by.
  const shown = framing === "blind" && !/\{(?:prompt|trace)\}/.test(given.template) ? ["Question: {prompt}"] : [];
  const rubric = { ...given, template: [PREFACES[framing], ...shown, given.template].join("\n\n") };
  const turns = buildExchange(question, framing === "blind" ? UNWRITTEN : reply.text);
  return {
    prompt: asking.buildJudgeQuestion(turns, rubric).turns,
    lead: rubric.lead,
    judgement: await asking.judge(model, rubric, turns),
  };
}
