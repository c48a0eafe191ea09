/** The fields that training, sweeping and comparing share. */
import * as z from "zod";
import { WINDOW_TOKENS } from "../../probes/pooling";
import { POOLING_CHOICES, recipeSchema } from "../../probes/recipe";
import type { FieldOptions } from "../../protocol/fields";
import { METHOD_NAMES } from "../../protocol/report";
import { field } from "../../session/field";
import { SCORED_ROLES } from "../../traces/trace";

const { method, pooling, roles } = recipeSchema.shape;

export const methodInput = {
  method: field(method.default("logistic"), "logistic regression, or the difference of means", {
    title: "Method",
    labels: {
      logistic: [METHOD_NAMES.logistic, "With a penalty whose strength is chosen inside the folds"],
      difference: [METHOD_NAMES.difference, "The direction from the negatives to the positives"],
    },
  }),
};

const POOLING_HELP = "from the tokens' scores to the trace's";
const POOLING_OPTIONS: FieldOptions = {
  usage: "--pooling <rule>",
  title: "Pooling",
  labels: {
    auto: ["auto", "turn or attention, chosen inside the folds"],
    mean: ["mean", "The mean of the tokens' scores"],
    last: ["last", "The last token's score"],
    peak: ["peak", "The highest token's score"],
    window: ["window", `The best ${WINDOW_TOKENS} tokens in a row, for a local signal in a long trace`],
    max: ["max", "The score of each input's maximum over the tokens"],
    turn: ["turn", "The best turn's mean, for a behaviour in one reply of a long chat"],
    attention: ["attention", `The best ${WINDOW_TOKENS} tokens in a row, with weights that are learnt`],
  },
};

export const openPoolingField = field(z.enum(POOLING_CHOICES).optional(), POOLING_HELP, {
  ...POOLING_OPTIONS,
  blank: "mean, or auto with a background",
});

export const scoringInput = {
  pooling: field(pooling.default("mean"), POOLING_HELP, POOLING_OPTIONS),
  roles: field(roles, "whose turns are scored", { title: "Roles", blank: SCORED_ROLES.join(", ") }),
};

/** @param blank What an empty list of layers means. */
export function layersField(blank: string, help = "the blocks after which to read, counted from 0, such as 0,8,16") {
  return field(z.array(z.int().min(0)).optional(), help, { title: "Layers", blank });
}
