/** How a request ended, after any retries. A `message` is the endpoint's own, without the key. */
export type Outcome =
  | { readonly kind: "answered"; readonly body: unknown }
  | { readonly kind: "refused"; readonly status: number; readonly message: string }
  | { readonly kind: "failed" | "unreachable"; readonly message: string }
  | { readonly kind: "busy"; readonly message: string; readonly waitMs?: number };

export type Failure = Exclude<Outcome, { kind: "answered" }>;

/** The statuses by which a request is refused for what is in it. */
export const BAD_REQUESTS = [400, 413, 422];

export function isBadRequest(failure: Failure): boolean {
  return failure.kind === "refused" && BAD_REQUESTS.includes(failure.status);
}
