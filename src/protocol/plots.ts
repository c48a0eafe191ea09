/** The charts that a result's page can have. `webview/result/plots/` draws each kind. */
import type { Estimate, HeatMap, Histogram, Interval, Report, Sweep } from "./report";

export interface AurocRow extends Estimate {
  readonly title: string;
  /** Of a control that is drawn many times. */
  readonly spread?: Interval;
}

export interface ScatterAxis {
  readonly title: string;
  /** Where the axis ends, whatever the figures are. */
  readonly top?: number;
  readonly chance?: number;
}

/** The first point is the reference. One that lacks a figure is only named in the legend. */
export interface Scatter {
  readonly title: string;
  readonly across: ScatterAxis;
  readonly up: ScatterAxis;
  readonly points: readonly {
    readonly name: string;
    readonly right: number | null;
    readonly high: number | null;
    /** Of `high`, and of `right`. */
    readonly interval: Interval | null;
    readonly rightInterval?: Interval | null;
  }[];
}

/** Layers by tokens. A cell has the likeliest next token after one layer. */
export interface LogitLensGrid {
  /** Each token, with the one that follows it in the trace. */
  readonly columns: readonly { readonly position: number; readonly text: string; readonly next?: string }[];
  readonly layers: readonly number[];
  readonly cells: readonly (readonly {
    readonly text: string;
    readonly probability: number;
    /** Whether it is the one that follows in the trace. */
    readonly isNext: boolean;
    readonly detail: string;
  }[])[];
}

export type Plot =
  /** The first row is the one that the others are compared with. */
  | { readonly kind: "aurocs"; readonly rows: readonly AurocRow[] }
  | { readonly kind: "roc"; readonly label: string; readonly points: Report["roc"] }
  | ({ readonly kind: "histogram" } & Histogram)
  | ({ readonly kind: "scatter" } & Scatter)
  | ({ readonly kind: "layers" } & Pick<Sweep, "layers" | "chosen" | "controls">)
  | ({ readonly kind: "logit lens" } & LogitLensGrid)
  | ({ readonly kind: "heat map" } & HeatMap);
