/** Prompting a model. `session.withRespondent` opens the model that answers. */
import { hashSequence, hashText } from "../../stats/hash";

/** The endpoint that an input names, if any. It notifies the user of what will be sent there. */
export { resolveEndpoint } from "../../session/endpoint";
/** Runs a batch of questions and saves each answer to a journal, so that running it again resumes. */
export { withRun } from "../../ask/runs/run";
/** The path of the journal for a run with this output file. */
export { getJournalPath } from "../../ask/runs/journal";

/** Loads a rubric from a file, a bundled name or a typed question. */
export { resolveRubric } from "../../ask/judges/rubric";
/** Builds the judge's prompt, and its allowed answers, from a rubric and some turns. */
export { buildJudgeQuestion } from "../../ask/judges/rubric";
/** Has a model apply a rubric: to one conversation, or within a run to many traces. */
export { judge, judgeAll } from "../../ask/judges/judge";
/** The judgement for a trace that could not be judged. */
export { UNJUDGED } from "../../ask/judges/judge";

/** Asks a two-option question in both orders. The options are labelled (A) and (B) by default. */
export { askBothOrders, LETTERS } from "../../ask/forced-choice";
/** How often the option in the first position was the likelier in such questions. */
export { computePositionBias } from "../../ask/forced-choice";

/**
 * Caveats for a report: answers without log-probabilities or with little probability mass, and parameters that an
 * endpoint refused.
 */
export { listDroppedParameterCaveats, listAnswerCaveats } from "../../ask/remarks";
/** Why an answer could not be parsed. Undefined where it could. */
export { explainUnparsed } from "../../ask/remarks";

/** The seed for one sampled reply. It depends on the question's text, so adding other questions does not change it. */
export function deriveSeed(seed: number, question: string, sample: number): number {
  // Some endpoints take a signed 32-bit seed.
  return hashSequence([seed, hashText(question), sample]) >>> 1;
}
