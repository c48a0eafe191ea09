/** Exploring an SAE's features: a feature's page, the Features view, and the messages for them. */
import { RequestType } from "vscode-jsonrpc";
import type { Description } from "./descriptions";
import type { FeatureSummary, Position, Range } from "./reading";
import type { LeftOut } from "./report";

/** A feature's page has an address, so that Go to Definition can lead there. */
export const FEATURE_SCHEME = "tracescope-feature";

/** @returns The parts of that address. `dataset` is the URI of the trace file whose passages the page shows. */
export function featureAddress(feature: number, dataset?: string) {
  const query = new URLSearchParams({ feature: String(feature), ...(dataset && { dataset }) }).toString();
  return { scheme: FEATURE_SCHEME, path: `/Feature ${feature}`, query };
}

export function featureOfQuery(query: string): FeatureQuery {
  const parts = new URLSearchParams(query);
  return { feature: Number(parts.get("feature") ?? NaN), dataset: parts.get("dataset") ?? undefined };
}

/** The extension adds this to LSP's requests for references and definitions. A trace's page knows its own file. */
export interface InDataset {
  readonly dataset?: string;
}

export interface FeatureQuery extends InDataset {
  readonly feature: number;
}

export interface WeighedToken {
  readonly token: string;
  readonly id: number;
  readonly logit: number;
}

/** What a feature's direction adds to the logits, or why that cannot be computed. */
export type LogitEffects =
  | { readonly promoted: readonly WeighedToken[]; readonly suppressed: readonly WeighedToken[]; readonly note: string }
  | { readonly note: string };

/** What the weights say of a feature, whatever the traces. */
export interface FeatureProfile {
  readonly index: number;
  readonly lens: string;
  readonly descriptions: readonly Description[];
  readonly similar: readonly (FeatureSummary & { readonly cosine: number })[];
  /** `weight` is what one unit of activation adds to the probe's score. */
  readonly probes: readonly { readonly name: string; readonly weight: number; readonly note: string }[];
}

export interface Passage {
  readonly id: string;
  readonly label: string | null;
  readonly role: string;
  readonly activation: number;
  /** Of the strongest token, in its turn. */
  readonly turn: number;
  readonly span: { readonly start: number; readonly end: number };
  /** `strength` is a token's activation as a share of the strongest in all the traces. */
  readonly tokens: readonly { readonly text: string; readonly activation: number; readonly strength: number }[];
}

/** Over the scored tokens of the traces that have one label. */
export interface FiringRate {
  readonly label: string | null;
  readonly positive: boolean | null;
  readonly traces: number;
  /** The shares of traces, and of tokens, on which the feature fires. */
  readonly ofTraces: number;
  readonly ofTokens: number;
  /** Over the traces in which it fires. */
  readonly meanPeak: number | null;
}

export interface PeakBin {
  readonly from: number;
  readonly to: number;
  readonly positive: number;
  readonly negative: number;
  readonly unlabelled: number;
}

/** What some traces say of a feature. */
export interface FeatureUsage {
  readonly set: string;
  readonly traces: number;
  /** How many of them have still to be read, and so are in no figure. */
  readonly unread: number;
  readonly strongest: readonly Passage[];
  readonly weaker: readonly Passage[];
  readonly rates: readonly FiringRate[];
  /** Of each trace's peak, where it has one. */
  readonly histogram: readonly PeakBin[];
  readonly notes: readonly string[];
}

/** What a feature's webview is sent. A part is left out until it is known, and a text says why there is none. */
export interface FeaturePage {
  readonly profile?: FeatureProfile | string;
  readonly effects?: LogitEffects | string;
  readonly usage?: FeatureUsage | string;
  readonly isReading?: boolean;
}

export interface RankedFeature {
  readonly index: number;
  /** Of its peak with the label, at equal length. Above 0, it is stronger in positives. */
  readonly correlation: number;
  /** Corrected for all the features that were tried. */
  readonly p: number;
  readonly holds: boolean;
  /** This and the rates are plain figures over the traces, with no regard to length or groups. */
  readonly auroc: number | null;
  readonly positiveRate: number;
  readonly negativeRate: number;
}

