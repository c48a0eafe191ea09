import { type Adapter, openAdapter } from "../models/adapter";
import { resolveAlias } from "../models/aliases";
import { type ChatTemplate, compileChatTemplate, listTemplateFacts } from "../models/chat-template";
import { fingerprintModel, loadWeights, type ModelWeights } from "../models/checkpoint";
import { cutAt, type Hook, resolveHook } from "../models/hook";
import { describeModel, type Model, type ModelShape, openCheckpoint, openModelConfig } from "../models/model";
import { Tokenizer } from "../models/tokenizer";
import { Descriptions } from "../sae/descriptions/descriptions";
import type { FeatureNote } from "../sae/descriptions/notes";
import { openSae } from "../sae/open-sae";
import type { Sae } from "../sae/sae";
import { computeFingerprint } from "../store/digest";
import { InputError, UsageError } from "../store/errors";
import type { DownloadHost } from "../store/hub/repository";
import { sha256 } from "../store/hash";
import { locate, openRepository } from "../store/repository";
import { BUNDLED, BUNDLED_SAE_FOLDER } from "./bundled";

/** The parts of a lens by name. A local name is absolute. Adapters and SAE supply the model and hook that are left out. */
export interface LensParts {
  readonly model?: string;
  /** Applied in this order. */
  readonly adapters?: readonly string[];
  readonly hook?: string;
  /** Further places whose activations are wanted from the same pass. */
  readonly otherHooks?: readonly string[];
  readonly sae?: string;
}

export interface Lens {
  /** A hash of everything that decides a trace's activations and features. */
  readonly fingerprint: string;
  readonly model: Model;
  /** Up to the last hook. Absent where the activations come from elsewhere than the local engine. */
  readonly weights?: ModelWeights;
  readonly adapters: readonly Adapter[];
  readonly hook: Hook;
  readonly otherHooks: readonly Hook[];
  readonly sae?: Sae;
  /** What the SAE reads, which for a transcoder is not the hook. */
  readonly saeInput: Hook;
  readonly featureNotes: readonly FeatureNote[];
  readonly descriptions: Descriptions;
  readonly chatTemplate?: ChatTemplate;
  /** Loaded on first need, since a reading from the cache has none. */
  readonly tokenizer: () => Promise<Tokenizer>;
}

/** What is known of a lens from its configs alone. */
export interface LensOutline {
  readonly model: string;
  readonly hook: Hook;
  readonly otherHooks: readonly Hook[];
  readonly saeInput: Hook;
  readonly resolveHook: (name: string) => Hook;
}

/** A folder wins over an alias, as it does over an id. */
export function locateModel(name: string, base?: string): string {
  return resolveAlias(locate(name, base));
}

/** Makes the local names among the parts absolute. `base` is the folder of the file that names them. */
export function locateParts({ model, adapters, hook, otherHooks, sae }: LensParts, base?: string): LensParts {
  return {
    model: model && locateModel(model, base),
    adapters: adapters?.map((adapter) => locate(adapter, base)),
    hook,
    otherHooks,
    sae: sae === BUNDLED ? sae : sae && locate(sae, base),
  };
}

export interface LoadOptions {
  /** Set where the activations come from elsewhere. The model may then have any architecture, and only the SAE's weights are downloaded. */
  readonly skipsWeights?: boolean;
  /** Adapters that the source applies, and knows better than their files. */
  readonly describedAdapters?: readonly Adapter[];
  /** For a lens with no SAE whose parts name no hook. */
  readonly chooseHook: (model: string, shape: ModelShape) => string;
  /** The caller's own validation, which throws to refuse the lens. */
  readonly check: (outline: LensOutline) => void;
}

