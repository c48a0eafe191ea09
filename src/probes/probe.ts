import { BUNDLED, BUNDLED_SAE_FOLDER } from "../lenses/bundled";
import { getDumpPooling } from "../lenses/dump-lens";
import type { Lens, LensOutline } from "../lenses/lens";
import { LAYOUT } from "../readings/reading-cache";
import type { Token } from "../readings/tokens";
import { findPercentile } from "../stats/percentiles";
import { scatter } from "../stats/matrix";
import { InputError } from "../store/errors";
import { sha256 } from "../store/hash";
import { isSameName } from "../store/repository";
import { type Role, ROLES, SCORED_ROLES } from "../traces/trace";
import { computeShifts } from "./encoding";
import type { ProbeFile } from "./probe-file";
import { areIndices } from "./recipe";

/** A probe that has been found to belong to its lens. */
export interface Probe extends Omit<ProbeFile, "weights" | "query" | "features"> {
  /** One for each of the lens's activations or features. */
  readonly weights: Float64Array;
  readonly query?: Float64Array;
  /** Whether the lens has other adapters than the probe was trained under. */
  readonly isTransfer: boolean;
  /** Under the `shifted` encoding, each feature's threshold. */
  readonly shifts?: Float32Array;
}

export type TokenRule = Pick<ProbeFile, "roles" | "tokens">;

export function isScoredRole(role: Role, { roles, tokens }: TokenRule): boolean {
  return (roles ?? (tokens === "all" ? ROLES : SCORED_ROLES)).includes(role);
}

/** As far as the text decides it. Which tokens are attention sinks shows only in a reading. */
export function isScored({ place }: Token, position: number, rule: TokenRule = {}): boolean {
  if (rule.tokens === "all") return !place || isScoredRole(place.role, rule);
  return position > 0 && place !== undefined && isScoredRole(place.role, rule);
}

/** A probe of another lens is refused, as its scores would look right and mean nothing. This much needs no weights. */
export function checkProbeFits(file: ProbeFile, { model, hook, resolveHook }: LensOutline): void {
  const isOtherModel = !isSameName(file.model, model);
  // With fingerprints, another name may yet be the same model. But not if it has another width.
  const hasOtherWidth = file.input === "residual" && !file.features && file.weights.length !== hook.width;
  if (isOtherModel && (!file.fingerprints || hasOtherWidth)) throw buildLensMismatchError(file, file.model, model);
  if (resolveHook(file.hook).name !== hook.name)
    throw isOtherModel
      ? buildLensMismatchError(file, file.model, model)
      : buildLensMismatchError(file, file.hook, hook.name);
}

/** For a lens whose outline has passed {@link checkProbeFits}. */
export function bindProbe(file: ProbeFile, lens: Lens): Probe {
  const refuse = (reason: string) => new InputError(`The probe "${file.name}" ${reason}.`);
  checkContents(file, lens);
  checkPooledRule(lens, file, `The probe "${file.name}"`);
  const width = file.input === "residual" ? lens.hook.width : lens.sae?.network.features;
  if (width === undefined)
    throw refuse('reads features, but the lens has no SAE. Name one in its "sae", or with --sae');

  const indices = file.features ?? Array.from({ length: width }, (_, index) => index);
  if (indices.length !== file.weights.length) {
    const counted = file.features ? 'entries in "features"' : file.input === "residual" ? "activations" : "features";
    throw refuse(`has ${file.weights.length} weights for ${indices.length} ${counted}`);
  }
  if (!areIndices(indices, width)) {
    throw refuse(`needs "features" that are distinct whole numbers from 0 to ${width - 1}`);
  }
  const weights = scatter(file.weights, indices, width);
  const query = file.query && scatter(file.query, indices, width);
  // Other adapters move the scores of ordinary traces too.
  const calibration = file.calibration?.adapters === hashAdapters(lens) ? file.calibration : undefined;
  return {
    ...file,
    weights,
    query,
    calibration,
    isTransfer: !hasSameAdapters(file, lens),
    shifts: computeShifts(file, lens),
  };
}

/** These change no score, but for the weights, which are hashed as bytes. `training` is most of a probe's size. */
const NOT_SCORING = ["path", "name", "threshold", "calibration", "receipt", "training", "report", "weights", "shifts"];

/** The key of a probe's cached scores. @param lensKey A hash of all but the trace and the probe that changes the numbers. */
export function hashScoring(probe: Probe, lensKey: string): string {
  const parts = Object.entries(probe).filter(([key]) => !NOT_SCORING.includes(key));
  return sha256(JSON.stringify([LAYOUT, lensKey, parts, Buffer.from(probe.weights.buffer).toString("base64")]));
}

