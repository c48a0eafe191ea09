import type { SaeNetwork, Transform } from "../../sae/sae";
import type { GraphBuilder, Value } from "./builder";
import type { SaeOutputNames } from "./names";
import { SplitMatrix } from "./split-matrix";
import type { Weights } from "./weights";

interface Features {
  readonly values: Value;
  /** Where only some features are chosen. */
  readonly indices?: Value;
  /** What the decoder's rows are weighed by, where that is not the values. */
  readonly coefficients?: Value;
}

/** SAELens and OpenAI add this to the standard deviation, not to the variance. */
const STANDARDISE_EPSILON = 1e-5;

/** Adds the outputs for the features that fire on `source`, and for their reconstruction error against `target`. */
export function buildAutoencoder(
  graph: GraphBuilder,
  weights: Weights,
  sae: SaeNetwork,
  { source, target, names }: { source: Value; target: Value; names: SaeOutputNames },
): void {
  let input = source;
  const undoings = (sae.transforms ?? []).map((transform) => {
    const { output, undo } = applyTransform(graph, input, transform, sae.inputWidth);
    input = output;
    return undo;
  });
  const decoderBias = weights.float(sae.decoderBias);
  const centred = sae.subtractsDecoderBias ? graph.op("Sub", [input, decoderBias]) : input;
  const product = new SplitMatrix(graph, weights, sae.encoder, centred).multiply(centred);
  const decoder = new SplitMatrix(graph, weights, sae.decoder, product);
  const features = activate(graph, weights, sae, product, decoder.rowNorms());
  outputFeatures(graph, features, names);

  const { values, indices, coefficients = values } = features;
  let decoded: Value;
  if (!indices) decoded = decoder.multiply(coefficients);
  else if (weights.backend.device === "cpu") {
    const rows = graph.op("Gather", [decoder.parts[0], indices]);
    decoded = graph.reshape(graph.op("MatMul", [graph.reshape(coefficients, 0, 0, 1, -1), rows]), 0, 0, -1);
  } else {
    // A GPU has arithmetic to spare for the zeros, but no room for k of the decoder's rows for each token.
    const zeros = graph.op("Mul", [product, graph.scalar(0)]);
    decoded = decoder.multiply(graph.op("ScatterElements", [zeros, indices, coefficients], { axis: -1 }));
  }
  const biased = graph.op("Add", [decoded, decoderBias]);
  const whole = sae.skip
    ? graph.op("Add", [biased, graph.op("MatMul", [input, weights.float(sae.skip, input)])])
    : biased;
  const rebuilt = undoings.reduceRight((value, undo) => undo(value), whole);
  graph.output(names.squaredErrors, graph.sumOfSquares(graph.op("Sub", [target, rebuilt])));
}

/** The zeros are left out here, as a wide SAE's would be most of what a GPU sends to the host. */
function outputFeatures(graph: GraphBuilder, { values, indices }: Features, names: SaeOutputNames): void {
  if (indices) {
    graph.output(names.values, values);
    graph.output(names.indices, indices, "int64");
    return;
  }
  const all = graph.reshape(values, -1);
  const places = graph.reshape(graph.op("NonZero", [all]), -1);
  graph.output(names.values, graph.op("Gather", [all, places]));
  graph.output(names.places, places, "int64");
}

/** @param norms The length of each of the decoder's rows. */
function activate(graph: GraphBuilder, weights: Weights, sae: SaeNetwork, product: Value, norms: Value): Features {
  const { activation } = sae;
  const drive = graph.op("Add", [product, weights.float(sae.encoderBias)]);
  const isWeighed = "weighByDecoderNorm" in activation && activation.weighByDecoderNorm;
  const weighed = isWeighed ? graph.op("Mul", [drive, norms]) : drive;
  const relu = (value: Value) => graph.op("Relu", [value]);
  // A product, unlike a choice, lets a NaN through to the check for it.
  const gated = (value: Value, threshold: Value) =>
    graph.op("Mul", [relu(value), graph.cast(graph.op("Greater", [weighed, threshold]), "F32")]);

  switch (activation.kind) {
    case "relu":
      return { values: relu(drive) };
    case "jumprelu":
      return { values: gated(drive, weights.float(activation.threshold)) };
    case "gated": {
      const gained = graph.op("Mul", [product, graph.op("Exp", [weights.float(activation.logGain)])]);
      return {
        values: gated(graph.op("Add", [gained, weights.float(activation.magnitudeBias)]), graph.scalar(0)),
      };
    }
    case "topk": {
      const [largest, indices] = graph.multiOp("TopK", [weighed, graph.integers(activation.k)], 2);
      const values = activation.keepsNegatives ? largest : relu(largest);
      const coefficients = isWeighed ? graph.op("Div", [values, graph.op("Gather", [norms, indices])]) : values;
      return { values, indices, coefficients };
    }
    case "groupmax": {
      const { k } = activation;
      const [largest, within] = graph
        .multiOp("TopK", [graph.reshape(drive, 0, 0, k, -1), graph.integers(1)], 2)
        .map((part) => graph.reshape(part, 0, 0, k));
      const starts = graph.integers(...Array.from({ length: k }, (_, group) => (group * sae.features) / k));
      return { values: relu(largest), indices: graph.op("Add", [within, starts]) };
    }
  }
}

function applyTransform(
  graph: GraphBuilder,
  input: Value,
  transform: Transform,
  width: number,
): { output: Value; undo: (decoded: Value) => Value } {
  const over = (value: Value, divisor: number) => graph.op("Div", [value, graph.scalar(divisor)]);
  const dividedBy = (size: Value) => ({
    output: graph.op("Div", [input, size]),
    undo: (decoded: Value) => graph.op("Mul", [decoded, size]),
  });
  const mean = over(graph.sum(input), width);
  const centred = graph.op("Sub", [input, mean]);
  switch (transform.kind) {
    case "scale":
      return dividedBy(graph.scalar(1 / transform.factor));
    case "constant norm":
      return dividedBy(graph.op("Sqrt", [over(graph.sumOfSquares(input), width)]));
    case "centre":
      return { output: centred, undo: (decoded) => graph.op("Add", [decoded, mean]) };
    case "standardise": {
      const deviation = graph.op("Sqrt", [over(graph.sumOfSquares(centred), width - 1)]);
      return {
        output: graph.op("Div", [centred, graph.op("Add", [deviation, graph.scalar(STANDARDISE_EPSILON)])]),
        undo: (decoded) => graph.op("Add", [graph.op("Mul", [decoded, deviation]), mean]),
      };
    }
  }
}
