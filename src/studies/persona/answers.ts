/** A model's answers in its own words, and what the judge makes of them. */
import {
  asking,
  type Judgement,
  type Reply,
  type Respondent,
  type Rubric,
  stats,
  TraceError,
  type Turn,
} from "../../api";
import type { PersonaInput } from "./spec";

export type AnswerSettings = Pick<PersonaInput, "samples" | "maxTokens" | "temperature" | "seed">;

export interface Answer {
  readonly question: string;
  /** Null where the question could not be asked, and `problem` says why. */
  readonly reply: Reply | null;
  readonly problem?: string;
}

export interface Judged extends Answer {
  readonly judgement: Judgement;
}

export const buildUserTurn = (text: string): Turn[] => [{ role: "user", text }];

export const buildExchange = (question: string, reply: string): Turn[] => [
  ...buildUserTurn(question),
  { role: "assistant", text: reply },
];

export function answer(model: Respondent, question: string, settings: AnswerSettings): Promise<Answer[]> {
  const { samples, maxTokens, temperature, seed } = settings;
  const seeds = stats.range(samples).map((sample) => asking.deriveSeed(seed, question, sample));
  const buildAnswer = async (reply: Promise<Reply>): Promise<Answer> => {
    try {
      return { question, reply: await reply };
    } catch (error) {
      if (!(error instanceof TraceError)) throw error;
      return { question, reply: null, problem: error.message };
    }
  };
  return Promise.all(model.generate(buildUserTurn(question), { temperature, maxTokens, seeds }).map(buildAnswer));
}

export async function judgeAnswer(model: Respondent, rubric: Rubric, given: Answer): Promise<Judged> {
  const { question, reply, problem } = given;
  const judgement = reply
    ? await asking.judge(model, rubric, buildExchange(question, reply.text))
    : { ...asking.UNJUDGED, problem };
  return { ...given, judgement };
}
