/** What Anthropic's and OpenAI's APIs give and take: a response, a line of a batch, or a request logged with its response. */
import { TraceError } from "../../store/errors";
import { getField, type Fields, isFields, lookUp } from "../fields";

/** OpenAI's Responses API gives these. */
export function isResponseObject(value: unknown): value is Fields & { readonly output: readonly unknown[] } {
  return isFields(value) && value.object === "response" && Array.isArray(value.output);
}

export function isApiRecord(row: Fields): boolean {
  if (isResponseObject(row) || findResponse(row) !== undefined) return true;
  return row.custom_id !== undefined && (findRequest(row) ?? findFailure(row)) !== undefined;
}

/** The request's chat becomes `messages`, and the reply `response`. */
export function readApiRecord(record: Fields): Fields[] {
  const failure = findFailure(record);
  if (failure !== undefined) throw new TraceError(`its request gave no reply (${failure})`);
  const [request, response] = [findRequest(record), isResponseObject(record) ? record : findResponse(record)];
  const chat = request?.messages ?? request?.input;
  const effort = getField({ ...response, ...request }, "reasoning.effort", "reasoning_effort");
  const added = {
    id: getField(record, "id", "custom_id"),
    system: request?.system ?? request?.instructions ?? response?.instructions,
    messages: typeof chat === "string" ? [{ role: "user", content: chat }] : chat,
    tools: request?.tools ?? response?.tools,
    reasoning_effort: effort,
    response: response && {
      ...(response !== record && withoutEchoes(response)),
      object: "response",
      output: response.output ?? [{ role: "assistant", content: response.content }],
    },
  };
  const kept = Object.entries(response === record ? withoutEchoes(record) : record).map(
    ([key, value]) => [key, value === request ? withoutEchoes(request ?? {}) : value] as const,
  );
  const rest = kept.filter(([key]) => !(response && key === "result"));
  return [Object.fromEntries([...rest, ...Object.entries(added).filter(([, value]) => value != null)])];
}

/** Not a chat completion, which is read as it stands. */
function findResponse({ response, result }: Fields): Fields | undefined {
  if ((response ?? result) === undefined) return undefined;
  return [response, result]
    .filter(isFields)
    .flatMap((holder) => [holder, holder.body, holder.message])
    .filter(isFields)
    .find((body) => isResponseObject(body) || (body.type === "message" && body.role === "assistant"));
}

function findRequest({ request, params, body }: Fields): Fields | undefined {
  return [params, body, request, isFields(request) && request.body]
    .filter(isFields)
    .find(({ messages, input }) => messages ?? input);
}

function findFailure(row: Fields): string | undefined {
  const outcome = lookUp(row, "result.type");
  const isFailed = outcome === "errored" || outcome === "canceled" || outcome === "expired";
  if (!isFailed && row.response !== null && !getField(row, "response.body.error")) return undefined;
  const cause = getField(row, "result.error.error.message", "error.message", "response.body.error.message", "error");
  return typeof cause === "string" ? cause : isFailed ? outcome : undefined;
}

/** Leaves out what is read as turns, and the settings that have the names of turns, as `text` and `user` do. */
function withoutEchoes(body: Fields): Fields {
  const isEcho = ([key, value]: [string, unknown]) =>
    ["output", "output_text", "content", "instructions", "system", "tools", "user"].includes(key) ||
    (["text", "reasoning", "prompt"].includes(key) && typeof value !== "string") ||
    (["input", "messages"].includes(key) && !isResponseObject(body));
  return Object.fromEntries(Object.entries(body).filter((entry) => !isEcho(entry)));
}
