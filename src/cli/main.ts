import { Command, CommanderError } from "commander";
import { version } from "../../package.json";
import { showControls } from "../analysis/wording";
import { getErrorCode, InputError, isCancellation, getErrorMessage, UsageError } from "../store/errors";
import { auditCommand } from "./commands/audit";
import { askCommand } from "./commands/ask";
import { datasetsCommand } from "./commands/datasets";
import { doctorCommand } from "./commands/doctor";
import { exportCommand } from "./commands/export";
import { featuresCommand } from "./commands/features";
import { inspectCommand } from "./commands/inspect";
import { lensesCommand } from "./commands/lenses";
import { lspCommand } from "./commands/lsp";
import { probeCommand } from "./commands/probe";
import { reviewCommand } from "./commands/review";
import { scoreCommand } from "./commands/score";
import { tracesCommand } from "./commands/traces";
import { clearProgress, note } from "./terminal";

const WRONG_CALL = 2;
const INTERRUPTED = 130;

const program = new Command("tracescope")
  .description("Read transcripts through a model: SAE features and probe scores for every token.")
  .version(version)
  // It quotes the argument that it refuses, which may be a file's name.
  .configureOutput({ outputError: (message, write) => write(showControls(message)) })
  .exitOverride();

for (const command of [
  tracesCommand,
  inspectCommand,
  scoreCommand,
  exportCommand,
  probeCommand,
  featuresCommand,
  auditCommand,
  askCommand,
  reviewCommand,
  datasetsCommand,
  lensesCommand,
  lspCommand,
  doctorCommand,
]) {
  program.addCommand(command.copyInheritedSettings(program));
  for (const subcommand of command.commands) subcommand.copyInheritedSettings(program);
}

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
