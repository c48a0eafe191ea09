/** What features are said to mean, and by whom. */
import { NotificationType, RequestType } from "vscode-jsonrpc";
import type { Position } from "./reading";

export interface Description {
  /** As it was written, which may be several lines. It is anyone's text, and has to be shown as text. */
  readonly text: string;
  /**
   * `generated` was written by a model at the user's request. `beside` was written for the SAE and lies in its folder.
   * `sae` is the tokens that it fired on in training.
   */
  readonly kind: "user" | "imported" | "generated" | "neuronpedia" | "beside" | "sae" | "data";
  /** A few words that are shown beside the text, such as "your name" or "feature_labels.jsonl". */
  readonly source: string;
  /** The detection score: a balanced accuracy, of which 0.5 is chance. An imported one is on its own file's scale. */
  readonly score?: number;
  readonly category?: string;
  /** The locked set from whose passages it was written. */
  readonly lockedSet?: string;
  /** The user's note. */
  readonly note?: string;
  /** The feature's page on Neuronpedia. */
  readonly url?: string;
}

/** Takes a feature's index, and asks for its name and note. */
export const RENAME_FEATURE_COMMAND = "tracescope.renameFeature";

/** From the server. Whatever shows a description should fetch it again. */
export const DescriptionsChanged = new NotificationType<object>("tracescope/descriptionsChanged");

/** From the server, before each look-up. `host` is where the ids would go. */
export const ApproveNeuronpedia = new RequestType<{ host: string }, boolean, void>("tracescope/approveNeuronpedia");

/** To the server: a file of names or descriptions has changed on the disk. */
export const RereadDescriptions = new NotificationType<object>("tracescope/rereadDescriptions");

export interface FeatureName {
  /** The SAE's fingerprint, so that a name cannot land on another lens that was chosen while it was typed. */
  readonly sae: string;
  readonly feature: number;
  /** Empty for a feature that has none. */
  readonly name: string;
  readonly note?: string;
}

/** Of a feature, or of the one at a cursor. `described` is what the other sources say. */
export const GetFeatureName = new RequestType<
  { feature: number } | { uri: string; position: Position },
  FeatureName & { described: string },
  void
>("tracescope/getFeatureName");

/** An empty name removes name and note. A note that is left out stays. */
export const SetFeatureName = new RequestType<FeatureName, void, void>("tracescope/setFeatureName");

/** With a question, nothing has been imported. */
export type ImportOutcome =
  { readonly question: string } | { readonly message: string; readonly problems: readonly string[] };

export const ImportDescriptions = new RequestType<
  { places: readonly string[]; isVouchedFor?: boolean },
  ImportOutcome,
  void
>("tracescope/importDescriptions");
