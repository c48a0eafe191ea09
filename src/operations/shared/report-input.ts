/** The fields of the operations that give a report on a probe. */
import * as z from "zod";
import { recipeSchema } from "../../probes/recipe";
import { field } from "../../session/field";

export const seedInput = {
  seed: field(recipeSchema.shape.seed, "seeds the folds, the bootstrap and the random controls", {
    title: "Seed",
    blank: "0",
  }),
};

export const reportInput = {
  by: field(z.array(z.string()).optional(), "break the report down by this field", {
    usage: "--by <field>",
    isRepeated: true,
  }),
  judge: field(
    z.string().optional(),
    'compare the probe with the predictions that "ask judge" wrote for these traces',
    {
      usage: "--judge <file>",
      isSource: true,
    },
  ),
  ...seedInput,
};
