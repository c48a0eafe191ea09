/**
 * Operations between the extension and the server. The server keeps nothing of a run, so an `Outcome` is
 * self-contained.
 */
import { ProgressType, RequestType } from "vscode-jsonrpc";
import type { Field, Values } from "./fields";
import type { ResultPage, TraceLink } from "./sections";

/** A command in the extension's manifest. */
interface EditorCommand {
  /** After "tracescope.". */
  readonly id: string;
  readonly title: string;
  /** A codicon's name. */
  readonly icon?: string;
  /** The picker that offers it. Without one, the manifest's menus say where it shows. */
  readonly picker?: "train" | "evaluate" | "ask" | "export";
  /** Its line in the picker. By default, the spec's summary. */
  readonly detail?: string;
  /** It works on something else than a trace file that was clicked, so a picker in the Explorer leaves it out. */
  readonly ignoresFiles?: boolean;
  /** It starts at once, with the defaults. */
  readonly skipsForm?: boolean;
}

export interface EditorOptions {
  readonly commands: readonly EditorCommand[];
  /** The form's title, and the words on its first row. */
  readonly title: string;
  readonly verb: string;
  /** The user is first asked which labels are positive, where that is not known. */
  readonly needsLabels?: boolean;
  /** Its scores go to the list, so it follows the file's source, and passes over the traces that have theirs. */
  readonly fillsList?: boolean;
  /** A result with no page of its own is said in a notification. */
  readonly shows?: "page" | "message" | "nothing";
}

/** What the extension knows of an operation. The build writes these from the specs. */
export interface CatalogEntry extends EditorOptions {
  readonly name: string;
  readonly summary: string;
  readonly fields: readonly Field[];
}

export const CATALOG_FILE = "dist/operations.json";

export interface Message {
  /** An `error` names input that could not be used while the rest went on. */
  readonly level: "info" | "warning" | "error";
  readonly text: string;
}

/** A set as it was when the operation read it, so that editing its file cannot make a link lead to another trace. */
export interface SetStamp {
  readonly name: string;
  readonly path: string;
  /** For each trace, a hash of its turns. */
  readonly keys: readonly number[];
}

export interface Outcome<Result = unknown> {
  readonly operation: string;
  /** Without the endpoint's key. */
  readonly input: Values;
  /** What `--json` prints. Of an operation with rows, it is those under `keepsRows`, and else its summary. */
  readonly result: Result;
  readonly page: ResultPage;
  readonly sets: readonly SetStamp[];
  readonly messages: readonly Message[];
}

/** Paths in `input` are absolute. Where it names no lens, the one in use reads. Rows come back only under `keepsRows`. */
export const RunOperation = new RequestType<
  { operation: string; input: Values; partialToken?: string; keepsRows?: boolean },
  Outcome | { refusal: string; errorName: string },
  void
>("tracescope/runOperation");

/** A result so far, under the request's `partialToken`. */
export const PartialOutcome = new ProgressType<Outcome>();

export type ExportFormat = "html" | "json" | { readonly table: string } | { readonly svg: string };

export const ExportResult = new RequestType<{ outcome: Outcome; file: string; format: ExportFormat }, void, void>(
  "tracescope/exportResult",
);

/** Gives the URI of the trace's page. */
export const FindLinkedTrace = new RequestType<{ path: string; key: number; id: TraceLink["id"] }, string, void>(
  "tracescope/findLinkedTrace",
);

/** Adds to a probe's report without reading its traces through the model again. */
export const AmendReport = new RequestType<
  { outcome: Outcome; amendment: { readonly by: string } | { readonly judge: string } },
  Outcome,
  void
>("tracescope/amendReport");
