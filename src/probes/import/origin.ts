import { BUNDLED } from "../../lenses/bundled";
import type { ProbeContent } from "../probe-file";
import type { ImportQuestions } from "./questions";

/** How the inputs that a probe was fitted to were made. No file of weights says so. */
export type Origin = Pick<ProbeContent, "model" | "hook" | "input" | "sae" | "encoding" | "pooling" | "tokens">;

export function resolveInputKind(questions: ImportQuestions): Origin["input"] | undefined {
  return questions.choose("input", "What does the probe read?", {
    residual: "the activations at a hook",
    features: "the features of an SAE",
  });
}

/** @returns Undefined while a question is open. */
export function resolveOrigin(input: Origin["input"] | undefined, questions: ImportQuestions): Origin | undefined {
  const askName = (topic: "model" | "hook", title: string) =>
    questions.ask({ topic, title, choices: [], other: ["text"] });
  const model = askName("model", "Which model was read? Give its Hugging Face id, or a folder.");
  const hook = askName(
    "hook",
    "Where was it read? The output of model.layers[15], which is hidden_states[16], is blocks.15.hook_resid_post.",
  );
  const features = input === "features" ? resolveSae(questions) : {};
  const pooling = questions.choose("pooling", "How did a trace's tokens become one input?", {
    mean: "their mean",
    max: "the largest value of each activation or feature",
    last: "the last token alone",
    peak: "each token was scored, and the highest score counted",
    window: "each token was scored, and the highest mean of 16 in a row counted",
    turn: "each turn's mean was scored, and the highest score counted",
  });
  const tokens = questions.choose("tokens", "Did special tokens count?", {
    all: "yes: every token, with the first, the prompt and the chat template",
    scored: "no: only the text of the scored turns, without the first token",
  });
  if (!input || !model || !hook || !features || !pooling || !tokens) return undefined;
  return { model, hook, input, ...features, pooling, tokens: tokens === "all" ? tokens : undefined };
}

function resolveSae(questions: ImportQuestions): Pick<Origin, "sae" | "encoding"> | undefined {
  const sae = questions.ask({
    topic: "sae",
    title: "Which SAE gave the features? Give owner/repo/path, a folder or a file.",
    choices: [{ value: BUNDLED, description: "the SAE of the bundled lens" }],
    other: ["text"],
  });
  const encoding = questions.choose("encoding", "How were the features computed?", {
    standard: "as the SAE's own library does",
    shifted: "as relu(pre − threshold), from a JumpReLU SAE",
  });
  return sae && encoding ? { sae, encoding: encoding === "shifted" ? encoding : undefined } : undefined;
}
