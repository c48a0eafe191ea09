/** The fields of the operations that run one probe. */
import * as z from "zod";
import { field } from "../../session/field";
import { lensInput } from "../../session/inputs";

export const probeField = field(z.string().min(1), "a probe's file, or a bundled probe's name", {
  usage: "<probe>",
  title: "Probe",
  control: "probe",
  isSource: true,
});

const { probes: _, ...lensParts } = lensInput;

/** A lens without its probes. */
export const lensPartsInput = lensParts;
