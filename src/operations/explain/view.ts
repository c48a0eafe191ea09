import type { ResultPage } from "../../protocol/sections";
import type { ExplainResult } from "./spec";
import { viewSet } from "./view-set";
import { viewExplanation, viewNearest, viewWithout } from "./view-trace";

export function view(result: ExplainResult): ResultPage {
  if (result.kind === "set") return { title: `${result.probe} on ${result.set}`, sections: viewSet(result) };
  const [verdict, ...rest] = viewExplanation(result);
  return {
    title: `${result.id} explained`,
    sections: [verdict, ...viewWithout(result), ...rest, viewNearest(result.nearest)],
  };
}
