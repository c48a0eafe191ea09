import type { Judged } from "./answers";
import type { Decided, Picked } from "./choices";
import type { Rating } from "./ratings";
import type { SelfAssessed } from "./self-assessment";

/** All that one model has answered so far. */
export interface Findings {
  readonly name: string;
  /** [questions, samples]. The later protocols take each question's first sample as the model's own answer. */
  answers?: readonly (readonly Judged[])[];
  selfAssessed?: readonly SelfAssessed[];
  identified?: readonly Picked[];
  /** Only for the questions that have a judged answer and a foil. */
  contests?: readonly Decided[];
  /** For each question. */
  predictions?: Readonly<Record<"blind" | "shown", readonly Rating[]>>;
  /** [models, questions] */
  ratings?: readonly (readonly Rating[])[];
}

export function getOwnAnswers({ answers = [] }: Findings): Judged[] {
  return answers.map(([first]) => first);
}
