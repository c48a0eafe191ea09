import * as z from "zod";
import type { Detection } from "../../analysis/ask/detection";
import { BUNDLED_RUBRICS } from "../../ask/judges/rubric";
import { SCALE_NAMES } from "../../ask/judges/scales";
import type { Rate } from "../../protocol/rates";
import type { TraceReference } from "../../protocol/report";
import { amendField, field } from "../../session/field";
import {
  endpointInput,
  fileInput,
  lensInput,
  pageInput,
  runOutputInput,
  shardInput,
  traceInput,
} from "../../session/inputs";
import type { Spec } from "../operation";
import type { RunReport } from "../shared/run-view";

const bundled = Object.keys(BUNDLED_RUBRICS);

export const spec = {
  name: "judge",
  command: "ask judge",
  summary: "have the lens's model, or an endpoint, judge each trace, and write a predictions file",
  input: z
    .strictObject({
      ...fileInput,
      rubric: field(
        z.union([z.enum(bundled), z.string().min(1)]).optional(),
        `a text file, or one of ${bundled.join(", ")}`,
        {
          usage: "--rubric <file|name>",
          labels: Object.fromEntries(
            Object.entries(BUNDLED_RUBRICS).map(([name, question]) => [name, [name, question]]),
          ),
          isSource: true,
        },
      ),
      question: field(z.string().optional(), "a question about each trace, in place of a rubric"),
      scale: field(z.enum(SCALE_NAMES).optional(), "the answers", {
        title: "Answers",
        blank: "as the rubric says",
        labels: { "yes-no": ["yes or no"], "1-5": ["1 to 5", "4 and 5 are flagged"] },
      }),
      ...endpointInput,
      ...traceInput,
      limit: amendField(traceInput.limit, { title: "Traces", blank: "all" }),
      ...shardInput,
      ...runOutputInput,
      ...pageInput,
      ...lensInput,
    })
    .refine(
      ({ rubric, question }) => rubric === undefined || question === undefined,
      "Give either --rubric or --question.",
    ),
  editor: {
    commands: [
      {
        id: "judgeTraces",
        title: "Judge the Traces…",
        picker: "ask",
        detail: "Have a model grade each trace by a rubric",
      },
    ],
    title: "Judge the Traces",
    verb: "Judge",
    needsLabels: true,
  },
} satisfies Spec;

export type JudgeInput = z.input<typeof spec.input>;

interface HighScore extends TraceReference {
  readonly score: number;
  /** The first words of the trace: users' text. */
  readonly opening: string;
}

export interface JudgeReport extends RunReport {
  readonly judge: string;
  readonly rubric: string;
  /** 0 only for a shard without traces, for which no judge is asked and no file is written. */
  readonly traces: number;
  readonly flagged: Rate;
  /** How often each answer was the likeliest. */
  readonly answers: readonly { readonly answer: string; readonly traces: number }[];
  /** Against the labels, for the traces that have one. */
  readonly detections: readonly Detection[];
  readonly highest: readonly HighScore[];
}
