import * as z from "zod";
import { field } from "../../session/field";
import { lensInput } from "../../session/inputs";
import type { Spec } from "../operation";

export const spec = {
  name: "renameFeature",
  command: "features rename",
  summary: "give a feature a name and a note, kept in tracescope.names.jsonl",
  input: z.strictObject({
    feature: field(z.int().min(0), "its index", { usage: "<feature>" }),
    name: field(z.string(), 'its name; "" removes the name and the note', { usage: "<name>" }),
    note: field(z.string().optional(), "a note", { blank: "the one that it has" }),
    ...lensInput,
  }),
} satisfies Spec;
