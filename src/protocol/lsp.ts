/** What the extension and the server say to each other beyond standard LSP. */
import { NotificationType, NotificationType0, RequestType } from "vscode-jsonrpc";
import type { FeatureSummary, ProbeSummary, Range, ReadingPart, View } from "./reading";
import type { RecordAddress } from "./review";

/** A document of this language is bare text, and is read as soon as it is opened. */
export const TRACE_LANGUAGE = "trace";

/** A trace from a file, laid out as a read-only document. */
export const PAGE_SCHEME = "tracescope";

/** A page's second line. The legend's colours are drawn on it, two columns each. */
export const LEGEND_BLANK = " ".repeat(18);

/** The one command that a hover may link to. It takes a feature's index. */
export const HIGHLIGHT_FEATURE_COMMAND = "tracescope.highlightFeature";

export interface LensSettings {
  readonly lens?: string;
  readonly device: string;
  /** `exact` by default. */
  readonly precision?: string;
  /** The address of the vLLM server that gives the activations, from the user's own settings. */
  readonly vllm?: string;
  readonly vllmKey?: string;
  /** For the lens of a server's own model, where the server's name for it means nothing here. */
  readonly model?: string;
  readonly extraProbes: readonly string[];
  /** Left out in a workspace that is not trusted, whose `tracescope.json` is then not read. */
  readonly workspaceFolder?: string;
}

/** Sent with `initialize`. Only a client that sends it gets the messages of this file. */
export interface InitializationOptions {
  readonly tracescope: {
    readonly settings: LensSettings;
    readonly view: View;
    readonly raterRecord?: RecordAddress;
  };
}

interface InDocument {
  readonly uri: string;
}

export interface Page {
  readonly text: string;
  readonly headings: readonly { readonly line: number; readonly role: string }[];
}

export interface LensSummary {
  readonly name: string;
  /** Changes with anything that changes its numbers. */
  readonly fingerprint: string;
  readonly model: string;
  readonly shortModel: string;
  readonly hook: string;
  readonly features: number;
  readonly probes: readonly ProbeSummary[];
  readonly probeFiles: readonly string[];
  /** Set where traces go to a vLLM server. */
  readonly server?: { readonly host: string; readonly description: string };
}

export interface LensStatus {
  /** What is being waited for, if anything. */
  readonly activity?: string;
  readonly lens?: LensSummary;
  /** That of the readings, which is `exact` where `fast` was asked for and cannot be had. */
  readonly precision?: string;
  /** `estimate` says how slow a lens will be that does not fit in memory. */
  readonly device?: {
    readonly name: string;
    readonly reason: string;
    readonly estimate?: string;
  };
}

export interface SeenText {
  readonly text: string;
  readonly tokens: readonly {
    readonly id: number;
    readonly range: Range;
    readonly role?: string;
    readonly isScored: boolean;
  }[];
}

// From the extension to the server.

export const GetPage = new RequestType<InDocument, Page, void>("tracescope/page");

/** Reads an open document of any language, or a part of it, in place. */
export const ReadInPlace = new NotificationType<InDocument & { range?: Range }>("tracescope/readInPlace");

/** Tries every failed reading again, and asks again about a download that was declined. */
export const Retry = new NotificationType0("tracescope/retry");

/** Changes the lens. */
export const Configure = new RequestType<LensSettings, void, void>("tracescope/configure");

/** Rejects settings that could not be used, before they take the place of some that work. */
export const CheckSettings = new RequestType<LensSettings, LensSummary, void>("tracescope/checkSettings");

export const SetView = new NotificationType<View>("tracescope/setView");

export const ListLenses = new RequestType<
  object,
  { name: string; group: string; title: string; detail: string }[],
  void
>("tracescope/listLenses");

/** All of the SAE's features. Those that fire in the document come first, by their strongest activation. */
export const ListFeatures = new RequestType<Partial<InDocument>, (FeatureSummary & { peak?: string })[], void>(
  "tracescope/listFeatures",
);

export const GetSeenText = new RequestType<InDocument, SeenText, void>("tracescope/seenText");

/** Writes the chart to a file: the given SVG, or else the document's numbers as CSV. */
export const ExportChart = new RequestType<InDocument & { file: string; svg?: string }, void, void>(
  "tracescope/exportChart",
);

/** The report of `tracescope doctor`. */
export const Diagnose = new RequestType<object, string, void>("tracescope/diagnose");

/** Loads a lens to check it, and then saves it in `tracescope.json`. The reply is that file. */
export const AddLens = new RequestType<
  { name: string; parts: { model?: string; adapters?: string[]; hook?: string; sae?: string } },
  string,
  void
>("tracescope/addLens");

/** The trace in an open document, as an operation takes it, and the file that it comes from. */
export const GetDocumentTrace = new RequestType<InDocument, { trace: unknown; file: string }, void>(
  "tracescope/getDocumentTrace",
);

/** Downloads the CUDA provider. The reply says what else is needed. */
export const SetUpCuda = new RequestType<object, string, void>("tracescope/setUpCuda");

// From the server to the extension.

/** The hub has refused a repository. `page` has its licence, and `hasTried` says that the last token did not help. `tokenProblem` is set where the hub rejected the token itself, such as an expired one. */
export const RequestToken = new RequestType<
  { name: string; page: string; hasTried: boolean; tokenProblem?: string },
  string | null,
  void
>("tracescope/requestToken");

export const ApproveDownload = new RequestType<{ question: string; detail: string }, boolean, void>(
  "tracescope/approveDownload",
);

export const LensChanged = new NotificationType<LensStatus>("tracescope/lensChanged");

/** A job that reads traces at exact precision has minutes to go. */
export const ReadingIsSlow = new NotificationType<object>("tracescope/readingIsSlow");

export const ReadingGrew = new NotificationType<InDocument & { version: number; part: ReadingPart }>(
  "tracescope/readingGrew",
);

/** It is "quiet" where the user needs no alert, having stopped it, and "withheld" where a review hides it. */
export const ReadingFailed = new NotificationType<
  InDocument & { version: number; message: string; kind: "alert" | "quiet" | "withheld" }
>("tracescope/readingFailed");

export type RequestParams<Type> = Type extends RequestType<infer Params, infer _Result, void> ? Params : never;
export type RequestResult<Type> = Type extends RequestType<infer _Params, infer Result, void> ? Result : never;
