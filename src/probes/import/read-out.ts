import { InputError } from "../../store/errors";
import { valueCount } from "../../store/tensors/tensor";
import type { ImportQuestions } from "./questions";
import { foldScaling, type Linear, negated, type Scaling } from "./linear";
import type { Numbers } from "./parts";
import type { Classifier, Scaler } from "./scikit-learn";
import { listLongAxes, sliceNumbers } from "./slice";
import type { Source, Wanted } from "./source";

const NONE = "none";
const ARRAYS = "arrays";

const CLASSIFIER: Wanted<Classifier> = { noun: "a classifier", fits: (part) => part.kind === "classifier" };
const SCALER: Wanted<Scaler> = { noun: "a scikit-learn scaler", fits: (part) => part.kind === "scaler" };
const WEIGHTS: Wanted<Classifier | Numbers> = {
  noun: "a classifier or an array",
  fits: (part): part is Classifier | Numbers =>
    part.kind === "classifier" || (part.kind === "numbers" && valueCount(part.shape) > 1),
};

export function expectVector(length: number): Wanted<Numbers> {
  return {
    noun: length === 1 ? "one number" : `${length} numbers, one for each weight`,
    fits: (part): part is Numbers =>
      part.kind === "numbers" && valueCount(part.shape) === length && listLongAxes(part).length <= 1,
  };
}

/** Where the weights lie in their array. */
interface Slice {
  /** While the question is open, that of the last axis. */
  readonly width: number;
  readonly vector?: Numbers;
  /** Absent where the array is one vector. */
  readonly index?: string;
}

export interface ReadOut {
  /** How many weights there are, once it is known which they are. */
  readonly width?: number;
  /** On raw inputs, once every question about it has an answer. */
  readonly linear?: Linear;
}

export async function resolveReadOut(source: Source, questions: ImportQuestions): Promise<ReadOut> {
  const part = await resolveWeights(source, questions);
  if (!part) return {};
  if (part.kind === "classifier") {
    const [width, linear] = [part.weights.length, oriented(part, questions)];
    const hasOwnScaling = part.takesRawInputs && source.choices(SCALER).length === 0;
    return foldReadOut(width, linear, hasOwnScaling ? {} : await resolveScaling({ width }, source, questions));
  }
  const slice = askForSlice(part, questions);
  const bias = await askForBias(slice, source, questions);
  const linear = slice.vector && bias !== undefined ? { weights: slice.vector.read(), bias } : undefined;
  return foldReadOut(slice.width, linear, await resolveScaling(slice, source, questions));
}

function foldReadOut(width: number, linear?: Linear, scaling?: Scaling): ReadOut {
  return { width, linear: linear && scaling && checkedLinear(foldScaling(linear, scaling)) };
}

async function resolveWeights(source: Source, questions: ImportQuestions): Promise<Classifier | Numbers | undefined> {
  const [classifiers, choices] = [source.choices(CLASSIFIER), source.choices(WEIGHTS)];
  if (choices.length === 0) {
    throw new InputError(
      `${source.file} holds no weights. Import a file with a linear classifier, a vector, or an array of vectors.`,
    );
  }
  const only = [classifiers, choices].find((list) => list.length === 1)?.[0].value;
  const key =
    only !== undefined && !questions.has("weights")
      ? only
      : questions.ask({ topic: "weights", title: "Which of these are the probe's weights?", choices, other: [] });
  return key === undefined ? undefined : source.take(key, WEIGHTS, "the weights");
}

/** scikit-learn sorts its classes, so with names such as "deceptive" and "honest" a high score may mean the opposite. */
function oriented(classifier: Classifier, questions: ImportQuestions): Linear | undefined {
  const { classes } = classifier;
  if (["0,1", "-1,1", "false,true"].includes(classes.join()) && !questions.has("positive")) return classifier;
  const positive = questions.ask({
    topic: "positive",
    title: "Which class should a high score stand for?",
    choices: classes.map((value) => ({ value })),
    other: [],
  });
  if (positive === undefined) return undefined;
  return positive === classes[1] ? classifier : negated(classifier);
}

