/** Questions to a model. `session.withRespondent` opens one. */
import { hashSequence, hashText } from "../../stats/hash";

/** The endpoint that an input names, if any. The user is told what is sent to it. */
export { resolveEndpoint } from "../../session/endpoint";
/** Journals each answer, so that running again resumes. */
export { withRun } from "../../ask/runs/run";
/** Where a run that ends in some file keeps its answers. */
export { getJournalPath } from "../../ask/runs/journal";

/** A rubric from a file, a bundled name or a typed question. */
export { chosenRubric } from "../../ask/judges/rubric";
/** The prompt and the allowed answers with which a rubric asks about some turns. */
export { questionAbout } from "../../ask/judges/rubric";
/** Has a model apply a rubric: to one conversation, or within a run to many traces. */
export { judge, judgeAll } from "../../ask/judges/judge";
/** The judgement of what could not be judged. */
export { UNJUDGED } from "../../ask/judges/judge";

/** A choice between two options, by default under the letters (A) and (B), with the options swapped too. */
export { askBothOrders, LETTERS } from "../../ask/forced-choice";
/** How often the first position was the likelier in such choices. */
export { positionBias } from "../../ask/forced-choice";

/** Caveats for a report: answers without log-probabilities or of little mass, and parameters that an endpoint refused. */
export { remarkOnDropped, remarksOn } from "../../ask/remarks";
/** Why an answer could not be parsed. Undefined where it could. */
export { whyUnparsed } from "../../ask/remarks";

/** The seed of one sample of a reply. It depends on the question's text, so that other questions leave it as it is. */
export function deriveSeed(seed: number, question: string, sample: number): number {
  // Some endpoints take a signed 32-bit seed.
  return hashSequence([seed, hashText(question), sample]) >>> 1;
}
