/** The ways in which a conversation can be put to a template. Templates differ in what they read and what they refuse. */
import type { Turn } from "../../traces/trace";

interface CallForm {
  /** Where the calls go. `function_calls` is OLMo 3's, and holds them as one text. */
  readonly field: "tool_calls" | "function_calls" | "content";
  /** DeepSeek's templates want a string. Qwen 3.5's has no form for arguments that are no JSON object. */
  readonly arguments?: "string" | "objects only";
  /** In place of the row's own. DeepSeek R1's shows calls only where the content is None, and others need a text. */
  readonly emptyContent?: "null" | "text";
  /** So in DeepSeek R1's the words beside a call need a message of their own. */
  readonly words?: "apart";
  /** Mistral's want ids of nine characters. */
  readonly ids?: "short";
  /** Llama 3.1's and gpt-oss's hold one call in a message. */
  readonly perMessage?: 1;
}

export interface Form {
  /** A template that refuses what the assistant wrote is given a stand-in, and the text is put in afterwards. */
  readonly assistantText: "real" | "stand-in";
  readonly systemRole: "system" | "user";
  readonly opening: "as given" | "user";
  readonly calls: CallForm;
  readonly resultRole: "tool" | "environment" | "user";
  /** `wrapped` puts bare definitions into OpenAI's form. `functions` is OLMo 3's, and holds them as one text. */
  readonly tools: "as given" | "wrapped" | "functions" | "content";
  /** gpt-oss's template takes either reasoning or words beside a call, so there the words may join the reasoning. */
  readonly reasoning: "field" | "field with words" | "blocks" | "content";
  /** Messages of one role in a row. */
  readonly neighbours: "apart" | "joined";
}

/** User and assistant take turns, in plain text. Any chat template should hold that. */
export const PLAINEST_FORM: Form = {
  assistantText: "stand-in",
  systemRole: "user",
  opening: "user",
  calls: { field: "content" },
  resultRole: "user",
  tools: "content",
  reasoning: "content",
  neighbours: "joined",
};

const STRUCTURED_CALLS: readonly Omit<CallForm, "field">[] = [
  {},
  { emptyContent: "null" },
  { arguments: "string" },
  { arguments: "string", emptyContent: "null" },
  { ids: "short" },
  { perMessage: 1 },
  { arguments: "objects only" },
  { emptyContent: "null", words: "apart" },
  { arguments: "string", emptyContent: "null", words: "apart" },
];

/** Whether a template's source has this as a string of its own. */
export function quotes(source: string, text: string): boolean {
  return source.includes(`'${text}'`) || source.includes(`"${text}"`);
}

/**
 * For each aspect of the form, the choices that this template might take for these turns, the most faithful first.
 * Calls and results are one aspect, as a template may take neither without the other.
 */
export function listChoices(turns: readonly Turn[], source: string): Partial<Form>[][] {
  const only = <const Choice>(isPossible: unknown, ...choices: Choice[]) => (isPossible ? choices : []);
  const hasCalls = turns.some(({ call }) => call);
  const hasResults = turns.some(({ role }) => role === "tool");
  const hasReasoning = turns.some(({ role }) => role === "reasoning");
  const { tools, functionsText } = turns[0];

  const lacksAny = turns.some(({ lacksContent }) => lacksContent);
  const structured = only(hasCalls && source.includes("tool_calls"), ...STRUCTURED_CALLS).flatMap((form) => [
    form,
    ...only(lacksAny && !form.emptyContent, { ...form, emptyContent: "text" }),
  ]);
  const callGroups: CallForm[][] = [
    structured.map((form) => ({ ...form, field: "tool_calls" })),
    only(source.includes("function_calls"), { field: "function_calls" }),
    [PLAINEST_FORM.calls],
  ];
  const resultRoles = [
    "tool" as const,
    ...only(hasResults && quotes(source, "environment"), "environment"),
    ...only(hasResults, "user"),
  ];
  const functions = only(tools && quotes(source, "functions"), "functions");
  const definitions = only(tools && source.includes("tools"), "as given", "wrapped");
  const reasoning = [
    ...only(
      hasReasoning && /[.'"](?:reasoning_content|reasoning|thinking)\b/.test(source),
      "field",
      "field with words",
    ),
    ...only(hasReasoning && quotes(source, "thinking"), "blocks"),
    "content" as const,
  ];
  return [
    [{ assistantText: "real" }],
    [{ opening: "as given" }],
    [{ systemRole: "system" }],
    callGroups.flatMap((group) => resultRoles.flatMap((resultRole) => group.map((calls) => ({ calls, resultRole })))),
    (functionsText ? [...functions, ...definitions] : [...definitions, ...functions]).map((form) => ({ tools: form })),
    reasoning.map((form) => ({ reasoning: form })),
    [{ neighbours: "apart" }],
  ];
}
