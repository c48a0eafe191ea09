/**
 * Ollama cuts a prompt that is longer than its context, and answers 200. All that shows is `usage.prompt_tokens`, which
 * no longer grows with the prompt. So a doubtful prompt is sent again with a little more text, and the counts are compared.
 */
import type { Completion, Message } from "./completion";

/** A prompt under both fits any context. */
const SHORT = { characters: 1000, tokens: 250 };
/** Prose has four or five. */
const MOST_CHARACTERS_PER_TOKEN = 6;
/** Truncation leaves a whole context or half of one, give or take the few tokens that are kept from its start. */
const USUAL_CUT = { multiple: 512, slack: 6 };

/** The second request costs money on a hosted API, so there the count has to be low, or that of a usual context. */
export function mayBeTruncated(messages: readonly Message[], { promptTokens, isFromOllama }: Completion): boolean {
  const characters = messages.reduce((sum, { content }) => sum + content.length, 0);
  if (!promptTokens || (characters < SHORT.characters && promptTokens < SHORT.tokens)) return false;
  const { multiple, slack } = USUAL_CUT;
  const isUsualCut = (promptTokens + slack) % multiple <= 2 * slack;
  return isFromOllama || isUsualCut || characters > MOST_CHARACTERS_PER_TOKEN * promptTokens;
}

/** Adds to the message that Ollama drops first, the oldest but for the system's. At its end, where the KV cache loses least. */
export function lengthen(messages: readonly Message[]): Message[] {
  const oldest = messages.find(({ role }) => role !== "system");
  return messages.map((message) => (message === oldest ? { ...message, content: `${message.content} 1 2` } : message));
}

export function describeTruncation(base: string, promptTokens: number): string {
  return (
    `${base} cut the prompt to ${promptTokens} tokens, so its answer is not used. ` +
    "Give the server a longer context (for Ollama, OLLAMA_CONTEXT_LENGTH), and run it again."
  );
}
