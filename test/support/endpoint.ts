import { json } from "node:stream/consumers";
import { onTestFinished } from "vitest";
import { listen } from "./hub";

/** A chat completion. Each of `tokens` is a text, or a text with the probabilities of its alternatives. */
export function completion(text, tokens = undefined, finish = "stop") {
  const getEntry = ([token, probability]) => ({ token, logprob: Math.log(probability) });
  const content = tokens
    ?.map((token) => (typeof token === "string" ? [token, { [token]: 1 }] : token))
    .map(([token, others]) => ({
      ...getEntry([token, others[token]]),
      top_logprobs: Object.entries(others).map(getEntry),
    }));
  return {
    choices: [
      { message: { role: "assistant", content: text }, finish_reason: finish, logprobs: content ? { content } : null },
    ],
  };
}

/** One of two answers, the first with this probability. */
export function either(first, second, probability) {
  const said = probability > 0.5 ? first : second;
  return completion(said, [[said, { [first]: probability, [second]: 1 - probability }]]);
}

export const fault = (status, message = "", headers = {}) => ({ status, headers, body: { error: { message } } });
export const NEVER = new Promise(() => undefined);

/**
 * An OpenAI-compatible server on loopback, for what a real one cannot be made to do.
 * @param answer Given the last message and the request, gives a {@link completion} or a {@link fault}.
 */
export async function startEndpoint(answer, onFinished = onTestFinished) {
  const endpoint = { models: [{ id: "mock" }], requests: [], underWay: 0, mostUnderWay: 0, answer };
  const origin = await listen(async (request, response) => {
    const send = ({ status = 200, headers = {}, body }) =>
      response.writeHead(status, headers).end(JSON.stringify(body));
    if (request.url === "/v1/models") return send(endpoint.models ? { body: { data: endpoint.models } } : fault(404));
    if (request.url !== "/v1/chat/completions") return send(fault(404));
    const body = await json(request);
    const prompt = body.messages.at(-1).content;
    endpoint.requests.push({ ...body, prompt, key: request.headers.authorization, at: Date.now() });
    endpoint.mostUnderWay = Math.max(endpoint.mostUnderWay, ++endpoint.underWay);
    const reply = await endpoint.answer(prompt, body);
    endpoint.underWay--;
    send("status" in reply ? reply : { body: reply });
  }, onFinished);
  return Object.assign(endpoint, { url: `${origin}/v1` });
}
