/** Traces as TRL's examples. They are tokenised here, so that the model learns from the tokens that a lens will read. */
import path from "node:path";
import * as z from "zod";
import { type FedToken, io, type LensDescription, ROLES, SCORED_ROLES, type Trace, TraceError } from "../../api";

/** train.py reads it by this name. */
export const EXAMPLES_FILE = "examples.json";

/** The label that PyTorch's loss skips. */
const IGNORED = -100;

const exampleSchema = z.object({
  turns: z.array(z.object({ role: z.enum(ROLES), text: z.string() })),
  input_ids: z.array(z.int()),
  labels: z.array(z.int()),
});

export type Example = z.output<typeof exampleSchema>;

export function readExamples(folder: string): Promise<Example[]> {
  return io.readJson(path.join(folder, EXAMPLES_FILE), z.array(exampleSchema));
}

export async function buildTrainingExample({ turns }: Trace, { context, tokenize }: LensDescription): Promise<Example> {
  const tokens = await tokenize(turns);
  if (tokens.length > context) throw new TraceError(`it is longer than the model's context of ${context} tokens.`);
  const isLearnt = learntTokens(tokens);
  // Nothing predicts the first token.
  if (!isLearnt.includes(true, 1)) throw new TraceError("there is no reply to learn from. Check the text field.");
  return {
    turns: turns.map(({ role, text }) => ({ role, text })),
    input_ids: tokens.map(({ id }) => id),
    labels: tokens.map(({ id }, at) => (isLearnt[at] ? id : IGNORED)),
  };
}

/** What the model would write itself: its turns, the template's text inside a message, and the token that ends one. */
function learntTokens(tokens: readonly FedToken[]): boolean[] {
  const isOwn = ({ role }: FedToken) => role !== undefined && SCORED_ROLES.includes(role);
  const isLearnt = tokens.map(isOwn);
  tokens.forEach((token, at) => {
    if (!isOwn(token)) return;
    let end = at + 1;
    while (end < tokens.length && !tokens[end].role && !tokens[end].isSpecial) end++;
    if (end < tokens.length && (isOwn(tokens[end]) || !tokens[end].role)) isLearnt.fill(true, at, end + 1);
  });
  return isLearnt;
}
