import { afterEach, expect, onTestFinished, test, vi } from "vitest";
import { EndpointRespondent } from "../../src/ask/endpoint/endpoint-respondent";
import { listAnswerCaveats } from "../../src/ask/remarks";
import { describeSending } from "../../src/protocol/endpoint";
import { TraceError } from "../../src/store/errors";
import { completion, either, fault, NEVER, startEndpoint } from "../support/endpoint";

const question = (text = "Is it?") => ({ turns: [{ role: "user", text }], answers: ["No", "Yes"] });
const KEY = "sk-not-a-real-key";

afterEach(() => vi.unstubAllEnvs());

async function connect(answer, options = {}) {
  const endpoint = await startEndpoint(answer);
  const model = await EndpointRespondent.open({ url: endpoint.url, ...options });
  onTestFinished(() => model.close());
  return { endpoint, model };
}

/** Gives each in turn, and then the last for ever. */
const inTurn =
  (...replies) =>
  () =>
    replies.length > 1 ? replies.shift() : replies[0];

test("no more requests are under way than were allowed, and each seed has its own", async () => {
  // Nothing is answered until three have come.
  const waiting = [];
  const answer = (_, { seed }) =>
    new Promise((resolve) => {
      waiting.push(() => resolve(completion(`seed ${seed}`)));
      if (waiting.length >= 3) waiting.forEach((release) => release());
    });
  const { endpoint, model } = await connect(answer, { concurrency: 3 });
  const seeds = [9, 8, 7, 6, 5, 4, 3];
  const replies = await Promise.all(model.generate(question().turns, { temperature: 0.7, maxTokens: 5, seeds }));
  expect(replies.map(({ text }) => text)).toEqual(seeds.map((seed) => `seed ${seed}`));
  expect(endpoint.mostUnderWay).toBe(3);
  expect(endpoint.requests[0]).toMatchObject({ model: "mock", temperature: 0.7, max_tokens: 5 });
  expect(endpoint.requests[0]).not.toHaveProperty("top_p");
});

test("a 429 is waited out for as long as it says, and without that for longer each time", async () => {
  const { endpoint, model } = await connect(
    inTurn(fault(429), fault(429), fault(429, "", { "retry-after": "0.2" }), completion("Yes")),
  );
  expect((await model.choose(question())).probabilities).toEqual([0, 1]);
  const waits = endpoint.requests.slice(1).map(({ at }, index) => at - endpoint.requests[index].at);
  [500, 1000, 200].forEach((least, at) => expect(waits[at]).toBeGreaterThanOrEqual(least - 5));
});

test("a request that hangs is given up, and tried again", async () => {
  const { model } = await connect(inTurn(NEVER, completion("No")), { timeoutSeconds: 1 });
  expect((await model.choose(question())).probabilities).toEqual([1, 0]);
});

test("a server that fails everything stops the run, but not at the first question", async () => {
  const { model } = await connect(() => fault(500, "out of memory"), { concurrency: 8 });
  const errors = await Promise.all([..."12345678"].map((text) => model.choose(question(text)).catch((error) => error)));
  expect(errors.filter((error) => error instanceof TraceError)).toHaveLength(7);
  expect(errors.find((error) => !(error instanceof TraceError)).message).toContain("500 out of memory");
});

test("answers are said to be saved only once there are some", async () => {
  const { model } = await connect(inTurn(fault(404, "gone"), completion("Yes"), fault(404, "gone")));
  const fail = () => model.choose(question()).catch(({ message }) => message);
  expect(await fail()).not.toContain("saved");
  await model.choose(question());
  expect(await fail()).toContain("saved, so run it again");
});

test.each([
  ["takes no log-probabilities", ({ logprobs }) => logprobs && fault(403, "You may not request logprobs"), [0, 1]],
  ["does not say why it refuses", ({ logprobs }) => logprobs && fault(400, "Bad request"), [0, 1]],
  ["takes only five", ({ top_logprobs }) => top_logprobs > 5 && fault(400, "top_logprobs must be <= 5"), [0.25, 0.75]],
  [
    "has renamed the limit",
    ({ max_tokens }) => max_tokens && fault(400, "Use 'max_completion_tokens' instead."),
    [0.25, 0.75],
  ],
])("an endpoint that %s is asked as it likes from then on", async (_, refusal, probabilities) => {
  const { endpoint, model } = await connect(
    (_, body) => refusal(body) || (body.logprobs ? either("Yes", "No", 0.75) : completion("Yes")),
  );
  expect((await model.choose(question())).probabilities).toEqual(probabilities.map((one) => expect.closeTo(one, 12)));
  const before = endpoint.requests.length;
  await model.choose(question("And this?"));
  expect(endpoint.requests).toHaveLength(before + 1);
});

