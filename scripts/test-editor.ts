/**
 * Tests the packaged extension in a real VS Code. The suite for the extension host runs in desktop VS Code, or
 * in code-server where that cannot be downloaded. The tests that look at the screen need code-server and Chromium.
 */
import { mkdirSync, mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import path from "node:path";
import { downloadAndUnzipVSCode, resolveCliPathFromVSCodeExecutablePath, runTests } from "@vscode/test-electron";
import spawn from "cross-spawn";
import { buildSync } from "esbuild";
import { engines } from "../package.json";
import { findChromium, openBrowser } from "./editor/browser";
import { startCodeServer } from "./editor/code-server";
import { findProgram } from "./editor/programs";
import { buildVsix } from "./packaging/vsix";

const scratch = mkdtempSync(path.join(tmpdir(), "tracescope-editor-"));
const [profile, workspace, driver] = ["profile", "work space", "driver"].map((name) => path.join(scratch, name));
const suite = path.join(driver, "suite.js");
const env = { TRACESCOPE_CACHE: path.join(scratch, "cache"), TRACESCOPE_ROOT: process.cwd() };
const SUITE_LIMIT_MS = 600_000;

/** VS Code runs tests only for an extension in development. An empty one serves, so that the VSIX is what is tested. */
function buildDriver(): void {
  mkdirSync(workspace);
  buildSync({
    entryPoints: ["test/editor/host-suite.ts"],
    outfile: suite,
    bundle: true,
    platform: "node",
    external: ["vscode"],
  });
  const manifest = {
    name: "driver",
    publisher: "test",
    version: "0.0.0",
    engines: { vscode: engines.vscode },
    main: "suite.js",
  };
  writeFileSync(path.join(driver, "package.json"), JSON.stringify(manifest));
}

async function inDesktop(vscodeExecutablePath: string, vsix: string): Promise<number> {
  const folders = [
    `--user-data-dir=${path.join(profile, "data")}`,
    `--extensions-dir=${path.join(profile, "extensions")}`,
  ];
  spawn.sync(resolveCliPathFromVSCodeExecutablePath(vscodeExecutablePath), [...folders, "--install-extension", vsix], {
    stdio: "inherit",
  });
  const launchArgs = [workspace, ...folders];
  return runTests({
    vscodeExecutablePath,
    launchArgs,
    extensionDevelopmentPath: driver,
    extensionTestsPath: suite,
    extensionTestsEnv: env,
  });
}

async function inCodeServer(vsix: string): Promise<number> {
  const server = await startCodeServer({ profile, vsix, env });
  const { page, close } = await openBrowser(server);
  try {
    await page.exposeFunction("codeAutomationLog", (level: string, parts: unknown[]) => {
      if (level === "error" || /^(not )?ok |passed/.test(parts.join(" "))) console.log(...parts);
    });
    const exit = new Promise<number>((resolve, reject) => {
      page.exposeFunction("codeAutomationExit", resolve).catch(reject);
      setTimeout(() => reject(new Error("The suite did not end.")), SUITE_LIMIT_MS).unref();
    });
    await page.goto(
      server.buildUrl(workspace, {
        extensionDevelopmentPath: server.buildUri(driver),
        extensionTestsPath: server.buildUri(suite),
      }),
    );
    return await exit;
  } finally {
    await close();
    await server.stop();
  }
}

async function main(): Promise<number> {
  const vsix = await buildVsix();
  buildDriver();
  // This downloads the model, so that no question about it stops a test.
  const warmUp = spawn.sync(process.execPath, ["dist/cli/main.js", "score", "media/demo/type-here.trace", "--json"], {
    stdio: "inherit",
    env: { ...process.env, ...env },
  });
  if (warmUp.status !== 0) return 1;

  const desktop = process.argv.includes("--code-server")
    ? undefined
    : await downloadAndUnzipVSCode().catch(() => undefined);
  console.log(`Testing in ${desktop ? "desktop VS Code" : "code-server"}.`);
  const status = await (desktop ? inDesktop(desktop, vsix) : inCodeServer(vsix));
  if (status !== 0) return status;
  if (!findProgram("code-server") || !findChromium()) {
    console.log("The tests of the screen did not run: they need code-server and Chromium.");
    return 0;
  }
  const screen = spawn.sync("npx", ["vitest", "run", "--mode", "screen"], {
    stdio: "inherit",
    env: { ...process.env, TRACESCOPE_VSIX: vsix },
  });
  return screen.status ?? 1;
}

void main()
  .then((status) => (process.exitCode = status))
  .finally(() => rmSync(scratch, { recursive: true, force: true, maxRetries: 3 }));