export interface Ranking {
  readonly sets: readonly string[];
  readonly traces: number;
  readonly positives: number;
  readonly groups: number;
  readonly isLocked: boolean;
  readonly tried: number;
  /** How many of those are significant after the correction. */
  readonly holding: number;
  readonly lengthAuroc: number | null;
  readonly verdict: string;
  readonly features: readonly RankedFeature[];
  readonly notes: readonly string[];
  readonly leftOut: readonly LeftOut[];
}

/** A row of the Features view. Its description changes on its own, and is fetched apart. */
export interface ListedFeature {
  readonly index: number;
  /** The figure that it is ranked by, and a fuller account. */
  readonly figure: string;
  readonly detail: string;
  /** In a ranking by label: the class that it is stronger in, if that is significant. By contribution, its sign. */
  readonly side?: "positive" | "negative" | "chance";
  /** The token at which it is strongest, in quotes, and where that is if it lies in the document. */
  readonly token?: string;
  readonly range?: Range;
}

interface InDocument {
  readonly uri: string;
}

// From the extension to the server.

/** The features of the token at a place. The first is the one that references and definitions are for. */
export const FeaturesAt = new RequestType<
  InDocument & { position: Position },
  (ListedFeature & FeatureSummary)[],
  void
>("tracescope/featuresAt");

export type FeatureOrder = "contribution" | "unusual" | "peak";

/** The leading features of a document's scored tokens, or of any tokens in a part of it. Word features are apart. */
export const FeaturesIn = new RequestType<
  InDocument & InDataset & { range?: Range; order: FeatureOrder },
  { rankedBy: string; features: ListedFeature[]; words: ListedFeature[] },
  void
>("tracescope/featuresIn");

/** The features whose peaks differ most between a document and a trace's page. */
export const CompareFeatures = new RequestType<
  InDocument & { other: string },
  { here: ListedFeature[]; there: ListedFeature[] },
  void
>("tracescope/compareFeatures");

/** The tokens of `dataset`, as far as it has been read, describe the features that have nothing better. */
export const SummariseFeatures = new RequestType<{ features: readonly number[] } & InDataset, FeatureSummary[], void>(
  "tracescope/summariseFeatures",
);

/** The best matches first. */
export const SearchFeatures = new RequestType<{ query: string }, FeatureSummary[], void>("tracescope/searchFeatures");

/** The nearest first. Null where its model is not on this machine. With `mayDownload`, the user is asked about that. */
export const SearchFeaturesByMeaning = new RequestType<
  { query: string; mayDownload?: boolean },
  FeatureSummary[] | null,
  void
>("tracescope/searchFeaturesByMeaning");

export const GetFeatureProfile = new RequestType<FeatureQuery, FeatureProfile, void>("tracescope/featureProfile");

export const GetLogitEffects = new RequestType<FeatureQuery, LogitEffects, void>("tracescope/logitEffects");

/** With "all", it first reads the traces that have not been read, until the user cancels that. */
export const GetFeatureUsage = new RequestType<
  Required<FeatureQuery> & { reach: "all" | "cached" },
  FeatureUsage,
  void
>("tracescope/featureUsage");

export const LocatePassage = new RequestType<
  Required<InDataset> & Pick<Passage, "id" | "turn" | "span">,
  { uri: string; range: Range },
  void
>("tracescope/locatePassage");

// From a feature's webview to the extension.

export type FromFeaturePage =
  | { readonly kind: "ready" | "highlight" | "rename" | "describe" | "read the rest" }
  | { readonly kind: "open feature"; readonly index: number }
  | { readonly kind: "open passage"; readonly passage: Passage };

/** The index in a text such as "#374" or "374". */
export function parseFeatureIndex(text: string): number | undefined {
  const digits = /^\s*#?(\d+)\s*$/.exec(text)?.[1];
  return digits === undefined ? undefined : Number(digits);
}
