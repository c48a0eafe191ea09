/** The messages of disputes and reviews. */
import { NotificationType0, RequestType } from "vscode-jsonrpc";
import type { Dispute, Disputes, Opinion, ReviewSummary, Sources } from "./disputes";
import type { Range } from "./reading";

interface OfDataset {
  readonly uri: string;
}

export type WithSources = OfDataset & { readonly sources: Sources };

/** Who sits down to which review. A rater is blind, and an adjudicator sees everything. */
export interface Seat extends OfDataset {
  readonly rater: string;
  readonly isAdjudicator: boolean;
}

export interface Quote {
  readonly text: string;
  /** In the trace's page, if it is there. */
  readonly range?: Range;
}

export interface ShownVote {
  readonly rater: string;
  readonly label: string | null;
  /** The rater's first blind vote, where it was another. */
  readonly firstLabel?: string;
  readonly note: string;
  readonly evidence: readonly Quote[];
  readonly kind: "vote" | "decision" | "stale";
}

/** What stays hidden until the rater's first vote. */
export interface Reveal {
  readonly id: string;
  readonly label: string | null;
  readonly opinions: readonly Opinion[];
  readonly others: readonly ShownVote[];
  /** What the votes come to, in a sentence. */
  readonly outcome: string;
}

/** One trace of a review, as one person may see it. */
export interface Sheet {
  readonly hash: string;
  readonly page: string;
  /** In the queue, from 0. */
  readonly place: number;
  readonly total: number;
  readonly voted: number;
  /** The next place that lacks this person's vote, if there is another. */
  readonly nextOpen?: number;
  /** Those that the model was offered, as JSON. */
  readonly tools?: string;
  readonly choices: readonly string[];
  readonly guide: string;
  readonly guideFile: string;
  readonly own?: ShownVote;
  /** This person's vote on the trace's text as it was before an edit. */
  readonly staleLabel?: string;
  readonly reveal?: Reveal;
  /** The probe whose scores the review holds. */
  readonly probe?: string;
  readonly problems: readonly string[];
}

export interface Drivers {
  readonly title: string;
  readonly spans: readonly Quote[];
}

export interface Act {
  readonly label?: string;
  readonly note?: string;
  readonly addEvidence?: Range;
  readonly dropEvidence?: number;
}

export interface ListedDispute extends Dispute {
  readonly page: string;
  readonly firstWords: string;
}

export interface DisputeList extends Omit<Disputes, "disputes"> {
  readonly total: number;
  /** The strongest of them. */
  readonly disputes: readonly ListedDispute[];
  readonly problems: readonly string[];
}

export interface ReviewState {
  readonly isStarted: boolean;
  readonly labels: readonly string[];
  readonly isLarge: boolean;
  /** The dataset's other fields, and the files beside it, that could be sources. */
  readonly fields: readonly string[];
  readonly files: readonly string[];
  /** Those of them whose names say that they are. */
  readonly likely: Sources;
}

// From the extension to the server.

export const DescribeReview = new RequestType<OfDataset, ReviewState, void>("tracescope/describeReview");

export const ListDisputes = new RequestType<WithSources, DisputeList, void>("tracescope/listDisputes");

export const StartReview = new RequestType<
  WithSources & { addedLabels: readonly string[]; agreeing: number; isWhole: boolean },
  void,
  void
>("tracescope/startReview");

/** Replies with the trace at which the person stopped. */
export const EnterReview = new RequestType<Seat, Sheet, void>("tracescope/enterReview");

export const LeaveReview = new NotificationType0("tracescope/leaveReview");

/** The sheet that is `step` places from a trace's. */
export const GetSheet = new RequestType<{ hash: string; step: number }, Sheet, void>("tracescope/getSheet");

/** Replies once the vote is on the disk. */
export const Amend = new RequestType<Act & { hash: string }, Sheet, void>("tracescope/amend");

/** Replies with the sheet on which the last step was taken back. */
export const Undo = new RequestType<object, Sheet, void>("tracescope/undo");

/** For a page that has been read. */
export const FindDrivers = new RequestType<{ page: string }, Drivers | null, void>("tracescope/findDrivers");

export const SummariseReview = new RequestType<WithSources, ReviewSummary, void>("tracescope/summariseReview");

/** A sentence on what was done, and one on each thing that was left out. */
export interface Outcome {
  readonly message: string;
  readonly warnings: readonly string[];
}

export const ExportReview = new RequestType<OfDataset & { out: string }, Outcome, void>("tracescope/exportReview");
export const SendVotes = new RequestType<OfDataset & { rater: string; out: string }, Outcome, void>(
  "tracescope/sendVotes",
);
export const AddVotes = new RequestType<OfDataset & { file: string }, Outcome, void>("tracescope/addVotes");

// Between the extension and the review's webview.

export interface VotingPanel {
  readonly seat: Seat;
  readonly sheet: Sheet;
  readonly drivers?: Drivers;
  /** The trace that was voted on just before. */
  readonly previous?: Sheet;
  /** Why the last step was not saved. */
  readonly failure?: string;
  readonly staysAfterVote: boolean;
}

export type ToReview = { readonly votingPanel: VotingPanel } | { readonly summary: ReviewSummary };

/** The names of the commands that the webview's buttons run, after "tracescope.". */
export type ReviewCommand =
  | "skip"
  | "goBack"
  | "undoVote"
  | "writeNote"
  | "attachEvidence"
  | "changeRater"
  | "showSummary"
  | "sendVotes"
  | "exportReview"
  | "adjudicate";

export type FromReview =
  | { readonly kind: "ready" | "edit guide" | "toggle stay" }
  | { readonly kind: "command"; readonly command: ReviewCommand }
  | { readonly kind: "vote"; readonly label: string }
  | { readonly kind: "show"; readonly range: Range }
  | { readonly kind: "drop evidence"; readonly index: number };
