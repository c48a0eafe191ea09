import { describeSending, type Endpoint, problemWithAddress } from "../protocol/endpoint";
import { UsageError } from "../store/errors";
import type { EndpointInput } from "./inputs";
import type { Task } from "./task";

/** Naming an endpoint counts as consent, so the user gets a notice of what is sent, and no question. */
export function resolveEndpoint(input: EndpointInput, task: Task, what = "the questions' text"): Endpoint | undefined {
  const { endpoint: url, endpointModel: model, endpointKey: key, concurrency, timeout, answerTokens } = input;
  if (url === undefined) {
    if ((model ?? concurrency ?? timeout ?? answerTokens) === undefined) return undefined;
    throw new UsageError("The endpoint options need --endpoint URL.");
  }
  const problem = problemWithAddress(url);
  if (problem) throw new UsageError(problem);
  task.onInfo(describeSending(what, url));
  return { url, model, key, concurrency, timeoutSeconds: timeout, answerTokens };
}
