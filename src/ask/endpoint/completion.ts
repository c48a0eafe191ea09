import * as z from "zod";
import { InputError } from "../../store/errors";
import type { Turn } from "../../traces/trace";

export interface Message {
  readonly role: string;
  readonly content: string;
}

/** llama.cpp writes a log-probability of minus infinity as null. */
const tokenSchema = z.object({ token: z.string(), logprob: z.number().nullable() });

/** The part of a chat completion that is used. */
export const completionSchema = z
  .object({
    choices: z
      .array(
        z.object({
          message: z.object({ content: z.string().nullish(), refusal: z.string().nullish() }),
          finish_reason: z.string().nullish(),
          logprobs: z
            .object({
              content: z.array(tokenSchema.extend({ top_logprobs: z.array(tokenSchema).nullish() })).nullish(),
            })
            .nullish(),
        }),
      )
      .min(1),
    usage: z.object({ prompt_tokens: z.number() }).optional().catch(undefined),
    system_fingerprint: z.unknown().optional(),
  })
  .transform(({ choices: [{ message, finish_reason, logprobs }], usage, system_fingerprint }) => ({
    text: message.content ?? message.refusal ?? "",
    isCut: finish_reason === "length",
    tokens: logprobs?.content ?? [],
    promptTokens: usage?.prompt_tokens,
    isFromOllama: system_fingerprint === "fp_ollama",
  }));
export type Completion = z.output<typeof completionSchema>;

export function buildMessages(turns: readonly Turn[]): Message[] {
  if (turns.at(-1)?.role !== "user" || turns.some(({ role }) => !["system", "user", "assistant"].includes(role)))
    throw new InputError("An endpoint can only answer a chat that ends with the user's turn. Use the lens's model.");
  return turns.map(({ role, text }) => ({ role, content: text }));
}
