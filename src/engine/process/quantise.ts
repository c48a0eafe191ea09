import { mean } from "../../stats/summary";
import { writeAtomically } from "../../store/files";
import { listQuantisedProducts, QUANTISED_PARTS, quantisedName } from "../graph/names";
import type { Backend, Quantise, QuantisedPlace } from "../messages";
import { Runner } from "./runner";
import { openStage } from "./stage";

const BLOCK_BY_BLOCK: Backend = { device: "cpu", precision: "exact", attention: "fused", weights: "streamed" };

/**
 * A product stays in fp32 where one token's input is this many times the mean. It writes an attention sink's massive
 * activations, and a rounding error of that size would reach every token that attends to the sink.
 */
const MOST_NORM_RATIO = 20;

/** Reads the sample at exact precision, and writes each block's matrices in 8 bits as it passes through. */
export async function quantiseWeights({ plan, sample, file }: Quantise): Promise<QuantisedPlace[]> {
  const places: QuantisedPlace[] = [];
  const parts: Buffer[] = [];
  let offset = 0;
  const runner = await Runner.load({ ...plan, outputsQuantised: true }, BLOCK_BY_BLOCK, async (...opening) => {
    const stage = await openStage(...opening);
    return async (...pass) => {
      const outputs = await stage(...pass);
      for (const name of listQuantisedProducts(Object.keys(outputs))) {
        const norms = [...(outputs[quantisedName(name, "norms")].data as Float32Array)];
        if (Math.max(...norms) > MOST_NORM_RATIO * mean(norms)) continue;
        const [inputs, count] = outputs[quantisedName(name, "values")].dims;
        places.push({ name, offset, inputs, outputs: count });
        for (const part of QUANTISED_PARTS) {
          const { buffer, byteOffset, byteLength } = outputs[quantisedName(name, part)].data as
            Float32Array | Int8Array;
          parts.push(Buffer.from(buffer, byteOffset, byteLength));
          offset += byteLength;
        }
      }
      return outputs;
    };
  });
  await runner.readTogether([sample], { id: 0, readout: 0 });
  await writeAtomically(file, parts);
  return places;
}
