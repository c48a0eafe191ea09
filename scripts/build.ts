/** Bundles each program into dist/, and writes the JSON schemas that the editor completes from. */
import { mkdirSync, readdirSync, rmSync, writeFileSync } from "node:fs";
import { build, type BuildOptions, type Plugin } from "esbuild";
import * as z from "zod";
import { buildCatalog, listOperations } from "../src/api/catalog";
import { workspaceSchema } from "../src/lenses/workspace";
import { probeSchema } from "../src/probes/probe-file";
import { CATALOG_FILE } from "../src/protocol/operations";
import { planSchema } from "../src/review/folder";
import * as STUDIES from "../src/studies";
import { NODE_BUNDLE } from "./packaging/bundling";
import { buildNotices } from "./packaging/notices";

const isMinified = !process.argv.includes("--debug");
const common = {
  bundle: true,
  outdir: "dist",
  // Names stay, for stack traces. `keepNames` would set one on each closure that is made, which slows every hot loop.
  minifyWhitespace: isMinified,
  minifySyntax: isMinified,
  metafile: true,
  sourcemap: true,
  logLevel: "warning",
} satisfies BuildOptions;
const node = { ...common, ...NODE_BUNDLE };

/** The studies load the library as any user's code does. */
const onTheLibrary: Plugin = {
  name: "on the library",
  setup: (bundler) => bundler.onResolve({ filter: /^(?:\.\.\/)+api$/ }, () => ({ path: "./index.js", external: true })),
};

async function main(): Promise<void> {
  rmSync("dist", { recursive: true, force: true });
  const views = readdirSync("webview", { withFileTypes: true }).filter((entry) => entry.isDirectory());
  const bundles = await Promise.all([
    build({ ...node, entryPoints: { "cli/main": "src/cli/main.ts" }, banner: { js: "#!/usr/bin/env node" } }),
    build({
      ...node,
      entryPoints: {
        "extension/main": "src/extension/main.ts",
        "engine/main": "src/engine/process/main.ts",
        "engine/worker": "src/engine/process/worker.ts",
        "jobs/main": "src/analysis/jobs/main.ts",
        "vllm/unpack-thread": "src/sources/vllm/unpack-thread.ts",
      },
    }),
    build({ ...node, entryPoints: { "library/index": "src/api/index.ts" }, external: ["zod"] }),
    build({
      ...node,
      entryPoints: { "library/studies": "src/studies/index.ts" },
      external: ["zod"],
      plugins: [onTheLibrary],
    }),
    build({
      ...common,
      entryPoints: views.flatMap(({ name }) => [`webview/${name}/main.ts`, `webview/${name}/style.css`]),
      outbase: "webview",
    }),
    // These are copied into an exported report, which has no map beside it.
    build({
      ...common,
      sourcemap: false,
      entryPoints: {
        "exported/main": "webview/result/exported.ts",
        "exported/style": "webview/result/exported.css",
      },
    }),
  ]);

  const metafiles = bundles.map(({ metafile }) => metafile);
  writeFileSync(
    "dist/THIRD-PARTY-NOTICES.txt",
    buildNotices(metafiles, ["onnxruntime-common", "onnxruntime-node", "tokenizers"]),
  );

  writeFileSync(CATALOG_FILE, JSON.stringify(buildCatalog(listOperations(STUDIES))));

  mkdirSync("dist/schemas");
  for (const [name, schema] of Object.entries({ probe: probeSchema, workspace: workspaceSchema, review: planSchema })) {
    writeFileSync(
      `dist/schemas/${name}.json`,
      JSON.stringify(z.toJSONSchema(schema, { io: "input", target: "draft-7", unrepresentable: "any" })),
    );
  }
}

void main();
