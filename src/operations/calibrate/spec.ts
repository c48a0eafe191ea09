import * as z from "zod";
import type { CalibrationReport } from "../../analysis/probes/calibrate";
import { PROBE_SUFFIX } from "../../probes/probe-file";
import type { LensParts } from "../../protocol/probes";
import { amendField, field } from "../../session/field";
import { filesInput, pageInput, traceInput } from "../../session/inputs";
import type { Spec } from "../operation";
import { lensPartsInput, probeField } from "../shared/probe-input";

const AS_SHARE = "Give the rate as a share between 0 and 0.5, such as 0.01 for 1 %.";

export const spec = {
  name: "calibrate",
  command: "probe calibrate",
  summary: "set a probe's threshold to a false-positive rate on ordinary traces",
  input: z
    .strictObject({
      probe: probeField,
      files: amendField(filesInput.files, { title: "Ordinary traces" }),
      fpr: field(z.number().gt(0, AS_SHARE).lte(0.5, AS_SHARE).default(0.01), "the share of ordinary traces to flag", {
        usage: "--fpr <rate>",
        title: "False-positive rate",
      }),
      out: field(z.string().min(1).optional(), `where to write the calibrated probe: NAME${PROBE_SUFFIX}`, {
        usage: "--out <file>",
      }),
      folder: field(
        z.string().min(1).optional(),
        "the folder for a probe that is added to the lens under a free name, if out is not given",
        { usage: false },
      ),
      name: field(z.string().min(1).optional(), "what the calibrated probe is called", {
        usage: "--name <name>",
        blank: "the NAME of its file",
      }),
      ...traceInput,
      ...pageInput,
      ...lensPartsInput,
    })
    .refine(
      ({ out, folder }) => (out ?? folder) !== undefined,
      `Say where to write the calibrated probe with --out NAME${PROBE_SUFFIX}.`,
    ),
  editor: {
    commands: [{ id: "calibrateProbe", title: "Calibrate a Probe…" }],
    title: "Calibrate a Probe",
    verb: "Calibrate",
  },
} satisfies Spec;

export type CalibrateInput = z.input<typeof spec.input>;

export interface CalibrateResult extends CalibrationReport {
  readonly probe: string;
  readonly saved: { readonly file: string; readonly lens: LensParts };
}
