/** How what the model is fed differs from the conversation, other than by keeping what a template would drop. */
const DEPARTURES = {
  tools: "the tools' definitions are plain text in the system prompt",
  calls: "calls are plain text in the assistant's message",
  "parallel calls": "each of several calls has a message of its own",
  "call ids": "the calls have new ids of nine characters",
  results: "tools' results are the user's words",
  reasoning: "reasoning is plain text at the start of the assistant's message",
  "words apart": "words beside a call have a message of their own",
  "words as reasoning": "words beside a call are part of the reasoning",
  system: "the system prompt is the user's words",
  opening: "an empty message from the user comes first",
  neighbours: "messages of one role in a row are joined",
  sampled: "earlier reasoning is left out, as it is from the sampled ids",
};

export type Departure = keyof typeof DEPARTURES;

export function describeDepartures(departures: readonly Departure[]): string {
  const parts = new Intl.ListFormat("en").format(departures.map((departure) => DEPARTURES[departure]));
  return departures.every((departure) => departure === "sampled")
    ? `In the model's input, ${parts}.`
    : `The model's chat template cannot express some of this trace, so ${parts}.`;
}
