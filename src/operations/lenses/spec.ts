import * as z from "zod";
import type { Spec } from "../operation";

export const spec = {
  name: "listLenses",
  command: "lenses",
  summary: "list the names that --lens takes",
  input: z.strictObject({}),
  hasRows: true,
} satisfies Spec;