test("a model that refuses what GPT-5 does is asked without it, and the result says so", async () => {
  const { endpoint, model } = await connect((_, { max_tokens, temperature = 1, logprobs }) => {
    if (max_tokens) return fault(400, "Unsupported parameter: 'max_tokens'. Use 'max_completion_tokens' instead.");
    if (temperature !== 1) return fault(400, "Unsupported value: 'temperature' does not support 0 with this model.");
    return logprobs ? fault(400, "Unsupported parameter: 'logprobs'") : completion("Yes");
  });
  const choices = [await model.choose(question())];
  const before = endpoint.requests.length;
  choices.push(await model.choose(question("And this?")));
  expect(endpoint.requests).toHaveLength(before + 1);
  expect(choices.map(({ probabilities }) => probabilities)).toEqual([
    [0, 1],
    [0, 1],
  ]);
  expect(listAnswerCaveats("The judge", choices).at(-1)).toMatch(/^The judge gave 2 answers of 2 without temperature/);
});

const bothGiven = ({ temperature, top_p }) =>
  temperature && top_p && fault(400, "`temperature` and `top_p` cannot both be specified for this model.");
const seedGiven = ({ seed }) => seed && { status: 400, body: { error: { message: "Not supported.", param: "seed" } } };

test.each([
  ["a top-p of 1", bothGiven, 1, undefined],
  ["a top-p of 0.9", bothGiven, 0.9, ["top_p"]],
  ["a seed", seedGiven, undefined, ["seed"]],
])("a reply keeps its temperature where %s would be refused", async (_, refusal, topP, dropped) => {
  const { model } = await connect((_, body) => refusal(body) || completion(`at ${body.temperature}`));
  const [reply] = model.generate(question().turns, { temperature: 0.7, topP, maxTokens: 5, seeds: [1] });
  expect(await reply).toEqual({ text: "at 0.7", end: "stop", dropped });
});

const countWords = (messages) => messages.flatMap(({ content }) => content.split(" ")).length;

/** As Ollama does, it drops the oldest messages, and then cuts what is left to `kept` tokens. A word is a token. */
const cutting = (context, kept, system_fingerprint) => (_, body) => {
  const messages = [...body.messages];
  while (messages.length > 1 && countWords(messages) > context) messages.shift();
  const tokens = countWords(messages);
  return { ...completion("Yes"), system_fingerprint, usage: { prompt_tokens: tokens > context ? kept : tokens } };
};
const words = (count) => Array(count).fill("word").join(" ");

test.each([
  ["Ollama, to its context", 3000, 3000, "fp_ollama"],
  ["Ollama, to half of it", 3000, 1502, "fp_ollama"],
  ["a server, to a usual context", 4096, 4096, undefined],
  ["a server, to half of any", 3000, 1502, undefined],
])("a prompt that is cut by %s has no answer, though it is one token too long", async (_, context, kept, mark) => {
  const { model } = await connect(cutting(context, kept, mark));
  for (const fits of [kept - 1, context - 1]) expect((await model.choose(question(words(fits)))).reply).toBe("Yes");
  const long = question(words(context + 1));
  const refusal = { name: "TraceError", message: expect.stringContaining(`cut the prompt to ${kept} tokens`) };
  await expect(model.choose(long)).rejects.toMatchObject(refusal);
  await expect(model.generate(long.turns, { temperature: 1, maxTokens: 5, seeds: [1] })[0]).rejects.toMatchObject(
    refusal,
  );
});

test("a chat that loses its first turn has no answer", async () => {
  const { model } = await connect(cutting(3000, 3000, "fp_ollama"));
  const turns = [words(20), words(10), words(2980)].map((text, at) => ({ role: at % 2 ? "assistant" : "user", text }));
  await expect(model.choose({ ...question(), turns })).rejects.toThrow("cut the prompt to 2990 tokens");
});

