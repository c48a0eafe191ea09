import * as z from "zod";
import { field } from "../../session/field";
import { forceInput } from "../../session/inputs";
import type { PublicDataset } from "../../traces/public-datasets";
import type { Spec } from "../operation";

export const spec = {
  name: "datasets",
  command: "datasets",
  summary: "list the studies' public datasets, or download one",
  input: z.strictObject({
    name: field(z.string().optional(), "the dataset to download", { usage: "[name]" }),
    out: field(z.string().default("."), "where its files go", { usage: "--out <folder>" }),
    ...forceInput,
  }),
  hasRows: true,
} satisfies Spec;

/** A dataset that can be had, or a file that was downloaded. */
export type DatasetRow = PublicDataset | { readonly file: string };
