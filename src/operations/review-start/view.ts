import type { ResultPage } from "../../protocol/sections";
import { counted } from "../../protocol/wording";
import { paragraph } from "../shared/sections";
import type { StartedReview } from "./spec";

export function view({ folder, labels, queue }: StartedReview): ResultPage {
  return {
    title: "Review",
    sections: [
      paragraph(`Queued ${counted(queue.length, "trace")} in ${folder}. The labels are ${labels.join(", ")}.`),
    ],
  };
}
