import type * as z from "zod";
import { VLLM_KEY_VARIABLE } from "../../protocol/endpoint";
import { Connection } from "../../store/endpoint/connection";
import { BAD_REQUESTS, type Failure } from "../../store/endpoint/outcome";
import { cancellation, InputError, TraceError } from "../../store/errors";
import { parseReply } from "./wire";

export interface VllmAccess {
  /** Such as `http://localhost:8000/v1`. It comes from the user's own settings or call, never from a workspace's file. */
  readonly url: string;
  /** Never logged or written. By default, the value of {@link VLLM_KEY_VARIABLE}. */
  readonly key?: string;
}

/** The server turned a request down, and would do so again. */
export class VllmRefusal extends InputError {
  constructor(
    message: string,
    readonly status: number,
  ) {
    super(message);
  }
}

/** A long trace may wait in a shared server's queue. */
const TIMEOUT_SECONDS = 600;

const START_TIME = /^process_start_time_seconds (\S+)/m;

const RESUME = "Run this again once it is back: what has been read is in the cache.";

/** Requests to a vLLM server. Only JSON is ever sent: the plugin's hooks, which are pickled Python, are not used. */
export class VllmClient {
  private readonly connection: Connection;
  private readonly textConnection: Connection;
  private readonly life = new AbortController();
  private hasAnswered = false;

  /** @param confirmReply Awaited after each completion, which is used only if it passes. */
  constructor(
    { url, key = process.env[VLLM_KEY_VARIABLE]?.trim() }: VllmAccess,
    private readonly confirmReply?: () => Promise<void>,
  ) {
    // Whoever asks sets the pace, so that work for the screen waits in no queue here.
    const access = { url, key, keyVariable: VLLM_KEY_VARIABLE, concurrency: Infinity, timeoutSeconds: TIMEOUT_SECONDS };
    this.connection = new Connection(access, parseReply);
    this.textConnection = new Connection(access, String);
  }

  get address(): string {
    return this.connection.base;
  }

  /** A GET, or with a body a POST. It is tried again where that may help. */
  async send<Schema extends z.ZodType>(
    path: string,
    { body, schema, signal }: { body?: object; schema: Schema; signal?: AbortSignal },
  ): Promise<z.output<Schema>> {
    const outcome = await this.connection.send(path, body, AbortSignal.any([this.life.signal, signal ?? []].flat()));
    if (outcome.kind !== "answered") throw this.buildError(outcome);
    this.hasAnswered = true;
    const parsed = schema.safeParse(outcome.body);
    if (parsed.success) return parsed.data;
    const [{ path: place, message }] = parsed.error.issues;
    throw new InputError(
      `${this.address} does not answer as vLLM does (${[place.join("."), message].filter(Boolean).join(": ")}). Check the address.`,
    );
  }

  /** A request that the server refuses for what is in it fails its own trace, and no other. */
  async complete<Schema extends z.ZodType>(
    body: object,
    schema: Schema,
    signal?: AbortSignal,
  ): Promise<z.output<Schema>> {
    const reply = await this.send("/completions", { body, schema, signal }).catch((error: unknown) => {
      throw error instanceof VllmRefusal && BAD_REQUESTS.includes(error.status) ? new TraceError(error.message) : error;
    });
    await this.confirmReply?.();
    return reply;
  }

  /** In milliseconds, from its Prometheus metrics, which lack it where several API servers run, and which a proxy may hide. */
  async readStartTime(): Promise<number | undefined> {
    const outcome = await this.textConnection.send("/../metrics", undefined, this.life.signal);
    const found = outcome.kind === "answered" && START_TIME.exec(String(outcome.body));
    return found ? 1000 * Number(found[1]) : undefined;
  }

  dispose(): void {
    this.life.abort(cancellation());
    void this.connection.close();
    void this.textConnection.close();
  }

  private buildError(failure: Failure): InputError {
    const { address } = this;
    switch (failure.kind) {
      case "unreachable":
        return new InputError(
          `Cannot reach the vLLM server at ${address} (${failure.message}). ` +
            (this.hasAnswered ? RESUME : "Check the address, and that the server is running."),
        );
      case "busy":
      case "failed":
        return new InputError(
          `The vLLM server at ${address} keeps failing (${failure.message}). Check its log.${this.hasAnswered ? ` ${RESUME}` : ""}`,
        );
      case "refused":
        return new VllmRefusal(describeRefusal(address, failure), failure.status);
    }
  }
}

function describeRefusal(address: string, { status, message }: Extract<Failure, { kind: "refused" }>): string {
  // The server's own words may quote a part of the key.
  if (status === 401)
    return `${address} needs a valid API key (401). Give it in ${VLLM_KEY_VARIABLE}, or with "Connect to a vLLM Server" in the editor.`;
  if (status < 400) return `${address} redirects elsewhere, which is not followed. Give the final address.`;
  return `${address} refused (${message}).${status === 404 ? " Check the address, and that it still serves this model." : ""}`;
}
