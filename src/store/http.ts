import type { Dispatcher, RequestInit, Response } from "undici";
import { getErrorCode, InputError, getErrorMessage } from "./errors";
import { readWaitMs, TransientError, Unreachable, withRetries } from "./retry";

const STALL_MS = 60_000;
/** The errors of a connection that was made, and then lost or stalled. */
const LOST = new Set(["ECONNRESET", "EPIPE", "UND_ERR_SOCKET", "UND_ERR_HEADERS_TIMEOUT"]);

let dispatcher: Dispatcher | undefined;

/**
 * Every download goes through here. It honours HTTPS_PROXY, and gives up on a connection that stalls.
 * @param purpose What is being downloaded, for the message.
 */
export async function httpRequest(
  url: URL,
  purpose: string,
  init: Omit<RequestInit, "headers"> & { headers?: Record<string, string> },
): Promise<Response> {
  const { fetch, EnvHttpProxyAgent } = await import("undici");
  dispatcher ??= new EnvHttpProxyAgent({ headersTimeout: STALL_MS, bodyTimeout: STALL_MS });
  // Compression would hide a file's size, and make its ranges meaningless.
  const headers = { "accept-encoding": "identity", ...init.headers };
  return fetch(url, { ...init, headers, dispatcher }).catch((error: unknown) => {
    init.signal?.throwIfAborted();
    throw new (LOST.has(getErrorCode(unwrapFetchError(error)) ?? "") ? TransientError : Unreachable)(
      `Cannot reach ${url.origin} to download ${purpose} (${causeOfFailedFetch(error)}). Check the connection and try again.`,
    );
  });
}

/** The same, for a file that has to be there. A server that is busy or failing is asked again. */
export function requestFile(
  url: URL,
  purpose: string,
  init: { headers?: Record<string, string>; signal?: AbortSignal },
): Promise<Response> {
  return withRetries(async () => {
    const response = await httpRequest(url, purpose, init);
    if (response.ok) return response;
    await response.body?.cancel();
    throw errorForStatus(response, url, purpose);
  }, init);
}

export function errorForStatus({ status, headers }: Response, url: URL, purpose: string): InputError {
  const message = `${url.origin} answered HTTP ${status} for ${purpose}. Try again later.`;
  const isTransient = status === 408 || status === 429 || (status >= 500 && status !== 501);
  return isTransient ? new TransientError(message, readWaitMs(headers)) : new InputError(message);
}

interface Receiver {
  readonly signal?: AbortSignal;
  /** Called with how many of the body's bytes have come. */
  readonly onBytes: (received: number) => void;
  /** The message for a connection that is lost. */
  readonly describeCut: (cause: string, received: number) => string;
}

/** A response's body as it comes. Whoever writes it somewhere can take any error but an `InputError` for their own. */
export async function* receive(
  { body }: Response,
  { signal, onBytes, describeCut }: Receiver,
): AsyncGenerator<Uint8Array> {
  let received = 0;
  try {
    for await (const bytes of (body ?? []) as AsyncIterable<Uint8Array>) {
      yield bytes;
      onBytes((received += bytes.length));
    }
  } catch (error) {
    signal?.throwIfAborted();
    throw new TransientError(describeCut(causeOfFailedFetch(error), received));
  }
}

export function causeOfFailedFetch(error: unknown): string {
  return getErrorMessage(unwrapFetchError(error));
}

/** fetch itself says only "fetch failed" or "terminated". A host with several addresses has an error for each. */
function unwrapFetchError(error: unknown): unknown {
  const cause = error instanceof Error ? (error.cause ?? error) : error;
  return cause instanceof AggregateError ? cause.errors[0] : cause;
}
