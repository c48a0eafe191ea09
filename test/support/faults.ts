import { existsSync, readdirSync, readFileSync, rmSync, statSync, writeFileSync } from "node:fs";
import path from "node:path";
import { onTestFinished, vi } from "vitest";
import { runCli } from "./cli";
import { scratchFolder } from "./files";

const NODE_OPTIONS = `--require ${JSON.stringify(path.join(__dirname, "saboteur.cjs"))}`;

/** Puts the saboteur into each process that the test starts from here on. */
export function useSaboteur() {
  const order = path.join(scratchFolder(), "order");
  vi.stubEnv("NODE_OPTIONS", NODE_OPTIONS);
  vi.stubEnv("SABOTAGE_FILE", order);
  onTestFinished(() => vi.unstubAllEnvs());
  return {
    /** @param after How many pieces of work an engine does first. */
    arm(act, after = 0) {
      rmSync(`${order}.pid`, { force: true });
      writeFileSync(order, JSON.stringify({ act, after }));
    },
    /** The process id of the engine in which it struck, once it has. */
    struck: () => (existsSync(`${order}.pid`) && Number(readFileSync(`${order}.pid`, "utf8"))) || undefined,
  };
}

/** Runs the command line where no file can grow past so many bytes. */
export function runOnFullDisk(args, { room = 20_480, cwd = undefined } = {}) {
  const shell = ["sh", "-c", `ulimit -f ${room / 512} && exec "$@"`, "sh"];
  return runCli(args, {}, cwd, shell);
}

/** Everything below a folder, by name, with each file's bytes. */
export function readContents(folder) {
  const read = (file) => (statSync(file).isFile() ? readFileSync(file, "base64") : "a folder");
  return Object.fromEntries(
    readdirSync(folder, { recursive: true }).map((name) => [name, read(path.join(folder, name))]),
  );
}

/** A result without its id, and to two decimals: traces that are read in other company differ in their last digits. */
export const roughly = (result) =>
  JSON.stringify({ ...result, id: undefined }, (_, value) => (typeof value === "number" ? value.toFixed(2) : value));
