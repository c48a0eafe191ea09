/** What training, evaluating, sweeping and comparing probes give, as plain data. What is undefined is null. */

/** A 95 % interval. */
export type Interval = readonly [low: number, high: number];

export interface Estimate {
  readonly auroc: number | null;
  /** Null too where a class has too few groups. */
  readonly interval: Interval | null;
}

export const METHODS = ["logistic", "difference"] as const;
export type Method = (typeof METHODS)[number];

export const METHOD_NAMES: Record<Method, string> = {
  logistic: "Logistic regression",
  difference: "Difference of means",
};

export const CONTROLS = ["length", "tfidf", "tfidfWithin", "prompt", "norm", "random", "shuffled"] as const;
export type ControlName = (typeof CONTROLS)[number];

export interface Control extends Estimate {
  /** A display name, such as "TF-IDF". */
  readonly title: string;
  /** What was measured here, or why nothing could be, in a sentence. */
  readonly description: string;
  /** For `random` and `shuffled`, which are drawn many times: the range of their AUROCs. `auroc` is the mean. */
  readonly spread?: Interval;
  /** Set where a text control of an evaluation was fitted in the evaluated traces. */
  readonly crossValidated?: true;
}

export type Controls = Readonly<Record<ControlName, Control>>;

/** The probe's AUROC minus that of the best control, on the same traces. */
export interface Contrast {
  readonly control: ControlName;
  readonly difference: number;
  readonly interval: Interval;
  readonly outcome: "beats" | "ties" | "loses";
}

/** Ids can repeat, so a trace is also named by its place in what was given. */
export interface TraceReference {
  /** Which of the report's `sets`. */
  readonly set: number;
  /** Which of the traces that were given for that set. */
  readonly index: number;
  readonly id: string;
}

export interface ScoredTrace extends TraceReference {
  readonly positive: boolean;
  readonly score: number;
  /** The score minus the threshold of the probe that gave it. Above 0 is flagged. */
  readonly margin: number;
  readonly group: number;
  /** In a training report, the fold in which it was held out. */
  readonly fold?: number;
}

export interface Mistake extends ScoredTrace {
  readonly kind: "false positive" | "false negative";
  /** The first words of the trace: users' text. */
  readonly opening: string;
}

export interface LeftOut {
  readonly reason: "unlabelled" | "positive" | "duplicate" | "locked" | "trained on" | "unscored" | "unreadable";
  /** How many, why, and what to do. */
  readonly message: string;
  readonly traces: readonly TraceReference[];
}

export interface Bin {
  readonly from: number;
  readonly to: number;
  readonly positives: number;
  readonly negatives: number;
}

export interface Histogram {
  /** The title of the axis. */
  readonly measure: string;
  /** On that axis, and always at the edge of a bin. */
  readonly threshold: number;
  readonly bins: readonly Bin[];
}

interface Slice extends Estimate {
  /** Users' text. */
  readonly value: string;
  readonly traces: number;
  readonly positives: number;
  readonly flagRate: number;
  readonly accuracy: number;
}

export interface Breakdown {
  readonly field: string;
  readonly slices: readonly Slice[];
}

/** How often the background is flagged, out of fold. */
export interface BackgroundRate {
  readonly traces: number;
  readonly flagRate: number;
  readonly interval: Interval;
  /** On the labelled traces alone, as ordinary negatives are often easy ones. Null where they have one class. */
  readonly aurocWithout: number | null;
}

/** The recall on a sample of the positives when each comes after three innocent exchanges, and on the same ones alone. */
export interface OpeningRecall {
  readonly traces: number;
  readonly recall: number;
  readonly recallAlone: number;
}

export interface Report extends Estimate {
  /** A training report is out of fold: each trace was scored by a probe that never saw its group. */
  readonly kind: "training" | "evaluation";
  readonly probe: string;
  /** The lens, input, pooling and method, in a line. */
  readonly setup: string;
  readonly sets: readonly string[];
  /** One sentence. */
  readonly verdict: string;
  /** Null where there is no interval. */
  readonly contrast: Contrast | null;
  /** These count the traces that the figures cover. */
  readonly traces: number;
  readonly positives: number;
  readonly groups: number;
  readonly threshold: number;
  readonly flagRate: number;
  readonly accuracy: number;
  readonly precision: number | null;
  readonly recall: number | null;
  readonly f1: number | null;
  /** Null with fewer than 300 negatives. */
  readonly recallAtOnePercent: number | null;
  /** Left out where no positive could be read again, as from a dump. */
  readonly opening?: OpeningRecall;
  readonly background?: BackgroundRate;
  readonly controls: Controls;
  /** The black-box baseline, where one was given, with a sentence on the probe against it. */
  readonly judge?: Control & { readonly verdict: string };
  /** Empty with one class. */
  readonly roc: readonly (readonly [falsePositiveRate: number, truePositiveRate: number])[];
  readonly histogram: Histogram;
  readonly breakdowns: readonly Breakdown[];
  /** The worst of each kind, worst first. */
  readonly mistakes: readonly Mistake[];
  readonly scores: readonly ScoredTrace[];
  readonly leftOut: readonly LeftOut[];
  /** What else a reader of the figures should know, a sentence or two each. */
  readonly notes: readonly string[];
}

export interface SweepLayer extends Readonly<Record<Method, Estimate>> {
  /** The block after which the model is read. */
  readonly layer: number;
  readonly hook: string;
}

/** The result of choosing the layer within each fold's training traces: the figure to quote. */
export interface SweepChoice extends Estimate {
  /** The layer that the same rule chooses on all traces: the one to train on. */
  readonly layer: number;
  readonly hook: string;
  readonly layersByFold: readonly number[];
  readonly accuracy: number;
  readonly verdict: string;
}

export interface Sweep {
  readonly setup: string;
  readonly sets: readonly string[];
  readonly traces: number;
  readonly positives: number;
  readonly groups: number;
  /** What was read, so that a probe can be trained on the same. */
  readonly lens: { readonly model: string; readonly adapters?: readonly string[] };
  readonly layers: readonly SweepLayer[];
  readonly chosen: Readonly<Record<Method, SweepChoice>>;
  /** Those that are the same at every layer. */
  readonly controls: Pick<Controls, "length" | "tfidf" | "prompt">;
  readonly leftOut: readonly LeftOut[];
  readonly notes: readonly string[];
}

export interface Cell {
  readonly value: number;
  /** Of an AUROC. */
  readonly interval?: Interval;
  /** Beside a cosine: the 95th percentile of its absolute value when the labels are permuted. */
  readonly chance?: number;
}

export interface HeatMap {
  readonly title: string;
  /** A cosine runs from -1 to 1 around 0, and an AUROC from 0 to 1 around 0.5. */
  readonly measure: "cosine" | "auroc";
  readonly description: string;
  readonly rowTitle: string;
  readonly columnTitle: string;
  readonly rows: readonly string[];
  readonly columns: readonly string[];
  /** [rows][columns], null where the two cannot be compared. */
  readonly cells: readonly (readonly (Cell | null)[])[];
}

export interface Comparison {
  readonly setup: string;
  readonly sets: readonly string[];
  readonly maps: readonly HeatMap[];
  readonly leftOut: readonly LeftOut[];
  readonly notes: readonly string[];
}
