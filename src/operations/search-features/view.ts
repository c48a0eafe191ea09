import type { ResultPage } from "../../protocol/sections";
import { withFeatureColumns } from "../shared/features";
import { paragraph, table } from "../shared/sections";
import type { Matches } from "./spec";

export function view(matches: Matches): ResultPage {
  const none = paragraph("No feature's description has all of these words.", "aside");
  return { title: "Features", sections: [matches.length > 0 ? table(matches, withFeatureColumns()) : none] };
}
