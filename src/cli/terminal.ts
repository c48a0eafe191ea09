import { once } from "node:events";
import { fstatSync, writeFileSync } from "node:fs";
import { clearLine, cursorTo } from "node:readline";
import chalk from "chalk";
import { showControls } from "../protocol/wording";
import { describeProgress, writeFailure } from "../api/front-end";
import type { Progress } from "../api";

const REDRAW_MS = 100;
/** Where stderr is a log, a line of progress now and then is enough. */
const LOG_EVERY_MS = 10_000;

let drawnAt = performance.now();
let isDrawn = false;

/** What chalk writes. It can tint text, and do nothing else. */
// eslint-disable-next-line no-control-regex
const COLOUR = /(\u001B\[[\d;]*m)/;

/** Results go to stdout. No control character but a colour gets through, and callers keep those out of users' text. */
export function print(line: string): void {
  clearProgress();
  const parts = line.split(COLOUR).map((part, at) => (at % 2 === 1 && chalk.level > 0 ? part : showControls(part)));
  const text = `${parts.join("")}\n`;
  if (!fstatSync(process.stdout.fd).isFile()) return void process.stdout.write(text);
  try {
    // To a file, Node's stream calls write(2) once. On a full disk that writes a part, and is no error.
    writeFileSync(process.stdout.fd, text);
  } catch (error) {
    throw writeFailure("the output", error);
  }
}

/** Waits for a slow reader of stdout, so that what is printed does not pile up in memory. */
export async function drained(): Promise<void> {
  if (process.stdout.writableNeedDrain) await once(process.stdout, "drain");
}

/** JSON leaves the C1 controls as they are, and some terminals obey them. */
export function printJson(value: unknown): void {
  print(
    JSON.stringify(value).replace(
      /[\u007F-\u009F\u2028-\u202E\u2066-\u2069]/g,
      (character) => `\\u${character.charCodeAt(0).toString(16).padStart(4, "0")}`,
    ),
  );
}

export function note(message: string): void {
  clearProgress();
  process.stderr.write(`${showControls(message)}\n`);
}

/** Names some input that could not be used, and lets the rest go on. */
export function problem(message: string): void {
  note(message);
  process.exitCode = 1;
}

export function showProgress(progress: Progress): void {
  const now = performance.now();
  if (now - drawnAt < (process.stderr.isTTY ? REDRAW_MS : LOG_EVERY_MS)) return;
  drawnAt = now;
  const line = showControls(describeProgress(progress));
  clearProgress();
  isDrawn = process.stderr.isTTY;
  process.stderr.write(isDrawn ? line.slice(0, (process.stderr.columns || 80) - 1) : `${line}\n`);
}

export function clearProgress(): void {
  if (!isDrawn) return;
  cursorTo(process.stderr, 0);
  clearLine(process.stderr, 0);
  isDrawn = false;
}

/** Turns the first Ctrl+C into a cancellation, for a command that has files of its own to clear away. */
export function interruption(): AbortSignal {
  const controller = new AbortController();
  process.once("SIGINT", () => controller.abort());
  return controller.signal;
}
