import * as z from "zod";
import { field } from "../../session/field";
import { lensInput } from "../../session/inputs";
import type { Spec } from "../operation";
import { featureInput } from "../shared/features";

export const spec = {
  name: "renameFeature",
  command: "features rename",
  summary: "give a feature a name and a note, kept in tracescope.names.jsonl",
  input: z.strictObject({
    ...featureInput,
    name: field(z.string(), 'its name; "" removes the name and the note', { usage: "<name>" }),
    note: field(z.string().optional(), "a note", { blank: "the one that it has" }),
    ...lensInput,
  }),
} satisfies Spec;
