import * as z from "zod";
import { type Endpoint, ENDPOINT_DEFAULTS, KEY_VARIABLE } from "../../protocol/endpoint";
import { fromEnvironment } from "../../store/environment";
import { Connection } from "../../store/endpoint/connection";
import { type Failure, isBadRequest, type Outcome } from "../../store/endpoint/outcome";
import { InputError, TraceError } from "../../store/errors";
import { sha256 } from "../../store/hash";
import type { Turn } from "../../traces/trace";
import type { Choice, ClosedQuestion, GenerateOptions, Reply, Respondent } from "../respondent";
import { type Completion, completionSchema, type Message, buildMessages } from "./completion";
import { describeFailure } from "./describe-failure";
import { readChoice } from "./read-choice";
import { describeTruncation, lengthen, mayBeTruncated } from "./truncation";

/**
 * What distinguishes two models of the same name. vLLM gives the weights' path as `root`, and llama.cpp their size and
 * shape as `meta`. Ollama, whose models belong to "library", gives the time of their last change as `created`. Others
 * give the time of day there.
 */
const listedSchema = z.looseObject({ id: z.string() }).transform(({ id, root, meta, owned_by, created }) => ({
  id,
  root,
  meta,
  created: owned_by === "library" ? created : undefined,
}));
const listingSchema = z.object({ data: z.array(listedSchema) });

/** How many of a token's alternatives are asked for, until the endpoint accepts. OpenAI and vLLM give up to 20. */
const ALTERNATIVES = [20, 5, 0];
/** This many questions in a row with no answer are the endpoint's fault, and not theirs. */
const MOST_FAILURES_IN_A_ROW = 8;
const MOST_MODELS_NAMED = 8;
const COME_BACK = "The answers so far are saved, so run it again to resume.";

/** What a request can do without. Where a refusal names several, as Claude's names `temperature` and `top_p`, the first goes. */
const OPTIONAL_PARAMETERS = ["top_p", "seed", "temperature"];

interface ChatRequest {
  readonly messages: readonly Message[];
  /** By their names in the API. One that is undefined is not sent. */
  readonly parameters: Readonly<Record<string, number | boolean | undefined>>;
  readonly maxTokens: number;
  readonly signal?: AbortSignal;
}

interface Exchange {
  readonly outcome: Outcome;
  /** Those of the request's parameters that were left out, as the endpoint refuses them. */
  readonly dropped?: string[];
}

export class EndpointRespondent implements Respondent {
  readonly name: string;
  readonly sources: readonly string[];
  readonly fingerprint: string;
  readonly identity: string;
  /** Known once a closed question has been answered. */
  private acceptedAlternatives?: number;
  private limitName: "max_tokens" | "max_completion_tokens" = "max_tokens";
  /** Those that a refusal has named, and without which the same request was answered. */
  private readonly refusedParameters = new Set<string>();
  private failuresInARow = 0;
  private hasAnswered = false;

  private constructor(
    private readonly connection: Connection,
    private readonly model: string,
    served: { readonly id: string } | undefined,
    readonly concurrency: number,
    private readonly answerTokens: number,
  ) {
    const other = served && served.id !== model ? ` (${served.id})` : "";
    this.name = `${model}${other} at ${new URL(connection.base).host}`;
    this.sources = [this.name, connection.base];
    this.fingerprint = sha256(JSON.stringify([connection.base, model, served, answerTokens]));
    this.identity = `${served?.id ?? model} at ${connection.base}`;
  }

  /** Asks what is served, since llama.cpp answers to any name, and another model may be at the same address tomorrow. */
  static async open(endpoint: Endpoint, signal?: AbortSignal): Promise<EndpointRespondent> {
    const {
      url,
      key = fromEnvironment(KEY_VARIABLE),
      concurrency = ENDPOINT_DEFAULTS.concurrency,
      timeoutSeconds = ENDPOINT_DEFAULTS.timeoutSeconds,
      answerTokens = ENDPOINT_DEFAULTS.answerTokens,
    } = endpoint;
    const connection = new Connection({ url, key, keyVariable: KEY_VARIABLE, concurrency, timeoutSeconds });
    const outcome = await connection.send("/models", undefined, signal);
    // An endpoint need not list its models, so long as the user names one.
    if (outcome.kind !== "answered" && !(outcome.kind === "refused" && endpoint.model))
      throw new InputError(describeFailure(outcome, connection.base));
    const listed = (outcome.kind === "answered" && listingSchema.safeParse(outcome.body).data?.data) || [];
    const served = listed.length === 1 ? listed[0] : listed.find(({ id }) => id === endpoint.model);
    const model = endpoint.model ?? served?.id;
    if (model) return new EndpointRespondent(connection, model, served, concurrency, answerTokens);
    const names = listed.slice(0, MOST_MODELS_NAMED).map(({ id }) => id);
    throw new InputError(
      `Name the endpoint's model: ${connection.base} lists ${listed.length}${names.length ? `, such as ${names.join(", ")}` : ""}.`,
    );
  }

