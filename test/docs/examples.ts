/** Runs the manual's shell examples. One runs on a tiny model unless a list here says what else it needs. */
import { spawnSync } from "node:child_process";
import { readFileSync } from "node:fs";
import path from "node:path";
import { fixture, jsonLines, ROOT, scratchFolder, writeFile } from "../support/files";
import { sycophancyRows } from "../support/sycophancy";

/** Parts of the commands that need real weights. `npm run test:published` runs these as they are written. */
export const NEEDS_REAL_MODEL = [
  "--lens smollm2-360m",
  "--model gpt2-small",
  "probe eval refusal",
  "--steer refusal",
  "features search",
  "tracescope doctor",
  "probe vectors mine.probe.json",
];

/** Parts of the commands that are only parsed, with what they need. */
export const NOT_RUN = {
  "tracescope datasets": "GitHub",
  "gold_106.json": "the public sets",
  "--per-question 5": "a quarter of an hour",
  "ordinary.jsonl": "hundreds of ordinary traces",
  "--endpoint ": "a server",
  "--vllm ": "a server",
  SLURM_ARRAY_TASK_ID: "Slurm",
  "export TRACESCOPE_CACHE=": "a shared disk",
  "ask fine-tune": "TRL",
  "--versus-adapter ./adapters/": "an adapter",
  "--versus-lens gloomy": "an adapter from TRL",
};

export const hasAny = (command, parts) => parts.some((part) => command.includes(part));

/** Commands of the shell's own that make the files which later ones read. */
export const isPreparation = (command) => /^(?:cp|echo) /.test(command);

function copyFirstRows(file, count, folder) {
  const rows = readFileSync(path.join(ROOT, file), "utf8").split("\n").slice(0, count);
  writeFile(file, jsonLines(...rows), folder);
}

/** A folder like a clone's root, with short files in place of those that the examples read. */
export function makeClone() {
  const folder = scratchFolder();
  copyFirstRows("media/demo/model-written.jsonl", 7, folder);
  copyFirstRows("media/training/alignment-faking-pairs.jsonl", 12, folder);
  writeFile(
    "media/probes/refusal.probe.json",
    readFileSync(path.join(ROOT, "media/probes/refusal.probe.json")),
    folder,
  );
  writeFile("political_typology.jsonl", jsonLines(...sycophancyRows()), folder);
  writeFile("probe.pkl", readFileSync(fixture("imports", "protocol-5.pkl")), folder);
  return folder;
}

export function runExample(command, folder) {
  const script = `tracescope() { "$NODE" "$CLI" "$@"; }\n${command}`;
  const program = { NODE: process.execPath, CLI: path.join(ROOT, "dist/cli/main.js") };
  // A page's later commands take their readings from the cache, as a user's do.
  const env = { ...process.env, ...program, FORCE_COLOR: "0", TRACESCOPE_CACHE_GB: "1" };
  return spawnSync("sh", ["-c", script], { cwd: folder, env, encoding: "utf8", maxBuffer: Infinity });
}
