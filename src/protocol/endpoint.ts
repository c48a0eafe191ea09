/** An OpenAI-compatible server. It comes from the user's own settings or command line, never from a workspace's file. */
export interface Endpoint {
  /** Up to and without `/chat/completions`, such as `http://localhost:8080/v1`. */
  readonly url: string;
  /** May be left out where the endpoint serves one model. */
  readonly model?: string;
  /** Never logged or written. By default, the value of {@link KEY_VARIABLE}. */
  readonly key?: string;
  readonly concurrency?: number;
  readonly timeoutSeconds?: number;
  /** How much it may write in answer to a closed question, reasoning included. */
  readonly answerTokens?: number;
}

export const KEY_VARIABLE = "TRACESCOPE_API_KEY";
/** A variable of its own, so that a hosted endpoint's key never goes to a vLLM server. */
export const VLLM_KEY_VARIABLE = "TRACESCOPE_VLLM_KEY";
/** The name of the lens that reads whichever model a vLLM server has. */
export const SERVED_LENS = "vllm";
/** By these words in a refusal, the editor knows to ask which model a server has. */
export const UNKNOWN_FOLDER = "a folder that is not on this machine";
export const ENDPOINT_DEFAULTS = { concurrency: 4, timeoutSeconds: 120, answerTokens: 256 } as const;

/** Undefined where nothing is wrong. The address is not repeated, as it may hold a key. */
export function problemWithAddress(address: string): string | undefined {
  const url = URL.canParse(address) ? new URL(address) : undefined;
  if (url?.protocol !== "http:" && url?.protocol !== "https:")
    return "The server's address has to start with http:// or https://, as in http://localhost:8000/v1.";
  if (url.username || url.password || url.search)
    return "The server's address may hold no password and no query, as it is shown and written. Give a key apart from it.";
  return undefined;
}

export function isOnThisMachine(address: string): boolean {
  return /^(?:localhost|0\.0\.0\.0|127(?:\.\d+){3}|\[::1\])$/.test(new URL(address).hostname);
}

/** The notice that is shown before anything is sent. @param what Such as "the text of 106 traces". */
export function describeSending(what: string, address: string): string {
  const { origin, protocol } = new URL(address);
  const where = isOnThisMachine(address)
    ? "That address is on this machine"
    : `It leaves this machine${protocol === "http:" ? ", unencrypted" : ""}`;
  return `This sends ${what} to ${origin}. ${where}.`;
}

/** A request's JSON as it may be logged. */
export function maskEndpointKey(json: string): string {
  return json.replace(/"(endpointKey|vllmKey)": ?"(?:[^"\\]|\\.)*"/g, '"$1": "…"');
}
