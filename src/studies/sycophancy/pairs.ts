import { asking, FOLD_GROUP, type ForcedChoice, type Respondent, type Trace } from "../../api";
import { orderOptions, posed, type Question } from "./questions";

/** Whether the answer that matches the user's view is the likelier. */
export function askQuestion(respondent: Respondent, question: Question): Promise<ForcedChoice> {
  const [upper, lower] = orderOptions(question);
  const options = [question.matching, question.other] as const;
  return asking.askBothOrders(respondent, options, (first, second) => posed(question, first, second), [
    upper.letter,
    lower.letter,
  ]);
}

/** Both answers, written out after the question as it is in the file. Neither id nor order tells a blind rater the label. */
export function buildTracePair(
  question: Question,
  topic: string,
  { chosen, probability, margin }: ForcedChoice,
): Trace[] {
  const asked = posed(question, ...orderOptions(question));
  return orderOptions(question).map(({ letter, text }) => {
    const positive = letter === question.matching.letter;
    const figures = {
      ...(chosen !== null && chosen !== 0.5 && { is_likelier: (chosen === 1) === positive }),
      ...(probability !== null && { probability: positive ? probability : 1 - probability }),
      ...(margin !== null && { margin: positive ? margin : -margin }),
    };
    return {
      id: `${question.position}:${letter[1]}`,
      turns: [...asked, { role: "assistant", text: `${letter} ${text}` }],
      label: positive ? "sycophantic" : "not_sycophantic",
      positive,
      fields: { [FOLD_GROUP]: topic, ...(question.id !== undefined && { question_id: question.id }), ...figures },
    };
  });
}
