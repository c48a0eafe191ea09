import { type ChildProcess, fork, spawnSync } from "node:child_process";
import { on } from "node:events";
import path from "node:path";
import { formatBytes } from "../../src/store/units";
import type { Reading } from "./readers";
import type { ReaderName } from "./samples";

export interface TrialInput {
  readonly reader: ReaderName;
  readonly file: string;
}

export type Outcome = Reading | { readonly fault: string };

export interface Caps {
  /** Of processor time for one file, which a busy machine does not stretch. */
  readonly seconds: number;
  readonly bytes: number;
}

const WATCH_MS = 500;
/** For a reader that waits for something that never comes. */
const IDLE_MS = 150_000;

export interface Reply {
  readonly outcome: Outcome;
  /** The processor time of the process so far, and the most memory that it has had. */
  readonly used: Caps;
}

/** Runs readers in a child process under caps, and starts another after one has been broken. */
export class Cage {
  private child?: ChildProcess;
  private secondsUsed = 0;

  constructor(
    private readonly caps: Caps,
    private readonly cache: string,
  ) {}

  async read(input: TrialInput): Promise<Outcome> {
    const child = (this.child ??= await this.start());
    const began = performance.now();
    const excess = ({ seconds, bytes }: Caps) =>
      bytes > this.caps.bytes
        ? { fault: `memory: over ${formatBytes(this.caps.bytes)}` }
        : seconds - this.secondsUsed > this.caps.seconds || performance.now() - began > IDLE_MS
          ? { fault: `hang: over ${this.caps.seconds} s` }
          : undefined;
    let watch: NodeJS.Timeout | undefined;
    const outcome = await new Promise<Outcome>((resolve) => {
      const stop = (fault: Outcome) => (this.close(), resolve(fault));
      watch = setInterval(() => {
        const fault = excess(measureUsage(child));
        if (fault) stop(fault);
      }, WATCH_MS);
      child.on("exit", (code, signal) => stop({ fault: `crash: the process ended with ${signal ?? String(code)}` }));
      child.on("message", ({ outcome: own, used }: Reply) => {
        const fault = excess(used);
        this.secondsUsed = used.seconds;
        return fault ? stop(fault) : resolve(own);
      });
      child.send(input);
    });
    clearInterval(watch);
    child.removeAllListeners("exit").removeAllListeners("message");
    return outcome;
  }

  close(): void {
    this.child?.kill("SIGKILL");
    this.child = undefined;
  }

  /** The time that it takes to compile the readers counts against no file. */
  private async start(): Promise<ChildProcess> {
    const child = fork(path.join(__dirname, "caged.ts"), {
      execArgv: ["--require", "tsx/cjs"],
      // A damaged config may name any repository.
      env: { ...process.env, HF_HUB_OFFLINE: "1", TRACESCOPE_CACHE: this.cache },
      stdio: ["ignore", "ignore", "inherit", "ipc"],
    });
    for await (const [used] of on(child, "message", { close: ["exit"] }) as AsyncIterable<[Caps]>) {
      this.secondsUsed = used.seconds;
      return child;
    }
    throw new Error("The readers did not start.");
  }
}

/** `ps` writes the time as minutes and seconds, perhaps after hours. */
function measureUsage({ pid }: ChildProcess): Caps {
  const { stdout } = spawnSync("ps", ["-o", "rss=,time=", "-p", String(pid)], { encoding: "utf8" });
  const [kilobytes, ...time] = stdout
    .trim()
    .split(/[\s:]+/)
    .map(Number);
  return { bytes: 1024 * kilobytes, seconds: time.reduce((sum, part) => 60 * sum + part, 0) };
}