/** Undefined for a lens that has none. */
export function hashAdapters({ adapters }: Lens): string | undefined {
  const names = adapters.map(({ fingerprint, name }) => fingerprint ?? name);
  return names.length > 0 ? sha256(names.join()).slice(0, 16) : undefined;
}

/** The percentage of ordinary traces that score lower than a whole trace does. Null unless the probe is calibrated. */
export function computePercentile({ calibration }: Pick<Probe, "calibration">, score: number | null): number | null {
  return calibration && score !== null ? findPercentile(calibration.quantiles, score) : null;
}

export type PooledRule = TokenRule & Partial<Pick<ProbeFile, "input" | "pooling">>;

/** Pooled activations give a score only under the same rule that they were pooled by. */
export function suitsPooling(pooled: string | undefined, { input, pooling, roles, tokens }: PooledRule): boolean {
  const hasUsualRoles = ROLES.every((role) => isScoredRole(role, { roles }) === SCORED_ROLES.includes(role));
  return !pooled || (input === "residual" && pooling === pooled && hasUsualRoles && !tokens);
}

export function checkPooledRule(lens: Lens, rule: PooledRule, subject = "This"): void {
  const pooled = getDumpPooling(lens);
  if (pooled && !suitsPooling(pooled, rule))
    throw new InputError(
      `${subject} needs each token, and the dump holds only the ${pooled} of each trace's activations, over the ` +
        `usual roles. Use ${pooled} pooling on those, or export again with --pooling none.`,
    );
}

/** The keys by which a probe names the lens that it is made for. */
export function buildLensKeys({ model, adapters, hook, sae }: Lens, input: ProbeFile["input"]) {
  const read = input === "features" ? sae : undefined;
  return {
    model: model.name,
    adapters: adapters.length > 0 ? adapters.map(({ name }) => name) : undefined,
    hook: hook.name,
    sae: read?.name === BUNDLED_SAE_FOLDER ? BUNDLED : read?.name,
    fingerprints: model.fingerprint
      ? { model: model.fingerprint, adapters: listFingerprints(adapters), sae: read?.fingerprint }
      : undefined,
  };
}

/** Undefined where one of them is known only by its name. */
function listFingerprints(adapters: Lens["adapters"]): string[] | undefined {
  const known = adapters.flatMap(({ fingerprint }) => fingerprint ?? []);
  return known.length === adapters.length ? known : undefined;
}

function hasSameAdapters({ adapters, fingerprints }: ProbeFile, lens: Lens): boolean {
  const own = listFingerprints(lens.adapters);
  if (fingerprints?.adapters && own) return fingerprints.adapters.join() === own.join();
  const names = adapters ?? [];
  return (
    names.length === lens.adapters.length && names.every((name, index) => isSameName(name, lens.adapters[index].name))
  );
}

function checkContents(file: ProbeFile, { model, weights, sae }: Lens): void {
  const { fingerprints } = file;
  // A probe that was trained beside deeper hooks may have the fingerprint of their shards too.
  const isSameModel = (stored: string) =>
    model.fingerprint ? [model.fingerprint, weights?.fingerprint].includes(stored) : isSameName(file.model, model.name);
  if (fingerprints && !isSameModel(fingerprints.model)) throw buildLensMismatchError(file, file.model, model.name);
  if (file.input === "residual" || !sae) return;
  const saeName = file.sae === BUNDLED ? BUNDLED_SAE_FOLDER : (file.sae ?? sae.name);
  if (fingerprints?.sae ? fingerprints.sae !== sae.fingerprint : !isSameName(saeName, sae.name))
    throw buildLensMismatchError(file, saeName, sae.name);
}

function buildLensMismatchError({ name }: ProbeFile, wanted: string, actual: string): InputError {
  const other = isSameName(wanted, actual) ? `another version of ${wanted}` : `${wanted}, not ${actual}`;
  return new InputError(
    `The probe "${name}" was made for ${other}. A probe runs only on its own lens. Use that lens, or train a probe on this one.`,
  );
}

/** The lens that a probe reads, as `tracescope.json` names one. */
export function pickLensParts({ model, adapters, hook, sae }: Pick<ProbeFile, "model" | "adapters" | "hook" | "sae">) {
  return { model, adapters: adapters ?? undefined, hook, sae: sae ?? undefined };
}
