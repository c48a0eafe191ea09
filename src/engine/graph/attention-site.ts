import type { Attention } from "../../models/network";
import type { Backend } from "../messages";
import type { Arithmetic } from "./arithmetic";
import type { GraphBuilder } from "./builder";

/** One block's attention, and where it is built. */
export interface AttentionSite {
  readonly graph: GraphBuilder;
  readonly arithmetic: Arithmetic;
  readonly backend: Backend;
  readonly attention: Attention;
  readonly block: number;
}
