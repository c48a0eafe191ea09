import * as z from "zod";
import { PROBE_SUFFIX } from "../../probes/probe-file";
import { recipeSchema } from "../../probes/recipe";
import type { LensParts } from "../../protocol/probes";
import type { Report } from "../../protocol/report";
import { field } from "../../session/field";
import { backgroundInput, filesInput, groupInput, lensInput, pageInput, traceInput } from "../../session/inputs";
import { ROLES } from "../../traces/trace";
import type { Spec } from "../operation";
import { layersField, methodInput, openPoolingField, scoringInput } from "../shared/recipe-input";
import { reportInput } from "../shared/report-input";

const recipe = recipeSchema.shape;
const turnsSchema = z.array(z.object({ role: z.enum(ROLES), text: z.string() })).readonly();

export const spec = {
  name: "train",
  command: "probe train",
  summary: "train a probe, and report on it out of fold, beside its controls",
  input: z
    .strictObject({
      ...filesInput,
      ...backgroundInput,
      out: field(z.string().min(1).optional(), `where to write the probe: NAME${PROBE_SUFFIX}`, {
        usage: "--out <file>",
      }),
      ...methodInput,
      input: field(recipe.input, "the activations, or the SAE's features", {
        usage: "--input <kind>",
        title: "Input",
        blank: "activations",
        labels: {
          residual: ["activations", "At the lens's hook"],
          features: ["SAE features", "Those of the lens's SAE"],
        },
      }),
      features: field(recipe.features, "selective, all, or a list such as 3,17,205", {
        usage: "--features <choice>",
        title: "Features",
        blank: "selective",
        labels: { selective: ["selective", "Those that fire more on positives, chosen inside the folds"] },
        when: { input: "features" },
      }),
      chosenOn: field(z.array(z.string()).optional(), "the traces on which a list of features was chosen", {
        usage: "--chosen-on <file>",
        isRepeated: true,
        isSource: true,
      }),
      chosenOnTraces: field(
        z.array(turnsSchema).optional(),
        "the turns of single traces that were looked at to choose them",
        {
          usage: false,
        },
      ),
      featureEncoding: field(recipe.encoding, "read a JumpReLU SAE as relu(pre − threshold)", {
        usage: "--encoding <name>",
        title: "Feature encoding",
        blank: "the SAE's own",
        labels: { shifted: ["shifted", "A JumpReLU SAE is read as relu(pre − threshold)"] },
        when: { input: "features" },
      }),
      ...scoringInput,
      pooling: openPoolingField,
      layers: layersField(
        "the lens's hook",
        "blocks to choose the best of, such as 0,8,16; the report chooses inside the folds",
      ),
      penalty: field(recipe.penalty, "l1 leaves most weights at 0", {
        title: "Penalty",
        blank: "L2",
        labels: { l2: ["L2", "Keeps every input, with small weights"], l1: ["L1", "Leaves most weights at 0"] },
        when: { method: "logistic" },
      }),
      c: field(recipe.c, "the inverse of the penalty", {
        title: "C",
        blank: "the one that the inner folds choose",
        when: { method: "logistic" },
      }),
      ...traceInput,
      ...groupInput,
      ...reportInput,
      folder: field(
        z.string().min(1).optional(),
        "the folder for a probe that is added to the lens under a free name, if out is not given",
        { usage: false },
      ),
      save: field(z.boolean().default(true), "only cross-validate, which is allowed inside a locked set", {
        usage: "--no-save",
      }),
      name: field(z.string().optional(), "what the probe is called", {
        usage: "--name <name>",
        blank: "the NAME of its file",
      }),
      description: field(z.string().optional(), "what a high score means"),
      ...pageInput,
      ...lensInput,
    })
    .refine(
      ({ save, out, folder }) => !save || (out ?? folder) !== undefined,
      `Say where to write the probe with --out NAME${PROBE_SUFFIX}, or give --no-save.`,
    )
    .refine(({ save, out }) => save || out === undefined, "Give either --out or --no-save.")
    // Several hooks only name those of a dump.
    .refine(
      ({ layers, hook }) => !layers || hook === undefined || hook.includes(","),
      "Give either --layers or --hook.",
    )
    .refine(
      ({ chosenOn, chosenOnTraces, features }) => !(chosenOn ?? chosenOnTraces) || Array.isArray(features),
      "--chosen-on says where a list of --features came from. Give that list, or leave it out.",
    ),
  editor: {
    commands: [
      {
        id: "trainProbe",
        title: "Train a Probe",
        icon: "beaker",
        picker: "train",
        detail: "On the listed traces, with the defaults",
        skipsForm: true,
      },
      {
        id: "trainProbeWithOptions",
        title: "Train a Probe with Options…",
        picker: "train",
        detail: "Choose the files, a background, the method, the input and the pooling",
      },
    ],
    title: "Train a Probe",
    verb: "Train",
    needsLabels: true,
  },
} satisfies Spec;

export type TrainInput = z.input<typeof spec.input>;

/** A probe whose features were chosen on all of its traces, so that none can test it. */
interface Untested {
  readonly kind: "untested";
  readonly probe: string;
  readonly notes: readonly string[];
}

export type TrainResult = (Report | Untested) & {
  /** Left out by a cross-validation. */
  readonly saved?: { readonly file: string; readonly lens: LensParts };
};
