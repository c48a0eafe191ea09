import { cpSync, readFileSync } from "node:fs";
import { fixture, readJsonFile, scratchFolder, writeFile } from "./files";
import { TINY_MODEL, tinyProbe } from "./lens";

export const dumpFixture = (...parts) => fixture("dumps", ...parts);

/** From transformers: each trace's mean score of its reply, at the outputs of blocks 0 and 1. */
export const { scores: EXPECTED } = readJsonFile(dumpFixture("expected.json"));
const { weights } = readJsonFile(dumpFixture("expected.json"));

export const probeAt = (layer, changes = {}) =>
  tinyProbe({ hook: `blocks.${layer}.hook_resid_post`, weights, bias: 0, ...changes });

/** What vLLM's files do not say of themselves. */
export const NAMED = { model: TINY_MODEL, hook: "blocks.1.hook_resid_pre,blocks.2.hook_resid_pre" };

export function copyOfDump(name) {
  const folder = scratchFolder();
  cpSync(dumpFixture(name), folder, { recursive: true });
  return folder;
}

/** A copy of one of vLLM's files. `change` gets its header, and each tensor's bytes by name. */
export function editedDump(change, { id = "t0", folder = scratchFolder() } = {}) {
  const bytes = readFileSync(dumpFixture("vllm", `${id}.safetensors`));
  const start = 8 + Number(bytes.readBigUInt64LE());
  const [header, data] = [JSON.parse(bytes.toString("utf8", 8, start)), bytes.subarray(start)];
  change(header, (name) => data.subarray(...header[name].data_offsets));
  const json = Buffer.from(JSON.stringify(header));
  const length = Buffer.alloc(8);
  length.writeBigUInt64LE(BigInt(json.length));
  return writeFile(`${id}.safetensors`, Buffer.concat([length, json, data]), folder);
}
