/** Packs gpu-kit/, which checks a Linux GPU host that has no network. docs/development.md says how. */
import { execFileSync } from "node:child_process";
import { cpSync, mkdirSync, mkdtempSync, readFileSync, rmSync, statSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import path from "node:path";
import { build } from "esbuild";
import { formatBytes } from "../../src/store/units";
import { NODE_BUNDLE } from "../packaging/bundling";

const KIT = "gpu-kit";

const FILES = [
  "dist/engine/main.js",
  "dist/engine/worker.js",
  "dist/THIRD-PARTY-NOTICES.txt",
  "media/neuronpedia/ids.json",
  "node_modules/onnxruntime-common/dist/cjs",
  "node_modules/onnxruntime-common/package.json",
  "node_modules/onnxruntime-node/bin/napi-v6/linux/x64/libonnxruntime.so.1",
  "node_modules/onnxruntime-node/bin/napi-v6/linux/x64/onnxruntime_binding.node",
  "node_modules/onnxruntime-node/dist",
  "node_modules/onnxruntime-node/package.json",
  "node_modules/tokenizers/index.js",
  "node_modules/tokenizers/package.json",
  "node_modules/tokenizers/tokenizers.linux-x64-gnu.node",
];

async function main(): Promise<void> {
  if (process.platform !== "linux" || process.arch !== "x64")
    throw new Error("The kit holds this machine's Node, so it has to be packed on Linux x64.");
  const stage = mkdtempSync(path.join(tmpdir(), "tracescope-kit-"));
  process.once("exit", () => rmSync(stage, { recursive: true }));
  for (const file of FILES) cpSync(file, path.join(stage, file), { recursive: true });
  execFileSync("strip", ["-o", path.join(stage, "node"), process.execPath]);
  cpSync("test/fixtures/models/llama/tokenizer.json", path.join(stage, "tokenizer.json"));
  const passages = JSON.parse(readFileSync("test/fixtures/prose.json", "utf8")) as string[];
  writeFileSync(path.join(stage, "prose.txt"), passages.join("\n"));
  const outfile = path.join(stage, "dist", KIT, "check.js");
  await build({ ...NODE_BUNDLE, entryPoints: ["scripts/gpu-kit/check.ts"], outfile });

  mkdirSync(KIT, { recursive: true });
  cpSync("scripts/gpu-kit/run.py", path.join(KIT, "run.py"));
  const archive = path.join(KIT, "kit.tar.xz");
  execFileSync("tar", ["-cf", archive, "-I", "xz --x86 --lzma2=preset=9", "-C", stage, "."], { stdio: "inherit" });
  console.log(`Copy ${KIT}/ (${formatBytes(statSync(archive).size)}) to the host, and run: python3 ${KIT}/run.py`);
}

void main();
