import { PassThrough } from "node:stream";
import type { InferenceSession } from "onnxruntime-node";
import { mean } from "../../stats/summary";
import { writeAtomically } from "../../store/files";
import { convertedName, listConvertedProducts, MATRIX_PARTS } from "../graph/names";
import type { Backend, Convert, MatrixPlace } from "../messages";
import { Runner } from "./runner";
import { openStage } from "./stage";

const BLOCK_BY_BLOCK: Backend = { device: "cpu", precision: "exact", attention: "fused", weights: "streamed" };

/**
 * A product stays in fp32 where one token's input is this many times the mean. It writes an attention sink's massive
 * activations, and a rounding error of that size would reach every token that attends to the sink.
 */
const MOST_NORM_RATIO = 20;

/** Reads the sample at exact precision, and writes each block's matrices as it passes through. */
export async function convertWeights({ plan, precision, sample, file }: Convert): Promise<MatrixPlace[]> {
  const places: MatrixPlace[] = [];
  const content = new PassThrough();
  let offset = 0;
  async function write(name: string, outputs: InferenceSession.ReturnType): Promise<void> {
    const [inputs, count] = outputs[convertedName(name, "values")].dims;
    places.push({ name, offset, inputs, outputs: count });
    for (const part of MATRIX_PARTS[precision]) {
      const { buffer, byteOffset, byteLength } = outputs[convertedName(name, part)].data as Float32Array | Int8Array;
      await new Promise((resolve) => content.write(Buffer.from(buffer, byteOffset, byteLength), resolve));
      offset += byteLength;
    }
  }
  const runner = await Runner.load({ ...plan, convertsTo: precision }, BLOCK_BY_BLOCK, async (...opening) => {
    const stage = await openStage(...opening);
    return async (...pass) => {
      const outputs = await stage(...pass);
      for (const name of listConvertedProducts(Object.keys(outputs)))
        if (precision === "exact" || !meetsSink(name, outputs)) await write(name, outputs);
      return Object.fromEntries(Object.entries(outputs).filter(([name]) => listConvertedProducts([name]).length === 0));
    };
  });
  const read = runner.readTogether([sample], { id: 0, readout: 0 }).then(() => content.end());
  await Promise.all([read, writeAtomically(file, content)]);
  return places;
}

function meetsSink(name: string, outputs: InferenceSession.ReturnType): boolean {
  const norms = [...(outputs[convertedName(name, "norms")].data as Float32Array)];
  return Math.max(...norms) > MOST_NORM_RATIO * mean(norms);
}
