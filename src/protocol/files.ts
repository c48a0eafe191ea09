/** The messages about trace files and their list. The server holds the list, and sends the part that is looked at. */
import { NotificationType, RequestType } from "vscode-jsonrpc";

export const ORDERS = ["File order", "Highest score first", "Lowest score first", "Label", "Id"] as const;

/** What a filter can hold beside words. */
export const FILTER_TERMS = "is:positive, is:negative, is:flagged, is:unflagged, label:NAME or FIELD:VALUE";

interface InFile {
  /** A file or a folder. */
  readonly uri: string;
}

export interface Arrangement {
  readonly order: (typeof ORDERS)[number];
  readonly filter: string;
  /** Whose scores are shown, sorted and filtered by. */
  readonly probe?: string;
  /** An order by score stays as it is while traces are read, until this changes or a batch of scores is complete. */
  readonly sortedAt?: number;
}

export interface Score {
  readonly value: number;
  readonly text: string;
  readonly isFlagged: boolean;
  /** Among ordinary traces, as text. Only a calibrated probe gives one. */
  readonly percentile?: string;
}

export interface ListedTrace {
  readonly id: string;
  /** The page that shows it. */
  readonly page: string;
  /** In the list as it is arranged, from 0. */
  readonly place: number;
  readonly label: string | null;
  readonly positive: boolean | null;
  readonly firstWords: string;
  /** Absent where it has not been read, and null where it has no token to score. */
  readonly score?: Score | null;
}

export interface TraceList {
  /**
   * "stopped" where the user cancelled the opening, so that the file has more traces than are listed.
   * "recalling" while scores are worked out from cached readings.
   */
  readonly state: "opening" | "searching" | "recalling" | "stopped" | "whole";
  readonly total: number;
  readonly matches: number;
  readonly scored: number;
  /** The traces that match all of the filter but its question about a score, which they do not have yet. */
  readonly unjudged: number;
  /** How many had been scored when the list was sorted by score. */
  readonly sortedAmong?: number;
  readonly whyNoMatch?: string;
  readonly problems: number;
  readonly hasUnknownLabels: boolean;
  readonly traces: readonly ListedTrace[];
}

/** The answers that `tracescope.json` keeps. Null takes an earlier one back. */
export type Answers = Partial<
  Record<
    | "encoding"
    | "rowsKey"
    | "textField"
    | "promptField"
    | "reasoningField"
    | "labelField"
    | "systemField"
    | "contentField"
    | "dumpModel",
    string | null
  >
> & {
  readonly dumpHooks?: readonly string[] | null;
  readonly contextFields?: readonly string[] | null;
  readonly ignoredFields?: readonly string[] | null;
  readonly positive?: readonly (string | number | boolean)[] | null;
  readonly negative?: readonly (string | number | boolean)[] | null;
};

/** What a user is shown of a row, to say which field is which. */
export interface FieldSample {
  readonly name: string;
  readonly value: string;
}

/** One thing that a text could be, and what to keep if it is. */
export interface FieldChoice {
  readonly label: string;
  readonly answers: Answers;
}

/**
 * What the user has to be asked before a file can be listed: which field is which, what one unclear field is, which list
 * holds the rows, or, given a line that cannot be decoded, the encoding.
 */
export type Question =
  | { readonly fields: readonly FieldSample[] }
  | { readonly unclear: FieldSample; readonly choices: readonly FieldChoice[] }
  | { readonly lists: readonly string[] }
  | { readonly fault: string }
  | { readonly dump: DumpQuestion };

export interface DumpQuestion {
  /** How many it holds. */
  readonly hooks: number;
  readonly lacks: "model" | "hooks";
  /** The folder that it names as its model, and that is not there. */
  readonly stated?: string;
}

// From the extension to the server.

/**
 * Replies once the first traces are there. False for a file that holds something else, unless `insist` is set:
 * then the reply is a question, or the reason is an error.
 */
export const OpenTraceFile = new RequestType<InFile & { insist: boolean }, boolean | Question, void>(
  "tracescope/openTraceFile",
);

/** The question that a row after the first traces raises, or null once all of the file has been read. */
export const AwaitQuestion = new RequestType<InFile, Question | null, void>("tracescope/awaitQuestion");

export const ListTraces = new RequestType<InFile & Arrangement & { from: number; count: number }, TraceList, void>(
  "tracescope/listTraces",
);

/** The trace that is `step` places from a page's in the list. Null where either is not in it. */
export const FindInList = new RequestType<
  InFile & Arrangement & { page: string; step: number },
  ListedTrace | null,
  void
>("tracescope/findInList");

/** The lines on which a file's first rows start, with the traces of each. Null where the file holds no traces. */
export const ListRows = new RequestType<
  InFile,
  { total: number; rows: { line: number; traces: { id: string; page: string }[] }[] } | null,
  void
>("tracescope/listRows");

/** The page of the trace whose row holds a place in a file, or is nearest to it. The column is in bytes of UTF-8. */
export const FindPage = new RequestType<InFile & { line: number; column: number }, string | null, void>(
  "tracescope/findPage",
);

export const SampleFields = new RequestType<InFile, FieldSample[], void>("tracescope/sampleFields");

/** The common encodings in which a file's start can be read, each with its first words that are not ASCII. */
export const SampleEncodings = new RequestType<InFile, { encoding: string; script: string; sample?: string }[], void>(
  "tracescope/sampleEncodings",
);

/** The most common first. */
export const ListLabels = new RequestType<
  InFile,
  { label: string | number | boolean; count: number; positive: boolean | null; isNonAnswer: boolean }[],
  void
>("tracescope/listLabels");

/** Keeps answers in `tracescope.json`, and opens the file again under them. The reply is where they were kept. */
export const KeepAnswers = new RequestType<InFile & { answers: Answers }, string, void>("tracescope/keepAnswers");

// From the server to the extension.

/** A listed file has other traces than before. */
export const FileChanged = new NotificationType<InFile>("tracescope/fileChanged");

/** More scores, or more matches of a search, have come in. */
export const ListChanged = new NotificationType<object>("tracescope/listChanged");
