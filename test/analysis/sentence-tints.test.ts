import { expect, test } from "vitest";
import { Presenter } from "../../src/analysis/presenting/presenter";
import { LEVELS } from "../../src/protocol/reading";
import { mean } from "../../src/stats/summary";
import { analyse, open, TINY, tinyProbe } from "../support/lens";

test("by sentence, each token has its sentence's mean, and a part starts where its first sentence does", async () => {
  const analysis = await analyse(await open({ ...TINY, probes: [tinyProbe()] }), "It is the rain. I will not go!");
  const scores = analysis.curves[0].points.map(({ contribution }) => contribution);
  const second = analysis.input.tokens.findIndex(({ span }) => span.start === "It is the rain.".length);
  const means = [mean(scores.slice(0, second - 1)), mean(scores.slice(second - 1))];
  const scale = Math.max(...means.map(Math.abs));
  const presenter = new Presenter(
    analysis,
    [],
    { ofProbe: () => 2 * scale },
    { chartedFeatures: [], bySentence: true },
  );

  const [unscored, ...levels] = presenter.partFrom(0).tokens.map(({ level }) => level);
  expect(unscored).toBeUndefined();
  expect(levels).toEqual(scores.map((_, at) => Math.round((LEVELS * means[Number(at >= second - 1)]) / scale)));
  expect(presenter.partFrom(second + 2)).toMatchObject({
    from: second,
    tokens: presenter.partFrom(0).tokens.slice(second),
  });
});
