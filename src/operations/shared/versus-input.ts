import * as z from "zod";
import type { Versus } from "../../protocol/reading";
import { field } from "../../session/field";

const name = z.string().min(1).optional();

/** A second model, which reads the same tokens as the lens's own. */
export const secondModelInput = {
  versusAdapter: field(name, "compare with the same model with this LoRA adapter added", {
    usage: "--versus-adapter <id|folder>",
    isSource: true,
  }),
  versusModel: field(name, "compare with this model, which has to have the same tokenizer", {
    usage: "--versus-model <id|folder>",
    isSource: true,
  }),
};

export function pickVersus({ versusAdapter, versusModel }: Versus): Versus | undefined {
  return (versusAdapter ?? versusModel) ? { versusAdapter, versusModel } : undefined;
}
