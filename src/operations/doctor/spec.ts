import * as z from "zod";
import { field } from "../../session/field";
import { lensInput } from "../../session/inputs";
import type { Spec } from "../operation";

export const spec = {
  name: "doctor",
  command: "doctor",
  summary: "show versions and caches, and check every device again",
  input: z.strictObject({
    cuda: field(z.boolean().optional(), "first download all that CUDA needs but the driver, once"),
    ...lensInput,
  }),
} satisfies Spec;
