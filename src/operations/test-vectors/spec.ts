import * as z from "zod";
import { field } from "../../session/field";
import { forceInput } from "../../session/inputs";
import type { Spec } from "../operation";
import { lensPartsInput, probeField } from "../shared/probe-input";

/** Others are checked against the vectors, so they are always exact. */
const { precision: _, ...lensParts } = lensPartsInput;

export const spec = {
  name: "writeTestVectors",
  command: "probe vectors",
  summary: "write activations and the scores that a probe gives them, to test your own code with",
  input: z.strictObject({
    probe: probeField,
    out: field(
      z.string().endsWith(".safetensors", "Its name has to end in .safetensors."),
      "the .safetensors file to write",
      {
        usage: "--out <file>",
      },
    ),
    ...forceInput,
    ...lensParts,
  }),
  editor: {
    commands: [
      {
        id: "writeTestVectors",
        title: "Write a Probe's Test Vectors…",
        picker: "export",
        detail: "To check that your own serving code gives the probe's scores",
        ignoresFiles: true,
        skipsForm: true,
      },
    ],
    title: "Write a Probe's Test Vectors",
    verb: "Write",
    shows: "message",
  },
} satisfies Spec;

export type TestVectorsInput = z.input<typeof spec.input>;

export interface TestVectorsResult {
  readonly file: string;
  readonly probe: string;
  readonly tokens: number;
  readonly score: number;
}
