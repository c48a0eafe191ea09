import { execFileSync, spawn, spawnSync } from "node:child_process";
import { randomBytes } from "node:crypto";
import { once } from "node:events";
import { copyFileSync, mkdirSync, writeFileSync } from "node:fs";
import path from "node:path";
import { findProgram } from "./programs";

export interface CodeServer {
  readonly origin: string;
  readonly password: string;
  /** The address of a window on a folder. The payload holds options of VS Code's web workbench. */
  buildUrl(folder: string, payload?: Record<string, string>): string;
  /** How the workbench names a path on the server. */
  buildUri(file: string): string;
  /** Whether a process is running, and was started by this server, however indirectly. */
  owns(pid: number): boolean;
  stop(): Promise<void>;
}

interface Options {
  /** Holds the settings and the installed extension, apart from the user's own. */
  readonly profile: string;
  readonly vsix: string;
  readonly settings?: Record<string, unknown>;
  readonly env?: Record<string, string>;
  /** Whether folders open in Restricted Mode. */
  readonly asksForTrust?: boolean;
}

const QUIET_SETTINGS = {
  "workbench.startupEditor": "none",
  "workbench.secondarySideBar.defaultVisibility": "hidden",
  "chat.disableAIFeatures": true,
  "git.openRepositoryInParentFolders": "never",
};

/** Starts code-server on loopback, with the VSIX installed. It has a password, since it gives a shell to whoever gets in. */
export async function startCodeServer({
  profile,
  vsix,
  settings,
  env: extra,
  asksForTrust,
}: Options): Promise<CodeServer> {
  const program = findProgram("code-server");
  if (!program)
    throw new Error(
      "code-server is not on the PATH. conda-forge has it, and so does https://coder.com/docs/code-server.",
    );
  const password = randomBytes(12).toString("hex");
  const env = { ...process.env, ...extra, PASSWORD: password, EXTENSIONS_GALLERY: "{}" };
  const inProfile = (name: string) => path.join(profile, name);
  mkdirSync(inProfile("data/User"), { recursive: true });
  writeFileSync(inProfile("data/User/settings.json"), JSON.stringify({ ...QUIET_SETTINGS, ...settings }));
  writeFileSync(inProfile("config.yaml"), "auth: password\nbind-addr: 127.0.0.1:0\n");
  copyFileSync(vsix, inProfile("tracescope.vsix"));
  // The paths are relative, because conda-forge's launcher splits its arguments at spaces.
  const folders = ["--config", "config.yaml", "--user-data-dir", "data", "--extensions-dir", "extensions"];
  execFileSync(program, [...folders, "--install-extension", "./tracescope.vsix", "--force"], { env, cwd: profile });

  const flags = [
    "--disable-telemetry",
    "--disable-update-check",
    ...(asksForTrust ? [] : ["--disable-workspace-trust"]),
  ];
  const child = spawn(program, [...folders, ...flags], {
    env,
    cwd: profile,
    stdio: ["ignore", "pipe", "pipe"],
    detached: true,
  });
  let complaints = "";
  child.stderr.on("data", (bytes: Buffer) => (complaints += bytes.toString()));
  const exited = once(child, "exit");
  // Its extension hosts would outlive it, so the whole process group is ended.
  const kill = () =>
    child.exitCode === null && child.signalCode === null && child.pid && process.kill(-child.pid, "SIGKILL");
  process.once("exit", kill);
  const port = await new Promise<string>((resolve, reject) => {
    child.stdout.on("data", (bytes: Buffer) => {
      const found = /listening on http:\/\/127\.0\.0\.1:(\d+)/.exec(bytes.toString());
      if (found) resolve(found[1]);
    });
    exited.then(() => reject(new Error(`code-server ended before it listened. ${complaints}`)), reject);
  });

  const origin = `http://localhost:${port}`;
  return {
    origin,
    password,
    buildUrl: (folder, payload = {}) =>
      `${origin}/?${new URLSearchParams({ folder, payload: JSON.stringify(Object.entries(payload)) }).toString()}`,
    buildUri: (file) => `vscode-remote://localhost:${port}${encodeURI(file)}`,
    owns: (pid) =>
      Number(spawnSync("ps", ["-o", "pgid=", "-p", String(pid)], { encoding: "utf8" }).stdout) === child.pid,
    async stop() {
      kill();
      await exited;
    },
  };
}
