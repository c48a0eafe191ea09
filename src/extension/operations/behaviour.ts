import type { Values } from "../../protocol/fields";
import type { LensSummary } from "../../protocol/lsp";
import type { Outcome } from "../../protocol/operations";
import type { FormField } from "../dialogs/form";
import type { Services } from "../services";
import type { SavedResult } from "./saved-results";

/** A result that is on screen. */
export interface ShownResult {
  readonly outcome: Outcome;
  /** @param reveal The title of a folded group to open. */
  update(outcome: Outcome, options?: { readonly reveal?: string }): void;
}

/** What the editor does for one operation beyond what its spec gives. Most need none of it. */
export interface Behaviour<Input = Values, Result = unknown> {
  /**
   * The form's first values, from those that the command has found. Undefined where the user gives up, or where an
   * earlier result is shown instead.
   */
  start?(
    services: Services,
    found: Partial<Input>,
    show: (saved: SavedResult) => void,
  ): Promise<Partial<Input> | undefined>;
  /** Rows that take the place of the spec's own, by key. Those under other keys come first. */
  fields?(services: Services): Readonly<Record<string, FormField<Partial<Input>>>>;
  /** The values that "Options…" does not offer again once there is a result. */
  readonly usedOnce?: readonly string[];
  /** From the form's values to the request's input. Undefined where the user gives up. */
  prepare?(services: Services, values: Partial<Input>): Promise<Partial<Input> | undefined>;
  /** A button, beside "Change the Options…", for an error of this name, with what it changes. */
  readonly remedies?: Readonly<Record<string, { readonly text: string; readonly changes: Partial<Input> }>>;
  /** Whether the result takes the place of the last such one, for an operation that is run on one trace after another. */
  reusesTab?(values: Partial<Input>): boolean;
  finish?(services: Services, outcome: Outcome<Result>): Promise<void> | void;
  /** What the view's `step` actions do, by name. */
  readonly steps?: Readonly<
    Record<string, (services: Services, shown: ShownResult, argument: never) => Promise<unknown>>
  >;
  /** The file of the probe to highlight with, in a trace that is opened from the result. */
  locateProbe?(outcome: Outcome<Result>, lensInUse: LensSummary | undefined): string | undefined;
  /** The result is that probe's own report, and is kept for "Show a Probe's Report". */
  readonly makesProbe?: true;
}
