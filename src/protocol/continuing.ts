/** Having the lens's model continue a trace, steered or not. */
import { NotificationType, RequestType } from "vscode-jsonrpc";
import type { Position } from "./reading";

/** Where the model starts to write. */
export type Start =
  /** It continues a last turn of its own, or bare text, and replies to any other turn. */
  | { readonly kind: "end" }
  /** In place of its last reply. */
  | { readonly kind: "anew" }
  /** It replies to a bare text as to a user's message. */
  | { readonly kind: "answer" }
  | { readonly kind: "message"; readonly text: string };

export type Direction = { readonly probe: string } | { readonly feature: number };

interface Setting {
  readonly label: string;
  readonly meaning: string;
  readonly byDefault: number;
  readonly accepts: (value: number) => boolean;
  /** What `accepts` asks for. */
  readonly rule: string;
}

const countUpTo = (most: number) => ({
  accepts: (value: number) => Number.isInteger(value) && value > 0 && value <= most,
  rule: `a whole number from 1 to ${most}`,
});

/** The numbers of a continuation, as the editor's form and the command line both offer them. */
export const SETTINGS = {
  strength: {
    label: "Strength",
    meaning: "the norm of the steering vector, as a fraction of the median activation norm in the prompt",
    byDefault: 0.5,
    accepts: (value) => Math.abs(value) <= 100,
    rule: "a number from -100 to 100",
  },
  temperature: {
    label: "Temperature",
    meaning: "0 is greedy decoding, and 1 samples from the model's own probabilities",
    byDefault: 0.7,
    accepts: (value) => Number.isFinite(value) && value >= 0,
    rule: "a number, 0 or more",
  },
  topP: {
    label: "Top-p",
    meaning: "nucleus sampling: sample only from the likeliest tokens that together have this probability",
    byDefault: 1,
    accepts: (value) => value > 0 && value <= 1,
    rule: "a number above 0, and at most 1",
  },
  maxTokens: {
    label: "Most tokens",
    meaning: "the length at which a reply is cut off",
    byDefault: 256,
    ...countUpTo(1_000_000),
  },
  samples: { label: "Samples", meaning: "how many replies, each with the next seed", byDefault: 1, ...countUpTo(1000) },
  seed: {
    label: "Seed",
    meaning: "the same seed gives the same reply",
    byDefault: 0,
    accepts: (value) => Number.isInteger(value) && value >= 0 && value < 2 ** 31,
    rule: "a whole number from 0 to 2147483647",
  },
} satisfies Record<string, Setting>;

export type SettingName = keyof typeof SETTINGS;
export type Settings = Readonly<Record<SettingName, number>>;
export const SETTING_NAMES = Object.keys(SETTINGS) as SettingName[];

/** Undefined where what was typed is no value of this setting. */
export function parseSetting(name: SettingName, typed: string): number | undefined {
  const value = Number(typed.replace("−", "-"));
  return typed.trim() && SETTINGS[name].accepts(value) ? value : undefined;
}

export function describeDirection(direction: Direction): string {
  return "probe" in direction ? `probe ${direction.probe}` : `feature #${direction.feature}`;
}

export interface Continuation extends Settings {
  readonly start: Start;
  /** With one, each seed gives a steered reply too. */
  readonly direction?: Direction;
}

// From the extension to the server.

/**
 * Continues the trace in a document, cut at `cursor` if there is one, into a new file in `folder`.
 * Cancelled, it keeps what has been written. The reply says how the replies ended, where that is worth saying.
 */
export const ContinueTrace = new RequestType<
  Continuation & { uri: string; cursor?: Position; folder: string },
  { remark?: string },
  void
>("tracescope/continueTrace");

export const SaveContinuation = new RequestType<{ file: string; target: string }, void, void>(
  "tracescope/saveContinuation",
);

// From the server to the extension.

/** The pages of a continuation have new text. `pages` are those of its first seed, the unsteered one first. */
export const ContinuationGrew = new NotificationType<{ file: string; pages: readonly string[] }>(
  "tracescope/continuationGrew",
);
