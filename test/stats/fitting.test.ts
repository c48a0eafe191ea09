import { expect, test } from "vitest";
import { tryCandidates } from "../../src/probes/training/trials";
import { fitLogistic } from "../../src/stats/logistic";
import { denseRow, sparseRow } from "../../src/stats/matrix";
import { countTerms, fitVocabulary, vectoriser } from "../../src/stats/tfidf";
import { dense, worstError } from "../support/expected";
import { fixture, readJsonFile } from "../support/files";
import { REFERENCE } from "../support/training";

const { regression, sequences, tfidf } = REFERENCE;
const TIGHT = { scaling: "standard", span: 1, tolerance: 1e-9, mostSteps: 2000 };
const flat = ({ weights, bias }) => [...weights, bias];

function withoutZeros(values) {
  const columns = [...values.keys()].filter((column) => values[column] !== 0);
  return sparseRow(values.length, columns, values.filter(Boolean));
}

const buildExamples = (buildRow) =>
  regression.inputs.map((values, at) => ({
    input: buildRow(values),
    positive: regression.labels[at],
    group: at,
    fold: regression.folds[at],
  }));

test.each([denseRow, withoutZeros])("logistic regression gives scikit-learn's coefficients (%#)", (buildRow) => {
  const fits = fitLogistic(buildExamples(buildRow), regression.cs, TIGHT);
  expect(worstError(fits.map(flat), regression.fits.map(flat))).toBeLessThan(1e-5);
});

test.each([denseRow, withoutZeros])("an L1 penalty gives scikit-learn's coefficients and zeros (%#)", (buildRow) => {
  const { inputs, labels, cs, fits: reference } = readJsonFile(fixture("expected", "sparse.json"));
  const examples = inputs.map((values, at) => ({ input: buildRow(values), positive: labels[at] }));
  const fits = fitLogistic(examples, cs, { ...TIGHT, penalty: "l1" });
  const listKept = ({ weights }) => [...weights.keys()].filter((column) => weights[column] !== 0);
  expect(fits.map(listKept)).toEqual(reference.map(listKept));
  // With no weight left, scikit-learn stops before it has fitted the intercept.
  expect(worstError(fits.slice(1).map(flat), reference.slice(1).map(flat))).toBeLessThan(1e-5);
  expect(fits[0].bias).toBeCloseTo(Math.log(20 / 40), 6);
});

test.each(sequences.fits)("with runs of $span rows, it finds SciPy's minimum of the softmax-weighted loss", (fit) => {
  const examples = sequences.inputs.map((rows, at) => ({
    input: { rows: rows.length, width: 3, values: Float32Array.from(rows.flat()), sparse: null },
    positive: sequences.labels[at],
  }));
  const fits = fitLogistic(examples, [sequences.c], { ...TIGHT, span: fit.span });
  expect(worstError(fits.map(flat), [flat(fit)])).toBeLessThan(1e-5);
});

test("nested folds choose and score as GridSearchCV inside each fold does", () => {
  const recipe = { method: "logistic", pooling: "mean", features: "all" };
  const nested = tryCandidates([buildExamples(denseRow)], recipe, () => undefined);
  const candidates = [...regression.cs.keys()];
  const heldOut = nested.heldOut(candidates);
  expect(heldOut.map(({ candidate }) => candidate)).toEqual(
    regression.folds.map((fold) => regression.nested.chosenByFold[fold]),
  );
  expect(worstError([heldOut.map(({ score }) => score)], [regression.nested.scores])).toBeLessThan(0.01);
  expect(nested.choose(candidates).candidate).toBe(regression.nested.chosen);
});

test("a fold's labels have no part in its scores, its C or its threshold", () => {
  const recipe = { method: "logistic", pooling: "mean", features: "selective" };
  const firstFold = (examples) =>
    tryCandidates([examples], recipe, () => undefined)
      .heldOut([...regression.cs.keys()])
      .filter((_, at) => examples[at].fold === 0);
  const examples = buildExamples(withoutZeros);
  const flipping = (fold) => examples.map((one) => ({ ...one, positive: one.positive !== (one.fold === fold) }));
  expect(firstFold(flipping(0))).toEqual(firstFold(examples));
  expect(firstFold(flipping(1))).not.toEqual(firstFold(examples));
});

test("TF-IDF is scikit-learn's", () => {
  const vocabulary = fitVocabulary(tfidf.trained.map(countTerms));
  expect(worstError([vocabulary.idf.toSorted()], [tfidf.idf])).toBeLessThan(1e-6);
  const buildRow = vectoriser(vocabulary);
  const resolveVector = (text) => {
    const { sparse, values, width } = buildRow(countTerms(text));
    return dense(sparse.columns, values, width);
  };
  const trained = tfidf.trained.map(resolveVector);
  const similarities = tfidf.tested
    .map(resolveVector)
    .map((vector) => trained.map((other) => other.reduce((sum, value, at) => sum + value * vector[at], 0)));
  expect(worstError(similarities, tfidf.similarities)).toBeLessThan(1e-6);
});
