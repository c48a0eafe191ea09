/** Environment variables. One that is empty counts as not set. */
import { UsageError } from "./errors";

export function fromEnvironment(name: string): string | undefined {
  return process.env[name]?.trim() || undefined;
}

/** A server's address, with no slash at its end. */
export function addressFromEnvironment(name: string): string | undefined {
  return fromEnvironment(name)?.replace(/\/+$/, "");
}

/** A size that the user sets in gigabytes, in bytes. */
export function bytesFromEnvironment(name: string): number | undefined {
  const value = fromEnvironment(name);
  if (!value) return undefined;
  if (!(Number(value) >= 0))
    throw new UsageError(`${name} is "${value}", but has to be a number of gigabytes, such as 8 or 0.5.`);
  return Number(value) * 1e9;
}

/** In bytes. */
export function cacheLimit(): number {
  return bytesFromEnvironment("TRACESCOPE_CACHE_GB") ?? 10e9;
}
