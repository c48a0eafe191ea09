/** What the families' files are written with. */
import * as z from "zod";
import { InputError } from "../../store/errors";
import type { Repository } from "../../store/repository";
import { transposed } from "../../store/tensors/tensor";
import type { TensorIndex } from "../../store/tensors/tensor-index";
import type { SaeNetwork, SaeOrigin } from "../sae";

export const size = z.int().positive();
export const unsupported = "not supported";

/** Where an SAE was found. */
interface Place {
  readonly repository: Repository;
  /** The weights, from the repository's folder. */
  readonly file: string;
  /** The weights' whole path with forward slashes, from which several families take their model and hook. */
  readonly path: string;
  /** Reads a config beside the weights, and counts it into the SAE's fingerprint. */
  readonly config: <Schema extends z.ZodType>(name: string, schema: Schema) => Promise<z.output<Schema>>;
  /** Opens the folder above, where there is one. */
  readonly parent: () => Repository | undefined;
}

export interface Opened extends SaeOrigin {
  readonly read: (index: TensorIndex) => SaeNetwork;
  /** Tensors that only training uses. */
  readonly leftovers?: readonly string[];
}

/** A family whose SAE is a folder, and is known by the name of its weights and the config beside them. */
export interface FolderFamily {
  readonly name: string;
  readonly weights: string;
  readonly config?: string;
  readonly open: (place: Place) => Opened | Promise<Opened>;
}

/** A family whose SAE is one torch file. It is known by its path or, once that has been lost, by one of its tensors. */
export interface FileFamily extends Pick<FolderFamily, "name" | "open"> {
  readonly path: RegExp;
  readonly tensor: string;
}

interface Names {
  readonly encoder: string;
  readonly encoderBias: string;
  readonly decoder: string;
  readonly decoderBias: string;
}

export const PLAIN_NAMES: Names = { encoder: "W_enc", encoderBias: "b_enc", decoder: "W_dec", decoderBias: "b_dec" };

/**
 * The four tensors that every SAE has. A name does not tell which way a matrix lies, so each family says.
 * @param outputsFirst The matrices that lie as those of `torch.nn.Linear` do.
 */
export function readCore(index: TensorIndex, names: Names, ...outputsFirst: ("encoder" | "decoder")[]) {
  const [inputWidth, features] = [index.getSize(names.decoderBias), index.getSize(names.encoderBias)];
  const matrix = (part: "encoder" | "decoder", inputs: number, outputs: number) =>
    outputsFirst.includes(part)
      ? transposed(index.get(names[part], [outputs, inputs]))
      : index.get(names[part], [inputs, outputs]);
  return {
    inputWidth,
    features,
    encoder: matrix("encoder", inputWidth, features),
    encoderBias: index.get(names.encoderBias, [features]),
    decoder: matrix("decoder", features, inputWidth),
    decoderBias: index.get(names.decoderBias, [inputWidth]),
  };
}

/** Old files hold a scale for each feature, which means nothing for as long as it is 1. */
export function refuseScalingFactor(index: TensorIndex): void {
  if (index.has("scaling_factor") && index.read("scaling_factor").some((factor) => Math.abs(factor - 1) > 1e-5)) {
    throw new InputError(`${index.source}: a "scaling_factor" other than 1 is not supported.`);
  }
}
