/** The fields that the operations of a review share. */
import * as z from "zod";
import { field } from "../../session/field";
import { fileInput, forceInput, lensInput, mappingInput } from "../../session/inputs";

export const datasetInput = { ...fileInput, ...mappingInput };

const group = "Sources (a model is loaded only for --probe and --out-of-fold):";
const names = z.array(z.string().min(1)).optional();

export const sourcesInput = {
  predictions: field(names, "another detector's predictions", {
    usage: "--predictions <file>",
    isRepeated: true,
    group,
  }),
  raters: field(names, "the fields in which raters gave labels", {
    usage: "--raters <columns>",
    accumulates: true,
    group,
  }),
  outOfFold: field(z.boolean().optional(), "fit a probe to the file, and score each trace by a fit that never saw it", {
    group,
  }),
  ...lensInput,
};

export const raterInput = { rater: field(z.string(), "whose votes", { usage: "--rater <name>" }) };

export const bundleInput = {
  ...fileInput,
  out: field(z.string().min(1), "NAME.votes.json", { usage: "--out <file>" }),
  ...forceInput,
};
