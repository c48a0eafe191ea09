import * as z from "zod";
import { field } from "../../session/field";
import { fileInput, traceInput } from "../../session/inputs";
import type { Label, Turn } from "../../traces/trace";
import type { Spec } from "../operation";

export const spec = {
  name: "listTraces",
  command: "traces",
  summary: "list a file's traces; loads no model",
  input: z.strictObject({
    ...fileInput,
    ...traceInput,
    model: field(z.string().min(1).optional(), "the model of a dump that does not name it", {
      usage: "--model <id|folder>",
    }),
  }),
  hasRows: true,
} satisfies Spec;

export interface TraceRow {
  readonly id: string;
  readonly label: Label | null;
  readonly positive: boolean | null;
  readonly group: string | null;
  readonly fields: Readonly<Record<string, Label>>;
  readonly turns: readonly Pick<Turn, "role" | "text">[];
}
