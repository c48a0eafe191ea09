import { formatScore } from "../../analysis/wording";
import type { ResultPage } from "../../protocol/sections";
import { formatQuantity } from "../../protocol/wording";
import { paragraph } from "../shared/sections";
import type { TestVectorsResult } from "./spec";

export function view({ file, probe, tokens, score }: TestVectorsResult): ResultPage {
  const text = `Wrote a chat of ${formatQuantity(tokens, "token")}, which ${probe} scores ${formatScore(score)}, to ${file}.`;
  return { title: "Test Vectors", sections: [paragraph(text)] };
}
