import { type Command, InvalidArgumentError } from "commander";
import {
  describeSending,
  type Endpoint,
  ENDPOINT_DEFAULTS,
  KEY_VARIABLE,
  problemWithAddress,
} from "../protocol/endpoint";
import { UsageError } from "../store/errors";
import { note } from "./terminal";
import { wholeNumber } from "./trace-options";

export interface EndpointOptions extends Pick<Endpoint, "concurrency" | "answerTokens"> {
  readonly endpoint?: string;
  readonly endpointModel?: string;
  readonly timeout?: number;
}

export function countFromOne(value: string): number {
  if (wholeNumber(value) === 0) throw new InvalidArgumentError("It must be 1 or more.");
  return Number(value);
}

export function withEndpointOptions(command: Command): Command {
  const { concurrency, timeoutSeconds, answerTokens } = ENDPOINT_DEFAULTS;
  return command
    .optionsGroup(`Endpoint options (its key, if it needs one, is read from ${KEY_VARIABLE}):`)
    .option("--endpoint <url>", "an OpenAI-compatible server, such as http://localhost:8080/v1")
    .option("--endpoint-model <name>", "its model; by default the only one that it serves")
    .option("--concurrency <n>", `requests under way at once; by default ${concurrency}`, countFromOne)
    .option("--timeout <seconds>", `for each request; by default ${timeoutSeconds}`, countFromOne)
    .option(
      "--answer-tokens <n>",
      `the most it may write to reach an answer; by default ${answerTokens}`,
      countFromOne,
    );
}

/** Whoever names an endpoint agrees to its use, so they are told what is sent and no question is asked. */
export function parseEndpoint(options: EndpointOptions, what = "the questions' text"): Endpoint | undefined {
  const { endpoint: url, endpointModel: model, concurrency, timeout, answerTokens } = options;
  if (url === undefined) {
    if ((model ?? concurrency ?? timeout ?? answerTokens) === undefined) return undefined;
    throw new UsageError("The endpoint options need --endpoint URL.");
  }
  const problem = problemWithAddress(url);
  if (problem) throw new UsageError(problem);
  note(describeSending(what, url));
  return { url, model, concurrency, timeoutSeconds: timeout, answerTokens };
}