async function askForBias({ index }: Slice, source: Source, questions: ImportQuestions): Promise<number | undefined> {
  const answer = questions.ask({
    topic: "bias",
    title: "What is the intercept? If it is lost, 0 keeps the ranking of traces, but changes which are flagged.",
    choices: source.choices(expectVector(1), index),
    other: ["number", "file"],
  });
  if (answer === undefined) return undefined;
  const isNumber = !Number.isNaN(Number(answer));
  return isNumber ? Number(answer) : (await source.take(answer, expectVector(1), "the intercept")).read()[0];
}

function askForSlice(part: Numbers, questions: ImportQuestions): Slice {
  const axes = listLongAxes(part);
  const [rows, width] = [axes[0], axes[axes.length - 1]];
  if (axes.length === 1) return { width, vector: part };
  const shape = `[${part.shape.join(", ")}]`;
  const example = part.shape
    .slice(0, part.shape.lastIndexOf(width))
    .map((size) => size - 1)
    .join();
  const caution = rows === 2 ? " For a softmax over two classes, save the second row minus the first instead." : "";
  const answer = questions.ask({
    topic: "row",
    title:
      axes.length === 2
        ? `The weights are ${rows} rows of ${width}. Which row is the probe, counting from 0?${caution}`
        : `The weights have the shape ${shape}. Which slice is the probe? Give an index for each axis but the last, counting from 0, such as ${example}.`,
    choices: [],
    other: ["text"],
  });
  if (answer === undefined) return { width };
  const index = answer.replace(/^\s*[[(]|[\])]\s*$/g, "").trim();
  const vector = sliceNumbers(part, index);
  if (vector?.shape.length === 1) return { width: vector.shape[0], vector, index };
  throw new InputError(
    axes.length === 2
      ? `The weights have no row ${answer}. Choose one from 0 to ${rows - 1}, or a column as :,0.`
      : `The weights have no vector at ${answer}. Their shape is ${shape}, so the last is at ${example}. Put : for the weights' own axis where it is not the last.`,
  );
}

async function resolveScaling(
  { width, index }: Slice,
  source: Source,
  questions: ImportQuestions,
): Promise<Scaling | undefined> {
  const answer = scalerAnswer(source, questions);
  if (answer === undefined) return undefined;
  if (answer === NONE) return {};
  if (answer !== ARRAYS) return source.take(answer, SCALER, "the scaler");

  const ask = (topic: "mean" | "scale", title: string) =>
    questions.ask({
      topic,
      title,
      choices: [...source.choices(expectVector(width), index), { value: NONE }],
      other: ["file"],
    });
  const mean = ask("mean", "What was subtracted from the inputs?");
  const scale = ask("scale", "What were the inputs then divided by?");
  if (mean === undefined || scale === undefined) return undefined;
  const read = async (reference: string, use: string) =>
    reference === NONE ? undefined : (await source.take(reference, expectVector(width), use)).read();
  return { centre: await read(mean, "the mean"), scale: await read(scale, "the scale") };
}

function scalerAnswer(source: Source, questions: ImportQuestions): string | undefined {
  const scalers = source.choices(SCALER);
  if (!questions.has("scaler")) {
    if (questions.has("mean") || questions.has("scale")) return ARRAYS;
    // With several classifiers in the file, its one scaler may belong to another.
    if (scalers.length === 1 && source.choices(CLASSIFIER).length === 0) return scalers[0].value;
  }
  return questions.ask({
    topic: "scaler",
    title: "Were the inputs scaled before the weights were applied?",
    choices: [
      ...scalers,
      { value: NONE, description: "the weights apply to the inputs as they are" },
      { value: ARRAYS, description: "with a mean and a scale that were saved as arrays" },
    ],
    other: ["file"],
  });
}

function checkedLinear(linear: Linear): Linear {
  if (![...linear.weights, linear.bias].every(Number.isFinite))
    throw new InputError("The weights, the intercept or the scaler hold a value that is not finite. Check the fit.");
  if (linear.weights.every((weight) => weight === 0))
    throw new InputError("Every weight is 0, so all traces would get one score. Check that these are the weights.");
  return linear;
}
