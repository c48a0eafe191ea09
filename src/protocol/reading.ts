/** A reading as it is shown. The server works out every number and sentence; editor and chart only draw them. */
import type { Position, Range } from "vscode-languageserver-textdocument";

export type { Position, Range } from "vscode-languageserver-textdocument";

/** What standard LSP's questions about a place in a document have in common. */
export interface AtPosition {
  readonly textDocument: { readonly uri: string };
  readonly position: Position;
}

/** Highlights come in this many steps each way. */
export const LEVELS = 8;

/** What the whole model can tint a token by. `kl` and `distance` are against a second model. */
export const MODEL_TINTS = ["surprisal", "kl", "distance"] as const;
export type ModelTint = (typeof MODEL_TINTS)[number];

/** A second model: the lens's own with an adapter added, another one, or another one with an adapter. */
export interface Versus {
  readonly versusAdapter?: string;
  readonly versusModel?: string;
}

/** What the user has chosen to look at. It holds for all traces. */
export interface View {
  /** By default, the lens's first. */
  readonly probe?: string;
  /** The probe tints whole sentences, each by the mean of its tokens. */
  readonly bySentence?: boolean;
  /** Highlighted in place of the probe. */
  readonly feature?: number;
  /** Highlighted in place of both. */
  readonly tint?: ModelTint;
  /** What `kl` and `distance` compare with. It is kept while something else is highlighted. */
  readonly versus?: Versus;
  readonly chartedFeatures: readonly number[];
}

export interface ShownToken {
  readonly text: string;
  /** In the editor. A template token has none. */
  readonly range?: Range;
  /** From -LEVELS to LEVELS. This and the probe's numbers are absent where the token is not scored. */
  readonly level?: number;
  readonly contribution?: number;
  readonly curve?: number;
  /** The 5th and 95th percentile of held-out negatives' curves after as many scored tokens. */
  readonly band?: { readonly low: number; readonly high: number };
  /** The activations of the charted features, in their order. */
  readonly features?: readonly number[];
}

export interface Legend {
  /** A probe's colours run both ways, and the others' from nothing up. */
  readonly kind: "probe" | "feature" | "model";
  readonly title: string;
  /** What the colour measures, and its values at the two ends of the scale. */
  readonly measure: string;
  readonly low: string;
  readonly high: string;
}

export interface ProbeSummary {
  readonly name: string;
  readonly description?: string;
  readonly auroc: string;
  readonly evidence: string;
}

export interface CurveSummary extends ProbeSummary {
  /** The name, with a warning where the probe is untested. */
  readonly title: string;
  readonly threshold: number;
  /** What a token's contribution is called under this pooling, and the value of it that is neutral. */
  readonly measure: string;
  readonly neutral: number;
  /** These wait for the last token. */
  readonly score?: string;
  readonly verdict?: string;
  /** The verdict without its threshold. */
  readonly briefVerdict?: string;
  readonly firstCrossing?: number;
  readonly strongestWindow?: readonly [first: number, last: number];
}

export interface FeatureSummary {
  readonly index: number;
  readonly description: string;
  /** Where the description is from. Both are empty for a feature that has none. */
  readonly source: string;
  /** As in a `Description`. */
  readonly score?: number;
  readonly category?: string;
}

/** Places are token positions. */
export interface ReadingSummary {
  readonly totalTokens: number;
  readonly isComplete: boolean;
  readonly legend?: Legend;
  readonly curve?: CurveSummary;
  readonly features: readonly FeatureSummary[];
  readonly turns: readonly { readonly role: string; readonly start: number }[];
  readonly joins: readonly number[];
  /** Where the SAE's training context ends, if the trace goes past it. */
  readonly saeContextEnd?: number;
  readonly fit?: { readonly short: string; readonly long: string; readonly isPoor: boolean };
  readonly notices: readonly string[];
  readonly readerNote: string;
}

/** Replaces the tokens from `from` on. */
export interface ReadingPart {
  readonly from: number;
  readonly tokens: readonly ShownToken[];
  readonly summary: ReadingSummary;
}
