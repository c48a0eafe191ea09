import { setTimeout } from "node:timers/promises";
import pLimit from "p-limit";
import type { Dispatcher, Response } from "undici";
import * as z from "zod";
import { isOnThisMachine, problemWithAddress } from "../../protocol/endpoint";
import { InputError, UsageError } from "../errors";
import { causeOfFailedFetch } from "../http";
import { jsonIn } from "../json";
import { readWaitMs } from "../retry";
import type { Outcome } from "./outcome";

export interface Access {
  readonly url: string;
  readonly key?: string;
  /** Where a key is given, for the messages. */
  readonly keyVariable: string;
  readonly concurrency: number;
  readonly timeoutSeconds: number;
}

const ATTEMPTS: Record<Outcome["kind"], number> = { answered: 1, refused: 1, failed: 3, unreachable: 3, busy: 8 };
const FIRST_WAIT_MS = 500;
/** An endpoint that asks for a longer wait is better retried in a later run. */
const LONGEST_WAIT_MS = 120_000;
const LONGEST_MESSAGE = 300;
const LONGEST_QUOTED_BODY = 100_000;

const errorSchema = z.union([
  z
    .object({ error: z.object({ message: z.string(), param: z.string() }) })
    .transform(({ error: { message, param } }) => (message.includes(param) ? message : `${param}: ${message}`)),
  z.object({ error: z.object({ message: z.string() }) }).transform(({ error }) => error.message),
  z.object({ error: z.string() }).transform(({ error }) => error),
  z.object({ message: z.string() }).transform(({ message }) => message),
]);

/** Requests to one endpoint: a few at a time, each with a time-out, and tried again where that may help. */
export class Connection {
  readonly base: string;
  private readonly limit;
  private dispatcher?: Dispatcher;
  /** After a 429 every request waits, or the others would keep the limit exceeded. */
  private pausedUntil = 0;

  /** @param parse Gives undefined for a body that it cannot read. */
  constructor(
    private readonly access: Access,
    private readonly parse = (body: Buffer) => jsonIn(body.toString()),
  ) {
    const problem = problemWithAddress(access.url);
    if (problem) throw new UsageError(problem);
    if (!/^[!-~]*$/.test(access.key ?? ""))
      throw new InputError(
        `The endpoint's key has a space or an accent, which no key has. Check ${access.keyVariable}.`,
      );
    const { origin, pathname } = new URL(access.url);
    this.base = origin + (pathname.replace(/(?:\/chat\/completions)?\/*$/, "") || "/v1");
    this.limit = pLimit(access.concurrency);
  }

  /** A GET, or with a body a POST. @param path From the base. It may lead above it, as `/../tokenize` does. */
  send(path: string, body: object | undefined, signal?: AbortSignal): Promise<Outcome> {
    return this.limit(async () => {
      for (let attempt = 1; ; attempt++) {
        while (this.pausedUntil > Date.now()) await setTimeout(this.pausedUntil - Date.now(), undefined, { signal });
        const outcome = await this.attempt(path, body, signal);
        const backOff = FIRST_WAIT_MS * 2 ** (attempt - 1) * (1 + Math.random() / 4);
        const wait = (outcome.kind === "busy" && outcome.waitMs) || backOff;
        if (attempt >= ATTEMPTS[outcome.kind] || wait > LONGEST_WAIT_MS) return outcome;
        if (outcome.kind === "busy") this.pausedUntil = Math.max(this.pausedUntil, Date.now() + wait);
        else await setTimeout(wait, undefined, { signal });
      }
    });
  }

  async close(): Promise<void> {
    await this.dispatcher?.destroy();
  }

  private async attempt(path: string, body: object | undefined, signal?: AbortSignal): Promise<Outcome> {
    const { key, timeoutSeconds } = this.access;
    const { fetch, Agent, EnvHttpProxyAgent } = await import("undici");
    // A proxy would take what is meant for this machine off it.
    this.dispatcher ??= new (isOnThisMachine(this.base) ? Agent : EnvHttpProxyAgent)({
      headersTimeout: 0,
      bodyTimeout: 0,
    });
    const timeout = AbortSignal.timeout(Math.ceil(1000 * timeoutSeconds));
    try {
      const response = await fetch(this.base + path, {
        method: body ? "POST" : "GET",
        headers: { "content-type": "application/json", ...(key ? { authorization: `Bearer ${key}` } : {}) },
        body: body && JSON.stringify(body),
        // The user agreed to this address alone.
        redirect: "manual",
        dispatcher: this.dispatcher,
        signal: AbortSignal.any([timeout, signal ?? []].flat()),
      });
      return this.parseOutcome(response.status, await readBody(response), readWaitMs(response.headers));
    } catch (error) {
      signal?.throwIfAborted();
      if (timeout.aborted) return { kind: "failed", message: `no answer in ${timeoutSeconds} s` };
      return { kind: "unreachable", message: causeOfFailedFetch(error) };
    }
  }

  private parseOutcome(status: number, bytes: Buffer, waitMs: number | undefined): Outcome {
    const body = this.parse(bytes);
    const error = errorSchema.safeParse(body).data;
    if (status === 200 && body !== undefined && error === undefined) return { kind: "answered", body };
    const { key } = this.access;
    const text = error ?? bytes.toString("utf8", 0, LONGEST_QUOTED_BODY);
    const said = key ? text.replaceAll(key, "[key]") : text;
    const message = `${status} ${said.replace(/\s+/g, " ").slice(0, LONGEST_MESSAGE)}`.trim();
    // llama.cpp answers 503 while it loads its model.
    if (status === 429 || status === 503) return { kind: "busy", message, waitMs };
    const isPassing = status === 200 || status === 408 || (status >= 500 && status !== 501);
    return isPassing ? { kind: "failed", message } : { kind: "refused", status, message };
  }
}

/** `arrayBuffer()` would copy it once more, and activations are large. */
async function readBody({ body }: Response): Promise<Buffer> {
  const parts: Uint8Array[] = [];
  for await (const part of (body ?? []) as AsyncIterable<Uint8Array>) parts.push(part);
  return Buffer.concat(parts);
}
