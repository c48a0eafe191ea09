import { expect, test } from "vitest";
import { runCli } from "../support/cli";
import { tinyProbe } from "../support/lens";

test("a probe's report comes from its file alone, and a probe without one says so", async () => {
  const figures = { traces: 40, positives: 12, auroc: 0.75, interval: [0.5, 0.875] };
  const report = { dataset: "held.jsonl", ...figures, controls: { tfidf: { auroc: 0.625 } } };
  const show = async (probe) => (await runCli(["probe", "report", probe])).stdout;
  expect(await show(tinyProbe({ model: "not/downloaded", report }))).toMatch(
    /held\.jsonl: 40 traces, 12 of them positive[^]*0\.750.*0\.500 to 0\.875[^]*TF-IDF +0\.625/,
  );
  expect(await show(tinyProbe())).toContain("holds no held-out result");
});
