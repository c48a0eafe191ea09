import { writeBundle } from "../../review/vote-bundle";
import { defineOperation } from "../operation";
import { view } from "../review-send/view";
import { spec } from "./spec";

export const shareReview = defineOperation(spec, view, (_, { file, out }, task) =>
  writeBundle(file, undefined, out, task.approveReplacement),
);
