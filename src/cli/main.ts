import { Command, CommanderError } from "commander";
import { version } from "../../package.json";
import { getErrorCode, getErrorMessage, isCancellation, listOperations } from "../api/front-end";
import * as STUDIES from "../studies";
import { showControls } from "../protocol/wording";
import { InputError, UsageError } from "../api";
import { continueCommand } from "./commands/continue";
import { lspCommand } from "./commands/lsp";
import { createOperationCommand } from "./operation-command";
import { clearProgress, note } from "./terminal";

const WRONG_CALL = 2;
const INTERRUPTED = 130;

const program = new Command("tracescope")
  .description("Read transcripts through a model: SAE features and probe scores for every token.")
  .version(version)
  .configureHelp({ sortSubcommands: true })
  // It quotes the argument that it refuses, which may be a file's name.
  .configureOutput({ outputError: (message, write) => write(showControls(message)) })
  .exitOverride();

/** The commands that only hold others. */
const GROUPS: Readonly<Partial<Record<string, string>>> = {
  probe: "train, evaluate, calibrate, sweep, compare and import probes",
  features: "explore the features of a lens's SAE",
  triage: "confirm or reject a scan's hits, and train a probe on them",
  review: "find disputed labels, vote on them, and settle them",
  ask: "put questions to a model, and keep its answers as traces",
};

function register(words: string, command: Command): void {
  const [name, subcommand] = words.split(" ") as [string, string?];
  const parent =
    subcommand === undefined
      ? program
      : (program.commands.find((one) => one.name() === name) ?? program.command(name).description(GROUPS[name] ?? ""));
  parent.addCommand(command.copyInheritedSettings(program));
  for (const own of command.commands) own.copyInheritedSettings(program);
}

for (const operation of listOperations(STUDIES)) register(operation.spec.command, createOperationCommand(operation));
register("ask continue", continueCommand);
register("lsp", lspCommand);

function fail(error: unknown): void {
  if (error instanceof CommanderError) {
    process.exitCode = error.exitCode === 0 ? 0 : WRONG_CALL;
    return;
  }
  if (isCancellation(error)) {
    process.exitCode = INTERRUPTED;
    return;
  }
  // A stack is for our own bugs. Bad input and the system's refusals speak for themselves.
  const isBug = error instanceof Error && !(error instanceof InputError) && !getErrorCode(error);
  note(isBug && error.stack ? error.stack : getErrorMessage(error));
  process.exitCode = error instanceof UsageError ? WRONG_CALL : 1;
}

// Under `ulimit -f` a write then fails and is reported. Node ignores the signal, but signal-exit would raise it again.
process.on("SIGXFSZ", () => undefined);

process.stdout.on("error", (error) => {
  // A reader such as `head` has seen enough.
  if (getErrorCode(error) !== "EPIPE") fail(error);
  process.exit();
});

// Left to itself, commander would take desktop VS Code's Electron for an app, and read the arguments one place off.
void program.parseAsync(process.argv, { from: "node" }).catch(fail).finally(clearProgress);
