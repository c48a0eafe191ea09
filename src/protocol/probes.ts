/** What the editor asks about probes and their data, beside the operations: from the extension to the server. Trace files are named by URI. */
import { RequestType } from "vscode-jsonrpc";
import type { ImportAnswers, ImportQuestion } from "./import";
import type { Range } from "./reading";
import type { Role } from "./roles";

export interface LensParts {
  readonly model: string;
  readonly adapters?: string[];
  readonly hook: string;
  readonly sae?: string;
}

export const DescribeData = new RequestType<
  { files: readonly string[] },
  { withUnknownLabels: string[]; fields: string[] },
  void
>("tracescope/describeData");

/** What was looked at to choose a list of features: files whose labels ranked them, and single traces. */
export interface ChosenOn {
  readonly files: readonly string[];
  readonly traces: readonly Example["turns"][];
}

/** A copy of a trace, which outlasts its document. With `spans`, only those parts of it count. */
export interface Example {
  readonly turns: readonly { readonly role: Role; readonly text: string }[];
  readonly spans?: { turn: number; start: number; end: number }[];
  readonly firstWords: string;
}

/** A trace's page or a document that is being read, whole or in part; or else a text that stands alone. */
export type ExampleSource = { readonly uri: string; readonly range?: Range } | { readonly text: string };

export const TakeExample = new RequestType<ExampleSource, Example, void>("tracescope/takeExample");

export const MakeQuickProbe = new RequestType<
  { examples: readonly (Example & { positive: boolean })[]; file: string },
  void,
  void
>("tracescope/makeQuickProbe");

/** Copies a quick probe, under the name of its new file. */
export const SaveQuickProbe = new RequestType<{ file: string; target: string }, void, void>(
  "tracescope/saveQuickProbe",
);

/** Gives the next open question. When none is left, it writes the probe to `out` if there is one. */
export const ImportProbe = new RequestType<
  { file: string; answers: ImportAnswers; out?: string },
  { question: ImportQuestion } | { notes: readonly string[]; lens: LensParts },
  void
>("tracescope/importProbe");

/** Those of the workspace, or else the default ones. */
export const ListAuditTerms = new RequestType<object, readonly string[], void>("tracescope/listAuditTerms");
