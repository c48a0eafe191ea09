/** Whatever was read at `fast` says so, in its JSON and on its page, without each operation seeing to it. */
import { listSections, type ResultPage } from "../protocol/sections";
import { FAST_NOTE } from "../sources/source";
import { isFields } from "../traces/fields";

/** A report's `precision` is its probe's, so it names that of its readings in its `notes`. */
export type WithPrecision<Value> = "precision" extends keyof Value ? Value : Value & { readonly precision?: "fast" };

/** An operation whose rows say all has no result, and gets one for its view. */
export function stampFast<Value>(value: Value): Value {
  const fields = value ?? {};
  return isFields(fields) && !("precision" in fields) ? ({ ...fields, precision: "fast" } as Value) : value;
}

export function notePrecision(page: ResultPage, result: unknown): ResultPage {
  if (!isFields(result) || result.precision !== "fast") return page;
  const isSaid = listSections(page.sections).some((one) => one.kind === "caveats" && one.notes.includes(FAST_NOTE));
  return isSaid
    ? page
    : { ...page, sections: [...page.sections, { kind: "paragraph", text: FAST_NOTE, style: "aside" }] };
}
