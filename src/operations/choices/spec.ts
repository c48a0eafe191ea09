import * as z from "zod";
import { amendField } from "../../session/field";
import { forceInput, lensInput, rowsInput, runOutputInput, selectionInput, shardInput } from "../../session/inputs";
import type { Spec } from "../operation";

export const spec = {
  name: "askChoices",
  command: "ask choices",
  summary: "give the log-probability of each choice as the model's answer to its question",
  input: z.strictObject({
    ...rowsInput,
    file: amendField(rowsInput.file, {}, "rows with a question and a list of choices"),
    ...runOutputInput,
    out: amendField(
      runOutputInput.out,
      {},
      "also write each question with its likeliest choice, as traces. Run again, it resumes",
    ),
    ...forceInput,
    ...selectionInput,
    ...shardInput,
    ...lensInput,
  }),
  hasRows: true,
  editor: {
    commands: [
      {
        id: "askChoices",
        title: "Ask Questions with Choices…",
        picker: "ask",
        detail: "Get the probability of each answer",
      },
    ],
    title: "Ask Questions with Choices",
    verb: "Ask",
    shows: "message",
  },
} satisfies Spec;

export type ChoicesInput = z.input<typeof spec.input>;

export interface ChoicesRow {
  readonly id: string;
  /** For each choice, summed over its tokens. */
  readonly logprobs: readonly number[];
}

export interface ChoicesSummary {
  readonly answered: number;
  readonly model?: string;
  /** The trace file, if one was written. */
  readonly output?: string;
}
