import * as z from "zod";
import type { Spec } from "../operation";
import { hitsInput } from "../shared/triage";

export const spec = {
  name: "listHits",
  command: "triage list",
  summary: "list a scan's hits with what is decided of each, and the precision so far",
  input: z.strictObject(hitsInput),
  csvTable: "hits",
} satisfies Spec;
