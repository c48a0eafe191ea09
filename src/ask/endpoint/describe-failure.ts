import { KEY_VARIABLE } from "../../protocol/endpoint";
import type { Failure } from "../../store/endpoint/outcome";

export function describeFailure(outcome: Failure, base: string): string {
  switch (outcome.kind) {
    case "unreachable":
      return `Cannot reach ${base} (${outcome.message}). Check the address, and that the server is running.`;
    case "busy":
      return `${base} stays busy, or the quota is used up (${outcome.message}). Wait, or lower the concurrency.`;
    case "failed":
      return `${base} failed (${outcome.message}). Check the server, or raise the time-out.`;
    case "refused":
      // The endpoint's own words may quote a part of the key.
      if (outcome.status === 401)
        return `${base} needs a valid API key (401). Give it in ${KEY_VARIABLE}, or in the editor with "Set Up the Endpoint" under "Ask a Model…".`;
      if (outcome.status < 400) return `${base} redirects elsewhere, which is not followed. Give the final address.`;
      if (outcome.status === 404)
        return `${base} refused (${outcome.message}). Check the address and the model's name.`;
      return `${base} refused (${outcome.message}).`;
  }
}
