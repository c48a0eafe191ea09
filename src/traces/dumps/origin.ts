/** Which model a dump is of. */
import { existsSync } from "node:fs";
import path from "node:path";
import { resolveAlias } from "../../models/aliases";
import { TOKENIZER_FILE } from "../../models/model";
import { InputError } from "../../store/errors";
import type { DownloadHost } from "../../store/hub/repository";
import { jsonIn } from "../../store/json";
import { recallPlace } from "../../store/local-names";
import { locate, openRepository } from "../../store/repository";
import { getField } from "../fields";
import { type Mapping, Unmapped } from "../mapping";
import type { Member } from "../members";
import { isDumpFile } from "./dump";
import type { Dump } from "./metadata";
import { type DumpFile, openDumpFile } from "./dump-file";

/** The keys of the metadata that say what the activations are of. The others are the trace's fields. */
export const ORIGIN_KEYS = { model: ["model"], adapters: ["adapters", "adapter"], hooks: ["hooks", "hook"] };

/** What the file says takes precedence over what the user says of it. The lens is then checked against the result. */
export async function describeDump(file: string, opened: DumpFile, mapping: Mapping): Promise<Dump> {
  const { header, metadata, columns, precision } = opened;
  const readList = (keys: readonly string[]) => parseList(getField(metadata, ...keys));
  const stated = header?.lens.model ?? readList(ORIGIN_KEYS.model)?.at(0);
  const question = { dump: { hooks: columns.length, lacks: "model", stated } } as const;
  const folder = path.dirname(path.resolve(file));
  const find = async (name: string, given?: string) =>
    findPlace(name, folder, given) ?? (header && (await recallPlace(name, header.lens.fingerprint)));
  const model = stated === undefined ? mapping.dumpModel : await find(stated, mapping.dumpModel);
  if (model === undefined) {
    const unnamed = 'it does not say which model it is of. Name that with --model, or as "model" in its metadata';
    throw new Unmapped(stated === undefined ? unnamed : describeMissing(stated, "--model"), question);
  }
  const { dumpAdapters = [] } = mapping;
  const adapters = (header?.lens.adapters ?? readList(ORIGIN_KEYS.adapters))?.map(async (name, index) => {
    const place = await find(name, dumpAdapters.at(index));
    if (place === undefined) throw new InputError(describeMissing(name, "--adapter"));
    return place;
  });
  return {
    model: resolveAlias(model),
    adapters: adapters ? await Promise.all(adapters) : dumpAdapters,
    fingerprint: header?.lens.modelFingerprint,
    adapterFingerprints: header?.lens.adapterFingerprints,
    hooks: header?.lens.hooks ?? readList(ORIGIN_KEYS.hooks) ?? mapping.dumpHooks,
    widths: columns.map(({ width }) => width),
    precision,
    pooling: header?.pooling === "none" ? undefined : header?.pooling,
  };
}

/**
 * A folder is named as it was where the file was written. One that is given stands in for it only under that same name,
 * or a model that was trained further would pass for its base.
 */
function findPlace(name: string, folder: string, given = ""): string | undefined {
  const place = locate(name, folder);
  // From elsewhere, a path such as runs/7 looks like an id on the hub.
  if (!path.isAbsolute(place)) return given.endsWith(path.sep + place) ? given : place;
  if (existsSync(place)) return place;
  const steps = name.toLowerCase().split(/[\\/]/).filter(Boolean);
  const isInHubCache = steps.includes(`models--${given.toLowerCase().replace("/", "--")}`);
  return isInHubCache || steps.at(-1) === path.basename(given).toLowerCase() ? given : undefined;
}

function describeMissing(name: string, option: string): string {
  return `it is of ${name}, which is not on this machine. Give a folder or id of that name with ${option}`;
}

/** Metadata holds only strings, so a list comes as JSON, as Python prints one, or with commas. */
function parseList(value: unknown): string[] | undefined {
  if (typeof value !== "string" || !value.trim()) return undefined;
  const list = jsonIn(value.replaceAll("'", '"'));
  return (Array.isArray(list) ? list.map(String) : value.split(",")).map((item) => item.trim());
}

export async function fetchTokenizer(model: string, host: DownloadHost): Promise<string> {
  return (await openRepository(model, { ...host, skipsWeights: true }).fetch([TOKENIZER_FILE]))[0];
}

/** A scan can ask nobody, so the tokenizer that it will need is downloaded first. It reports a broken file itself. */
export async function prepareToScan({ file, mapping }: Member, host: DownloadHost): Promise<void> {
  if (!isDumpFile(file)) return;
  const model = await openDumpFile(file)
    .then(async (opened) => (opened.header ? undefined : (await describeDump(file, opened, mapping)).model))
    .catch((error: unknown) => (error instanceof InputError ? undefined : Promise.reject(error as Error)));
  if (model !== undefined) await fetchTokenizer(model, host);
}
