/** The messages of disputes and reviews. */
import { NotificationType, NotificationType0, RequestType } from "vscode-jsonrpc";
import type { Dispute, Disputes, Opinion, Sources, Status } from "./disputes";
import type { Range } from "./reading";
import type { ResultPage } from "./sections";

interface OfDataset {
  readonly uri: string;
}

export interface WithSources extends OfDataset {
  readonly sources: Sources;
  /** Whether what the sources said last time will do, as only the votes have changed. */
  readonly mayReuse?: boolean;
}

/** Where the server keeps what this user has been shown, and which window's reviews it is to keep blind. */
export interface RecordAddress {
  readonly file: string;
  readonly workspace: string;
}

export interface ReviewProgress extends OfDataset {
  readonly voted: number;
  readonly total: number;
}

export interface Blindness {
  /** While there are any, the window shows no label or score, but of traces that have been voted on. */
  readonly unfinished: readonly ReviewProgress[];
}

/** Which review is open, and in which role. A rater is blind, and an adjudicator sees everything. */
export interface Seat extends OfDataset {
  readonly isAdjudicator: boolean;
  /** The id at which an adjudicator starts to go through all disputes. Without one, the queue holds the conflicts. */
  readonly trace?: string;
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
  readonly status: Status;
  /** What the votes come to, in a sentence. */
  readonly outcome: string;
}

/** One trace of a review, as one person may see it. */
export interface Sheet {
  readonly rater: string;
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
  /** Absent where no review has been started. */
  readonly guide?: { readonly text: string; readonly file: string };
  /** Whether a vote cast now would be blind. */
  readonly isBlind: boolean;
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
  readonly firstWords: string;
}

export interface DisputeList extends Omit<Disputes, "disputes"> {
  readonly total: number;
  readonly settled: number;
  /** The strongest of the open ones, and of the settled ones. */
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

/** The name that was given last, which outlasts the loss of the user's settings. */
export const GetRater = new RequestType<object, string | null, void>("tracescope/getRater");

/** Replies with the last name, and changes nothing, where it is not known whether the new one corrects it. */
export const NameRater = new RequestType<{ name: string; isCorrection?: boolean }, string | null, void>(
  "tracescope/nameRater",
);

/**
 * Replies with the trace at which the person stopped. Replies with null where a list has shown the labels to a rater,
 * who has to say whether they read them.
 */
export const EnterReview = new RequestType<Seat & { sources?: Sources; hasReadLabels?: boolean }, Sheet | null, void>(
  "tracescope/enterReview",
);

export const GetBlindness = new RequestType<object, Blindness, void>("tracescope/getBlindness");

/** Gives up being blind. No later vote in the unfinished reviews is. */
export const ShowLabels = new RequestType<object, void, void>("tracescope/showLabels");

/** A rater stays blind. */
export const LeaveReview = new NotificationType0("tracescope/leaveReview");

/** This many places from a trace of the queue, or, for an adjudicator, any trace of the dataset. */
export type Destination = { readonly hash: string; readonly step: number } | { readonly id: string };

/** It shows the label of a trace that has been voted on. */
export const GetSheet = new RequestType<Destination, Sheet, void>("tracescope/getSheet");

/** Replies once the vote is on the disk. The reply to a blind vote still hides the label, so that a slip can be undone. */
export const Amend = new RequestType<Act & { hash: string }, Sheet, void>("tracescope/amend");

/** Replies with the sheet on which the last step was taken back. */
export const Undo = new RequestType<object, Sheet, void>("tracescope/undo");

/** For a page that has been read. */
export const FindDrivers = new RequestType<{ page: string }, Drivers | null, void>("tracescope/findDrivers");

export const SummariseReview = new RequestType<WithSources, ResultPage, void>("tracescope/summariseReview");

/** A sentence on what was done, and one on each thing that was left out. */
export interface Outcome {
  readonly message: string;
  readonly warnings: readonly string[];
}

export const ExportReview = new RequestType<OfDataset & { out: string }, Outcome, void>("tracescope/exportReview");

/** Without votes, the bundle shares the review itself. */
export const SendVotes = new RequestType<OfDataset & { out: string; hasVotes: boolean }, Outcome, void>(
  "tracescope/sendVotes",
);
export const AddVotes = new RequestType<OfDataset & { file: string }, Outcome & { hasVotes: boolean }, void>(
  "tracescope/addVotes",
);

/** Replies with those of the datasets, by their paths, that a file of votes is most surely for. */
export const FindRecipients = new RequestType<{ file: string; datasets: readonly string[] }, string[], void>(
  "tracescope/findRecipients",
);

// From the server to the extension.

export const BlindnessChanged = new NotificationType<Blindness>("tracescope/blindnessChanged");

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
  /** Whether another editor covers the trace. Nothing is saved on a trace that is out of sight. */
  readonly isCovered: boolean;
}

export type ToReview = { readonly votingPanel: VotingPanel } | ({ readonly summary: ResultPage } & OfDataset);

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
  | "shareReview"
  | "addVotes"
  | "exportReview"
  | "adjudicate";

export type FromReview =
  | { readonly kind: "ready" | "edit guide" | "show trace" | "toggle stay" }
  | { readonly kind: "command"; readonly command: ReviewCommand }
  | { readonly kind: "vote"; readonly label: string }
  | { readonly kind: "show"; readonly range: Range }
  | { readonly kind: "drop evidence"; readonly index: number };