/** Whatever can be refused from the configs is refused before any weights are downloaded, and the model's come last. */
export async function loadLens(
  parts: LensParts,
  host: DownloadHost,
  { skipsWeights, describedAdapters, chooseHook, check }: LoadOptions,
): Promise<Lens> {
  const saeSource = parts.sae ? await openSae(parts.sae === BUNDLED ? BUNDLED_SAE_FOLDER : parts.sae, host) : undefined;
  const adapterSources = await inTurn(parts.adapters ?? [], (name) => openAdapter(openRepository(name, host)));
  const named = adapterSources.at(0)?.baseModel ?? saeSource?.model;
  const modelName = parts.model ?? (named && locateModel(named));
  if (!modelName)
    throw new UsageError('The lens has no model. Name one with --model, or as "model" in tracescope.json.');

  const config = await (skipsWeights ? openModelConfig : openCheckpoint)(
    openRepository(modelName, { ...host, skipsWeights }),
  );
  const hookName = parts.hook ?? (saeSource ? saeSource.hook : chooseHook(modelName, config.shape));
  if (!hookName)
    throw new UsageError(
      'The SAE does not say where it reads the model. Name its hook, such as blocks.5.hook_resid_post, with --hook, or as "hook" in tracescope.json.',
    );
  const network = skipsWeights ? undefined : config.network;
  const resolve = (name: string) => resolveHook(name, config, modelName);
  const [hook, saeInput] = [hookName, saeSource?.inputHook ?? hookName].map(resolve);
  const otherHooks = (parts.otherHooks ?? []).map(resolve);
  const checkWidth = (width = saeInput.width) => {
    if (width !== saeInput.width)
      throw new InputError(
        `The SAE reads activations of width ${width}, but those of ${modelName} at ${hook.name} have ${saeInput.width}.`,
      );
  };
  if (saeSource?.hook && resolve(saeSource.hook).name !== hook.name) {
    throw new InputError(`The SAE was trained on ${saeSource.hook}, so it cannot read ${hook.name}.`);
  }
  checkWidth(saeSource?.inputWidth);
  check({ model: modelName, hook, otherHooks, saeInput, resolveHook: resolve });

  const { sae, featureNotes = [] } = (await saeSource?.load()) ?? {};
  checkWidth(sae?.network.inputWidth);
  const adapters =
    describedAdapters ??
    (await inTurn(adapterSources, (source) => (network ? source.load(network) : source.describe())));
  const weights = network && (await loadWeights(config, cutAt(network, [hook, ...otherHooks])));
  const model = { ...(await describeModel(config)), fingerprint: await fingerprintModel(config, [hook]) };
  const deepest = weights?.fingerprint ?? (await fingerprintModel(config, [hook, ...otherHooks]));

  // Some families take a part of their maths from their path, so the files' hashes alone are not enough.
  const saeFacts = sae && [
    sae.fingerprint,
    sae.trainedWithBos,
    sae.network.transforms,
    "k" in sae.network.activation && sae.network.activation.k,
  ];
  const modelFacts = [
    deepest ?? (await computeFingerprint([config.configFile, model.tokenizerFile])),
    ...listTemplateFacts(model),
  ];
  let tokenizer: Promise<Tokenizer> | undefined;
  return {
    fingerprint: sha256(
      JSON.stringify([
        modelFacts,
        adapters.map(({ name, fingerprint }) => fingerprint ?? name),
        hook,
        otherHooks,
        saeInput,
        saeFacts,
      ]),
    ),
    model,
    weights,
    adapters,
    hook,
    otherHooks,
    sae,
    saeInput,
    featureNotes,
    descriptions: new Descriptions(featureNotes),
    chatTemplate: compileChatTemplate(model),
    tokenizer: () => (tokenizer ??= Tokenizer.load(model.tokenizerFile)),
  };
}

/** One after the other, since each may ask the user about a download. */
async function inTurn<Item, Result>(items: readonly Item[], work: (item: Item) => Promise<Result>): Promise<Result[]> {
  const results: Result[] = [];
  for (const item of items) results.push(await work(item));
  return results;
}
