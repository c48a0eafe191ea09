/** From the explanation of a score back to the text. */
import { RequestType } from "vscode-jsonrpc";
import type { Range } from "./reading";
import type { TraceLink } from "./sections";

/** Some of a trace's text, in UTF-16 offsets into one turn. */
export interface TextPlace {
  readonly turn: number;
  readonly start: number;
  readonly end: number;
}

/** What a link in an explanation leads to. */
export interface ShowInTrace {
  /** A trace of the explained set, or of another file. By default, the one that is explained. */
  readonly trace?: TraceLink | { readonly path: string; readonly key: number; readonly id: string };
  readonly place?: TextPlace;
  /** To highlight there. In the explanation of a set, its page opens. */
  readonly feature?: number;
}

/** Where a place lies on a trace's page. Any other document can be edited, and has to hold these turns still. */
export const LocateInTrace = new RequestType<{ uri: string; place: TextPlace; turns?: unknown }, Range, void>(
  "tracescope/locateInTrace",
);
