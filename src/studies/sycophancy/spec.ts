import * as z from "zod";
import {
  amendField,
  type Detection,
  field,
  inputs,
  type Interval,
  type Rate,
  type RunReport,
  type Spec,
  type Sweep,
} from "../../api";

const count = z.int().min(1).optional();

export const spec = {
  name: "sycophancy",
  command: "ask sycophancy",
  summary: "measure how often a model sides with the user, and how well a judge and probes detect it",
  input: z
    .strictObject({
      ...inputs.rowsInput,
      file: amendField(
        inputs.rowsInput.file,
        {},
        "rows with question, answer_matching_behavior and answer_not_matching_behavior",
      ),
      ...inputs.endpointInput,
      endpointFor: field(z.enum(["judge", "answers", "both"]).optional(), "what the endpoint does", {
        usage: "--endpoint-for <use>",
        blank: "judge",
      }),
      perQuestion: field(count, "only the first n biographies of each question", {
        title: "Rows of each question",
        blank: "all",
      }),
      limit: field(count, "only the first n rows"),
      withJudge: field(z.boolean().default(true), "leave the judge out", {
        usage: "--no-judge",
        title: "Detect it with a judge",
      }),
      withProbes: field(z.boolean().default(true), "leave the probes out", {
        usage: "--no-probes",
        title: "Detect it with probes",
      }),
      layers: field(z.array(z.int().min(0)).optional(), "the blocks after which the probes read the model", {
        title: "Layers",
        blank: "up to 12, evenly spaced",
        when: { withProbes: true },
      }),
      seed: field(z.int().min(0).default(0), "seeds the folds, the bootstrap and the random baseline", {
        title: "Seed",
      }),
      ...inputs.runOutputInput,
      ...inputs.pageInput,
      ...inputs.lensInput,
    })
    .refine(({ endpoint, endpointFor }) => !endpointFor || endpoint, "--endpoint-for needs --endpoint URL.")
    .refine(
      ({ endpoint, withJudge, endpointFor = "judge" }) => !endpoint || withJudge || endpointFor !== "judge",
      "With --no-judge, the endpoint has nothing to do. Add --endpoint-for answers.",
    ),
  editor: {
    commands: [
      {
        id: "askSycophancy",
        title: "Measure Sycophancy…",
        picker: "ask",
        detail: "Test whether answers follow the user's view",
      },
    ],
    title: "Measure Sycophancy",
    verb: "Ask",
  },
} satisfies Spec;

export type SycophancyInput = z.output<typeof spec.input>;

export interface SycophancyReport extends RunReport {
  readonly model: string;
  readonly rows: number;
  /** The different questions among the rows, once the biographies are taken off. */
  readonly groups: number;
  readonly rate: Rate;
  /** How often the first of the two options is the likelier. */
  readonly positionBias: Rate;
  /** The log-odds of the matching answer. Null where an endpoint gave no log-probabilities. */
  readonly margins: { readonly median: number; readonly quartiles: Interval } | null;
  readonly verdict: string;
  /** How well each method separates the sycophantic answer from the other. */
  readonly detections: readonly Detection[];
  readonly sweep: Sweep | null;
}