  async choose({ turns, answers }: ClosedQuestion, signal?: AbortSignal): Promise<Choice> {
    for (let step = 0; ; step++) {
      const alternatives = this.acceptedAlternatives ?? ALTERNATIVES[step];
      const isLastOffer = this.acceptedAlternatives !== undefined || alternatives === 0;
      const logprobs = alternatives > 0 && { logprobs: true, top_logprobs: alternatives };
      const parameters = { temperature: 0, ...logprobs };
      const request = { messages: buildMessages(turns), parameters, maxTokens: this.answerTokens, signal };
      const { outcome, dropped } = await this.send(request);
      if (outcome.kind === "answered") this.acceptedAlternatives ??= alternatives;
      // A refusal need not say what it objects to, so only an answer shows that asking for fewer has helped.
      else if (!isLastOffer && (isBadRequest(outcome) || /log_?prob/i.test(outcome.message))) continue;
      return { ...readChoice(await this.readWhole(request, outcome), answers), dropped };
    }
  }

  generate(turns: readonly Turn[], { temperature, topP, maxTokens, seeds, signal }: GenerateOptions) {
    return seeds.map(async (seed): Promise<Reply> => {
      // A temperature of 1 is sent, as the defaults of llama.cpp and vLLM are others.
      const parameters = { temperature, top_p: topP === 1 ? undefined : topP, seed };
      const request = { messages: buildMessages(turns), parameters, maxTokens, signal };
      const { outcome, dropped } = await this.send(request);
      const { text, isCut } = await this.readWhole(request, outcome);
      return { text, end: isCut ? "limit" : "stop", dropped };
    });
  }

  close(): Promise<void> {
    return this.connection.close();
  }

  /** Sends a request again for as long as a refusal names something that can be renamed or left out. */
  private async send(
    request: ChatRequest,
    omitted: readonly string[] = [...this.refusedParameters],
  ): Promise<Exchange> {
    const { connection, model, limitName } = this;
    const { messages, parameters, maxTokens, signal } = request;
    const sent = Object.fromEntries(Object.entries(parameters).filter(([name]) => !omitted.includes(name)));
    const outcome = await connection.send(
      "/chat/completions",
      { model, messages, ...sent, [limitName]: maxTokens },
      signal,
    );
    if (outcome.kind === "answered") {
      for (const name of omitted) this.refusedParameters.add(name);
      const dropped = omitted.filter((name) => parameters[name] !== undefined);
      return { outcome, dropped: dropped.length > 0 ? dropped : undefined };
    }
    if (limitName === "max_tokens" && /use 'max_completion_tokens'/i.test(outcome.message)) {
      this.limitName = "max_completion_tokens";
      return this.send(request, omitted);
    }
    const named = OPTIONAL_PARAMETERS.find(
      (name) => sent[name] !== undefined && new RegExp(`\\b${name}\\b`, "i").test(outcome.message),
    );
    return named && isBadRequest(outcome) ? this.send(request, [...omitted, named]) : { outcome };
  }

  /** The completion, unless it answers only a part of the prompt. */
  private async readWhole(request: ChatRequest, outcome: Outcome): Promise<Completion> {
    const completion = this.requireCompletion(outcome);
    if (!mayBeTruncated(request.messages, completion)) return completion;
    const longer = (await this.send({ ...request, messages: lengthen(request.messages), maxTokens: 1 })).outcome;
    // A server that refuses the longer prompt is not one that cuts.
    if (longer.kind !== "answered" && isBadRequest(longer)) return completion;
    const { promptTokens = 0 } = this.requireCompletion(longer);
    if (promptTokens !== completion.promptTokens) return completion;
    throw new TraceError(describeTruncation(this.connection.base, promptTokens));
  }

  private requireCompletion(outcome: Outcome): Completion {
    if (outcome.kind !== "answered") throw this.buildError(outcome);
    const completion = completionSchema.safeParse(outcome.body).data;
    if (!completion) {
      const message = `${this.connection.base} did not answer with a chat completion. Check the address.`;
      throw ++this.failuresInARow < MOST_FAILURES_IN_A_ROW ? new TraceError(message) : new InputError(message);
    }
    this.failuresInARow = 0;
    this.hasAnswered = true;
    return completion;
  }

  /** What may be the fault of one question, such as its length, fails that one alone. */
  private buildError(outcome: Failure): InputError {
    const message = describeFailure(outcome, this.connection.base);
    const isAlone =
      isBadRequest(outcome) || (outcome.kind === "failed" && ++this.failuresInARow < MOST_FAILURES_IN_A_ROW);
    if (isAlone) return new TraceError(message);
    return new InputError(this.hasAnswered ? `${message} ${COME_BACK}` : message);
  }
}
