import { type LogOutputChannel, window } from "vscode";
import { maskEndpointKey } from "../../protocol/endpoint";

/** At its most verbose, the language client logs whole requests, and some hold an endpoint's key. */
export function logWithoutKeys(): Record<"outputChannel" | "traceOutputChannel", LogOutputChannel> {
  const log = window.createOutputChannel("Trace Scope", { log: true });
  const trace = (message: string) => log.trace(maskEndpointKey(message));
  return {
    outputChannel: log,
    traceOutputChannel: Object.create(log, { trace: { value: trace } }) as LogOutputChannel,
  };
}
