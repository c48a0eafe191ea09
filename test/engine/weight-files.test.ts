import path from "node:path";
import { expect, test } from "vitest";
import { WeightFiles } from "../../src/engine/graph/weight-files";

test("weights are named from the deepest folder that holds them, but for those on another drive", () => {
  const [model, sae, far] = ["C:\\u\\hub\\blobs\\a", "C:\\u\\sae\\b", "D:\\c"];
  const files = new WeightFiles([model, sae, far], path.win32);
  expect([files.folder, ...[model, sae, far].map((file) => files.getLocation(file))]).toEqual([
    "C:\\u",
    "hub\\blobs\\a",
    "sae\\b",
    undefined,
  ]);
});