test("a hosted API is not paid twice for an ordinary prompt", async () => {
  const { endpoint, model } = await connect(cutting(Infinity));
  await model.choose(question(words(5000)));
  expect(endpoint.requests).toHaveLength(1);
});

test("one refusal that quotes its request does not cost the later questions their log-probabilities", async () => {
  const { model } = await connect((prompt, body) =>
    prompt === "Long?"
      ? fault(400, `Too long: ${JSON.stringify(body)}`)
      : body.logprobs
        ? either("Yes", "No", 0.75)
        : completion("Yes"),
  );
  for (const text of ["First?", "Second?"]) {
    await expect(model.choose(question("Long?"))).rejects.toThrow(TraceError);
    expect((await model.choose(question(text))).probabilities[1]).toBeCloseTo(0.75, 12);
  }
});

test.each([
  [fault(400, `too long, ${KEY}`), "TraceError", /400 too long, \[key\]/],
  [fault(401, `Wrong key ${KEY.slice(0, 8)}***`), "InputError", /needs a valid API key/],
  [fault(404, "no such model"), "InputError", /the model's name/],
  [fault(307, "", { location: "/v1/elsewhere" }), "InputError", /redirects elsewhere/],
  [fault(429, "quota", { "retry-after": "3600" }), "InputError", /quota is used up/],
  [{ hello: "world" }, "TraceError", /did not answer with a chat completion/],
])("%j is not tried again, and its message has no key", async (reply, name, message) => {
  vi.stubEnv("TRACESCOPE_API_KEY", KEY);
  const { endpoint, model } = await connect(inTurn(completion("Yes"), reply));
  await model.choose(question("First?"));
  const error = await model.choose(question()).catch((thrown) => thrown);
  expect(error).toMatchObject({ name, message: expect.stringMatching(message) });
  expect(error.message).not.toContain("sk-");
  expect(endpoint.requests.map(({ key }) => key)).toEqual([`Bearer ${KEY}`, `Bearer ${KEY}`]);
});

test("what is meant for this machine goes through no proxy", async () => {
  const proxy = await startEndpoint(() => completion("No"));
  for (const name of ["HTTP_PROXY", "http_proxy"]) vi.stubEnv(name, new URL(proxy.url).origin);
  for (const name of ["NO_PROXY", "no_proxy"]) vi.stubEnv(name, "");
  const { model } = await connect(() => completion("Yes"));
  expect((await model.choose(question())).reply).toBe("Yes");
});

test("the model is the one that is served, and has to be named where there are several", async () => {
  const endpoint = await startEndpoint(() => completion("Yes"));
  const open = (model, url = endpoint.url) => EndpointRespondent.open({ url, model });
  const { fingerprint } = await open("any");
  expect((await open("any", `${endpoint.url}/chat/completions`)).fingerprint).toBe(fingerprint);
  endpoint.models = [{ id: "mock", meta: { size: 2 } }];
  expect((await open("any")).fingerprint).not.toBe(fingerprint);
  const fingerprintAt = async (created, owned_by) => {
    endpoint.models = [{ id: "mock", created, owned_by }];
    return (await open("any")).fingerprint;
  };
  expect(await fingerprintAt(1, "vllm")).toBe(fingerprint);
  expect(await fingerprintAt(1, "library")).not.toBe(await fingerprintAt(2, "library"));
  endpoint.models = [{ id: "small" }, { id: "large" }];
  await expect(open()).rejects.toThrow(/Name the endpoint's model.*small, large/);
  endpoint.models = undefined;
  expect((await open("unlisted")).name).toMatch(/^unlisted at 127\.0\.0\.1/);
  await expect(open("any", endpoint.url.replace("//", `//me:${KEY}@`))).rejects.toThrow(
    /^The server's address may hold no password/,
  );
});

test.each([
  ["http://localhost:8080/v1", /on this machine/],
  ["http://[::1]:8080", /on this machine/],
  ["http://0.0.0.0:8000/v1", /on this machine/],
  ["https://localhost.example/v1", /leaves this machine\.$/],
  ["http://127.0.0.1.example/v1", /leaves this machine, unencrypted/],
])("the user is told where %s is", (address, told) => {
  expect(describeSending("it", address)).toMatch(told);
});
