import { locateModel, locateParts } from "../lenses/lens";
import { openModelConfig } from "../models/model";
import { resolveHook } from "../models/hook";
import { resolveFeatureIds } from "../probes/import/feature-ids";
import { ImportQuestions } from "../probes/import/questions";
import { resolveInputKind, resolveOrigin } from "../probes/import/origin";
import { resolveReadOut } from "../probes/import/read-out";
import { Source } from "../probes/import/source";
import type { ProbeContent } from "../probes/probe-file";
import type { ImportAnswers, ImportQuestion } from "../protocol/import";
import { cancellation, InputError } from "../store/errors";
import { openRepository } from "../store/repository";
import type { Role } from "../traces/trace";

export interface ProbeImportInput {
  readonly file: string;
  readonly name: string;
  readonly answers: ImportAnswers;
  readonly description?: string;
  readonly threshold?: number;
  readonly roles?: readonly Role[];
  readonly adapters?: readonly string[];
  /** Where relative paths start. */
  readonly workspaceFolder?: string;
}

export type ImportResult =
  /** Their answers may open further ones. */
  | { readonly questions: readonly ImportQuestion[] }
  /** The notes say what was taken from the file, and what could not be checked. */
  | { readonly probe: ProbeContent; readonly notes: readonly string[] };

/** Makes a probe of weights from elsewhere, or says what has to be known first. It writes and downloads nothing. */
export async function importProbe(request: ProbeImportInput): Promise<ImportResult> {
  const { name, description, threshold = 0, roles, workspaceFolder } = request;
  const [source, questions] = [await Source.open(request.file, workspaceFolder), new ImportQuestions(request.answers)];
  const { width, linear } = await resolveReadOut(source, questions);
  const input = resolveInputKind(questions);
  const features = width === undefined ? undefined : await resolveFeatureIds({ width, input }, source, questions);
  const origin = resolveOrigin(input, questions);
  if (!linear || !origin || questions.open.length > 0) return { questions: questions.open };
  questions.refuseUnheard();

  const { sae, adapters } = locateParts({ sae: origin.sae ?? undefined, adapters: request.adapters }, workspaceFolder);
  const probe: ProbeContent = {
    format: "tracescope-probe",
    version: 1,
    name,
    description,
    ...origin,
    model: locateModel(origin.model, workspaceFolder),
    sae,
    adapters: adapters && [...adapters],
    roles: roles && [...roles],
    threshold,
    bias: linear.bias,
    features,
    weights: [...linear.weights],
  };
  return { probe, notes: [...source.account(), ...(await checkAgainstModel(probe))] };
}

/** As far as a config on this machine allows. The whole lens is checked whenever the probe is used. */
async function checkAgainstModel({ model, hook, input, features, weights }: ProbeContent): Promise<string[]> {
  const repository = openRepository(model, { approve: () => Promise.reject(cancellation()) });
  if (!repository.listing && !(await repository.has("config.json", "local")))
    return [`${model} has not been downloaded, so the probe is checked against it when it is first used.`];
  const { width } = resolveHook(hook, await openModelConfig(repository), model);
  if (input === "residual" && (features ? features.some((index) => index >= width) : weights.length !== width)) {
    throw new InputError(
      `The ${weights.length} weights do not fit the ${width} activations of ${model} at ${hook}. Check the model and the hook, and whether the probe reads features.`,
    );
  }
  return [];
}
