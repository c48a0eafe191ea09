import * as z from "zod";
import { amendField, field, inputs, type Spec } from "../../api";

/** In a fine-tuning's folder. */
export const CONFIGURATION_FILE = "trl.yaml";

/** Those of the persona study, by Weckauff, Zhang and Andriushchenko. */
export const STUDY_SETTINGS = { rank: 32, alpha: 64, epochs: 1, learningRate: 3e-5, batchSize: 16 };
export type TrainingSettings = typeof STUDY_SETTINGS;

/** On Windows, `python3` is a stub that opens the Store. */
export const DEFAULT_PYTHON = process.platform === "win32" ? "python" : "python3";

const count = z.int().min(1).optional();
const size = z.number().positive("It must be above 0.").optional();
const offer = (title: string, key: keyof TrainingSettings) => ({ title, blank: String(STUDY_SETTINGS[key]) });

export const spec = {
  name: "fineTune",
  command: "ask fine-tune",
  summary: `train a LoRA adapter on top of a lens with TRL, and save it as a lens; or run a ${CONFIGURATION_FILE}`,
  input: z.strictObject({
    files: amendField(inputs.filesInput.files, { title: "Conversations" }),
    ...inputs.lensInput,
    lens: amendField(inputs.lensInput.lens, { title: "On top of the lens", control: "lens", blank: "the lens in use" }),
    out: field(
      z.string().min(1).optional(),
      "a new folder for the configuration and the adapter; the lens is named after it",
      {
        usage: "--out <folder>",
        title: "Folder",
        control: "new folder",
      },
    ),
    rank: field(count, "LoRA's rank", offer("Rank", "rank")),
    alpha: field(count, "LoRA's alpha", offer("Alpha", "alpha")),
    epochs: field(size, "passes over the traces", offer("Epochs", "epochs")),
    learningRate: field(
      size,
      "the initial learning rate, which decays linearly",
      offer("Learning rate", "learningRate"),
    ),
    batchSize: field(count, "the batch size, in traces", offer("Batch size", "batchSize")),
    run: field(z.boolean().default(true), "only write the folder, to edit it or to train elsewhere", {
      usage: "--no-run",
      title: "Train it now",
    }),
    python: field(z.string().min(1).optional(), "a Python that has trl and peft", {
      usage: "--python <program>",
      blank: "python3, or python on Windows",
    }),
    stage: field(
      z.enum(["plan", "adopt"]).optional(),
      "for a caller that runs the training itself: plan gives its command line, and adopt then saves the lens",
      { usage: false },
    ),
    ...inputs.traceInput,
  }),
  editor: {
    commands: [
      {
        id: "fineTune",
        title: "Fine-Tune a Model…",
        picker: "ask",
        detail: "Write a configuration for TRL, and run it",
      },
    ],
    title: "Fine-Tune a Model",
    verb: "Fine-Tune",
    shows: "message",
  },
} satisfies Spec;

export type FineTuneInput = z.output<typeof spec.input>;

/** A program with its arguments, for no shell. */
export interface Invocation {
  readonly program: string;
  readonly args: string[];
  readonly cwd: string;
}

/** What a fine-tuning's folder needs next. One that has its adapter is never trained again. */
export type TrainingPlan =
  | ({ readonly kind: "train" } & Invocation)
  | { readonly kind: "trained" }
  | { readonly kind: "no libraries"; readonly message: string };

export interface TrainingSize {
  readonly examples: number;
  readonly steps: number;
}

export interface FineTuning {
  readonly folder: string;
  /** The new lens's name. Null until it is trained and saved. */
  readonly lens: string | null;
  /** Absent where the folder was written before. */
  readonly size?: TrainingSize;
  /** Only at the stage `plan`. */
  readonly plan?: TrainingPlan;
}
