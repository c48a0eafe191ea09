/** Opens the demo in VS Code, else in code-server, else in the terminal. */
import path from "node:path";
import spawn from "cross-spawn";
import { startCodeServer } from "./editor/code-server";
import { findProgram } from "./editor/programs";
import { buildVsix } from "./packaging/vsix";

const folder = path.resolve("media", "demo");
const demo = path.join(folder, "model-written.jsonl");

function run(program: string, ...args: string[]): void {
  process.exitCode = spawn.sync(program, args, { stdio: "inherit" }).status ?? 1;
}

async function main(): Promise<void> {
  if (findProgram("code")) {
    console.log("Opening the demo in VS Code. Click a trace in the Trace Scope view.");
    run("code", "--new-window", `--extensionDevelopmentPath=${process.cwd()}`, folder, demo);
  } else if (findProgram("code-server")) {
    const server = await startCodeServer({ profile: path.resolve(".tools", "demo-profile"), vsix: await buildVsix() });
    console.log(`\nOpen this address, and click a trace in the Trace Scope view. Ctrl+C stops the server.\n`);
    console.log(`${server.buildUrl(folder, { openFile: server.buildUri(demo) })}\n\nPassword: ${server.password}`);
    for (const signal of ["SIGINT", "SIGTERM", "SIGHUP"]) process.once(signal, () => void server.stop());
  } else {
    console.log(
      "Neither code nor code-server is on the PATH, so here is the demo in the terminal. Its traces are model-written.\n",
    );
    run(process.execPath, "dist/cli/main.js", "inspect", demo, "--top", "3");
    console.log(
      "\nFor hovers and the chart, install VS Code (https://code.visualstudio.com) or code-server, and run npm start again.",
    );
  }
}

void main();
