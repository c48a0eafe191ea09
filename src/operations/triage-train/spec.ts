import * as z from "zod";
import type { Succession } from "../../probes/report/succession";
import type { Report } from "../../protocol/report";
import { amendField, field } from "../../session/field";
import { mappingInput, pageInput } from "../../session/inputs";
import type { Spec } from "../operation";
import { lensPartsInput } from "../shared/probe-input";
import { hitsInput } from "../shared/triage";
import { spec as training, type TrainResult } from "../train/spec";

const { out, folder, name, background, pooling, seed } = training.input.shape;

export const spec = {
  name: "trainOnHits",
  command: "triage train",
  summary: "train a probe on the confirmed and rejected hits, and set it beside the one that found them",
  input: z.strictObject({
    ...hitsInput,
    judge: amendField(
      hitsInput.judge,
      { title: "Label the open hits by", blank: "nobody", control: "file", extension: "jsonl" },
      "a judge's predictions, which then label the hits that nobody has decided",
    ),
    withFiles: field(
      z.array(z.string().min(1)).optional(),
      "labelled traces to train on too, such as the old probe's own",
      {
        usage: "--with <file>",
        isRepeated: true,
        title: "Also train on",
        control: "trace files",
      },
    ),
    ...{ background, out, folder, name },
    probe: field(z.string().min(1).optional(), "the old probe", {
      usage: "--probe <file|name>",
      blank: "the one that found the hits",
      isSource: true,
    }),
    pooling: amendField(pooling, { blank: "the old probe's, or auto with a background" }),
    seed,
    ...mappingInput,
    ...pageInput,
    ...lensPartsInput,
  }),
  editor: {
    commands: [{ id: "trainOnHits", title: "Train a Probe on the Hits…", icon: "beaker", picker: "train" }],
    title: "Train a Probe on the Hits",
    verb: "Train",
  },
} satisfies Spec;

export type TrainOnHitsInput = z.input<typeof spec.input>;

export type TrainOnHitsResult = Report & Pick<TrainResult, "saved"> & { readonly comparison: Succession };
