import { InputError } from "../../store/errors";
import { NumpyArray, PythonObject } from "../../store/tensors/numpy-pickle";
import { foldScaling, type Linear, type Scaling } from "./linear";

export interface Classifier extends Linear {
  readonly kind: "classifier";
  /** A high score means the second class. */
  readonly classes: readonly string[];
  /** Set for a pipeline with scalers, which are in the weights already. */
  readonly takesRawInputs: boolean;
}

export interface Scaler extends Scaling {
  readonly kind: "scaler";
}

/** Those whose `decision_function` is `X @ coef_.T + intercept_`. */
const CLASSIFIERS = [
  "LogisticRegression",
  "LogisticRegressionCV",
  "LinearSVC",
  "RidgeClassifier",
  "RidgeClassifierCV",
  "SGDClassifier",
  "LinearDiscriminantAnalysis",
];

const SCALERS: Partial<Record<string, (scaler: PythonObject) => Scaling>> = {
  // `mean_` is fitted even where it is not subtracted.
  StandardScaler: (scaler) => ({
    centre: scaler.attribute("with_mean") ? fitted(scaler, "mean_") : undefined,
    scale: scaler.attribute("with_std") ? fitted(scaler, "scale_") : undefined,
  }),
  RobustScaler: (scaler) => ({
    centre: scaler.attribute("with_centering") ? fitted(scaler, "center_") : undefined,
    scale: scaler.attribute("with_scaling") ? fitted(scaler, "scale_") : undefined,
  }),
  MaxAbsScaler: (scaler) => ({ scale: fitted(scaler, "scale_") }),
  // This one multiplies by its `scale_`.
  MinMaxScaler: (scaler) => ({
    scale: fitted(scaler, "scale_").map((factor) => 1 / factor),
    offset: fitted(scaler, "min_"),
  }),
};

export function isOfScikitLearn(name: string): boolean {
  return name.startsWith("sklearn.");
}

/** Any other estimator is refused, even beside a classifier: it may have been a step on the way to the score. */
export function readEstimator(object: PythonObject): Classifier | Scaler {
  const name = getClassName(object);
  if (name === "Pipeline") return readPipeline(object);
  if (CLASSIFIERS.includes(name)) return readClassifier(object);
  const readScaling = SCALERS[name];
  if (!readScaling) {
    throw new InputError(
      `A ${name} cannot be part of a probe. Save only a linear classifier (${CLASSIFIERS.join(", ")}) and its scaler (${Object.keys(SCALERS).join(", ")}).`,
    );
  }
  if (object.attribute("clip"))
    throw new InputError(`The ${name} clips its inputs, which no probe does. Fit it with clip=False.`);
  return { kind: "scaler", ...readScaling(object) };
}

function readClassifier(object: PythonObject): Classifier {
  const weights = fitted(object, "coef_");
  // RidgeClassifier has long kept its classes in a helper.
  const helper = object.attribute("_label_binarizer");
  const classes = (helper instanceof PythonObject ? helper : object).attribute("classes_");
  const names = (classes instanceof NumpyArray && classes.values?.map(String)) || [];
  if (names.length !== 2) {
    throw new InputError(
      `The ${getClassName(object)} has ${names.length} classes, and a probe is a binary classifier. Fit one class against the rest.`,
    );
  }
  return { kind: "classifier", weights, bias: fitted(object, "intercept_")[0], classes: names, takesRawInputs: false };
}

function readPipeline(pipeline: PythonObject): Classifier {
  const steps = toList(pipeline.attribute("steps"))
    .map((step) => toList(step)[1])
    .filter((step) => step instanceof PythonObject)
    .map(readEstimator);
  const [last, scalers] = [steps.at(-1), steps.slice(0, -1)];
  if (last?.kind !== "classifier" || !scalers.every((step) => step.kind === "scaler"))
    throw new InputError("The Pipeline is not scalers and then a classifier. Save those steps alone.");
  return { ...last, ...scalers.reduceRight<Linear>(foldScaling, last), takesRawInputs: scalers.length > 0 };
}

function fitted(object: PythonObject, attribute: string): readonly number[] {
  const value = object.attribute(attribute);
  const values = value instanceof NumpyArray ? value.values : [value];
  if (values?.every((item) => typeof item === "number")) return values;
  throw new InputError(`The ${getClassName(object)} has no numbers in ${attribute}. Save it after it has been fitted.`);
}

function getClassName({ type }: PythonObject): string {
  return type.slice(type.lastIndexOf(".") + 1);
}

function toList(value: unknown): unknown[] {
  return Array.isArray(value) ? value : [];
}
