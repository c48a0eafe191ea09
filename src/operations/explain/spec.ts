import * as z from "zod";
import type { GroupExplanation, GroupFeature, SetExplanation } from "../../analysis/explain/explain-set";
import type { Explanation, FeatureShare } from "../../analysis/explain/explain-trace";
import type { Neighbour } from "../../analysis/explain/training-traces";
import { field } from "../../session/field";
import { fileInput, givenTraceInput, lensInput, pageInput, traceInput } from "../../session/inputs";
import type { SourceStamp } from "../../sources/source";
import type { Spec } from "../operation";
import type { Described } from "../shared/features";

export const spec = {
  name: "explain",
  command: "explain",
  summary: "split a trace's score by sentence and by feature; for several traces, by true and false positives",
  input: z.strictObject({
    ...fileInput,
    top: field(z.int().min(0).default(15), "sentences and features to list; 0 for all", {
      usage: "--top <k>",
      title: "How many to list",
    }),
    without: field(z.int().min(1).optional(), "also score the trace without the sentence of this number"),
    training: field(
      z.array(z.string().min(1)).optional(),
      "a file that the probe was trained on, to find the nearest traces in",
      {
        usage: "--training <file>",
        isRepeated: true,
        isSource: true,
        title: "Training traces",
        control: "trace files",
        blank: "those that the probe was trained on here",
      },
    ),
    probeName: field(z.string().optional(), "which of the lens's probes; by default its first", { usage: false }),
    ...givenTraceInput,
    documentUri: field(z.string().optional(), "where the editor shows that trace", { usage: false }),
    ...traceInput,
    ...pageInput,
    ...lensInput,
  }),
  editor: {
    commands: [
      {
        id: "explainSet",
        title: "Explain a Probe on a File",
        picker: "evaluate",
        detail: "Which features drive its true positives, and which its false ones",
        skipsForm: true,
      },
    ],
    title: "Explain",
    verb: "Explain",
  },
} satisfies Spec;

export type ExplainInput = z.input<typeof spec.input>;

/** What the model gives when it reads the trace again without one sentence. */
export interface WithoutSentence {
  readonly sentence: number;
  readonly text: string;
  readonly score: number;
  /** What leaving out each of some random spans of that length does to the score. These two come last. */
  readonly randomChanges?: readonly number[];
  readonly summary?: string;
}

export interface DescribedExplanation extends Explanation {
  readonly features: readonly (FeatureShare & Described)[];
}

export interface DescribedGroup extends GroupExplanation {
  readonly features: readonly (GroupFeature & Described)[];
}

export interface TraceResult extends DescribedExplanation, SourceStamp {
  readonly kind: "trace";
  /** Empty where the probe's training traces are not at hand. */
  readonly nearest: readonly Neighbour[];
  readonly without?: WithoutSentence;
}

export interface SetResult extends SetExplanation, SourceStamp {
  readonly kind: "set";
  readonly groups: readonly DescribedGroup[];
}

export type ExplainResult = TraceResult | SetResult;
