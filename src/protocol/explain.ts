/** Questions about the trace in an open document, from the extension to the server. */
import { NotificationType, RequestType } from "vscode-jsonrpc";
import type { Range } from "./reading";

export interface SpanEffect {
  readonly sentence: string;
  /** The tokens that were left out. */
  readonly span: readonly [first: number, last: number];
  /** What leaving them out does to the score, and what leaving out each random span does. */
  readonly change: number;
  readonly randomChanges: readonly number[];
}

/** A lens by its name, or the lens that a probe file was made for. */
export type LensReference = { readonly name: string } | { readonly probeFile: string };

export interface SecondCurve {
  /** Names the probe and the lens. */
  readonly title: string;
  readonly verdict: string;
  readonly evidence: string;
  readonly threshold: number;
  /** Whether the weights are those of the probe in view. Only then do the two curves share a scale. */
  readonly isSameProbe: boolean;
  /** By the first lens's token positions. */
  readonly values: readonly (number | null)[];
}

/** Scores a document's trace without the tokens that a range touches, by the probe in view. */
export const RescoreWithout = new RequestType<{ uri: string; range: Range }, SpanEffect, void>(
  "tracescope/rescoreWithout",
);

/** The positions of the tokens from a selection's first to its last, or of a few that lead up to a cursor. */
export const GetSelectedTokens = new RequestType<{ uri: string; range: Range }, number[], void>(
  "tracescope/getSelectedTokens",
);

/** Reads a document's trace through a second lens, which stays loaded for the next trace. */
export const ReadThroughSecondLens = new RequestType<{ uri: string; lens: LensReference }, SecondCurve, void>(
  "tracescope/readThroughSecondLens",
);

export const CloseSecondLens = new NotificationType<object>("tracescope/closeSecondLens");
