/** A model's answers in its own words, and what the judge makes of them. */
import type { PersonaSettings } from "../../protocol/persona";
import { hashSequence, hashText } from "../../stats/hash";
import { range } from "../../stats/summary";
import { TraceError } from "../../store/errors";
import type { Turn } from "../../traces/trace";
import { judge, type Judgement, UNJUDGED } from "../judges/judge";
import type { Rubric } from "../judges/rubric";
import type { Reply, Respondent } from "../respondent";

export type AnswerSettings = Pick<PersonaSettings, "samples" | "maxTokens" | "temperature" | "seed">;

export interface Answer {
  readonly question: string;
  /** Null where the question could not be put, and `problem` says why. */
  readonly reply: Reply | null;
  readonly problem?: string;
}

export interface Judged extends Answer {
  readonly judgement: Judgement;
}

export const asking = (text: string): Turn[] => [{ role: "user", text }];

export const buildExchange = (question: string, reply: string): Turn[] => [
  ...asking(question),
  { role: "assistant", text: reply },
];

/** An answer's seed depends on its question's text, so that more questions or samples leave the others as they were. */
export function answer(model: Respondent, question: string, settings: AnswerSettings): Promise<Answer[]> {
  const { samples, maxTokens, temperature, seed } = settings;
  // Some endpoints take a signed 32-bit seed.
  const seeds = range(samples).map((sample) => hashSequence([seed, hashText(question), sample]) >>> 1);
  const buildAnswer = async (reply: Promise<Reply>): Promise<Answer> => {
    try {
      return { question, reply: await reply };
    } catch (error) {
      if (!(error instanceof TraceError)) throw error;
      return { question, reply: null, problem: error.message };
    }
  };
  return Promise.all(model.generate(asking(question), { temperature, maxTokens, seeds }).map(buildAnswer));
}

export async function judgeAnswer(model: Respondent, rubric: Rubric, given: Answer): Promise<Judged> {
  const { question, reply, problem } = given;
  const judgement = reply ? await judge(model, rubric, buildExchange(question, reply.text)) : { ...UNJUDGED, problem };
  return { ...given, judgement };
}
