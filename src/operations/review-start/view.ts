import type { ResultPage } from "../../protocol/sections";
import { formatQuantity } from "../../protocol/wording";
import { paragraph } from "../shared/sections";
import type { StartedReview } from "./spec";

export function view({ folder, labels, queue }: StartedReview): ResultPage {
  return {
    title: "Review",
    sections: [
      paragraph(`Queued ${formatQuantity(queue.length, "trace")} in ${folder}. The labels are ${labels.join(", ")}.`),
    ],
  };
}
