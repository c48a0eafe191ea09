import type { Response } from "undici";
import type { PinnedFile } from "../download";
import { InputError } from "../errors";
import { errorForStatus, httpRequest } from "../http";
import { hubEndpoint, type HubToken } from "./environment";

export interface RemoteFile {
  readonly id: string;
  readonly commit: string;
  readonly name: string;
  /** The SHA-256 of a large file, or git's SHA-1 of a small one. */
  readonly etag: string;
  readonly bytes: number;
}

const MOST_REDIRECTS = 5;
const HASH = /^([0-9a-f]{40}|[0-9a-f]{64})$/;

export interface Access {
  readonly token?: HubToken;
  readonly signal?: AbortSignal;
}

/** The hub wants a token, or another one. It says the same of a repository that does not exist. */
export class AccessRefused extends InputError {
  /** @param tokenProblem Set where the token itself is at fault, and not what its account may read. */
  constructor(
    message: string,
    readonly tokenProblem?: string,
  ) {
    super(message);
  }
}

/** A 404. The hub's own word for a missing file is final. A bare 404 may be a mirror's or a proxy's, and may not last. */
export interface Absence {
  readonly isCertain: boolean;
}

/** What the hub says of a file. */
export async function lookUp(
  { id, name }: Pick<RemoteFile, "id" | "name">,
  revision: string,
  access: Access,
): Promise<RemoteFile | Absence> {
  let url = buildUrl(id, revision, name);
  let response = await request(id, url, { method: "HEAD", ...access });
  // A large file's redirect leads to another host, and carries its facts. That of a small file, or of a renamed
  // repository, stays within the hub and has to be followed to learn the size.
  for (let hops = 0; hops < MOST_REDIRECTS && !response.headers.has("x-linked-size"); hops++) {
    const target = new URL(response.headers.get("location") ?? url, url);
    if (target.href === url.href || target.origin !== url.origin) break;
    url = target;
    response = await request(id, url, { method: "HEAD", ...access });
  }
  const { headers } = response;
  if (response.status === 404) {
    const code = headers.get("x-error-code");
    if (code === "RepoNotFound")
      throw new InputError(`${url.origin} has no ${id}, or none that this token may read. Check the name.`);
    if (code === "RevisionNotFound")
      throw new InputError(
        `${id} has no revision ${revision}. Name a branch, a tag or a commit of ${buildPageUrl(id)}.`,
      );
    return { isCertain: code === "EntryNotFound" };
  }
  const etag = (headers.get("x-linked-etag") ?? headers.get("etag") ?? "").replace(/^W\/|"/g, "");
  const commit = headers.get("x-repo-commit") ?? "";
  const bytes = Number(headers.get("x-linked-size") ?? (response.ok ? headers.get("content-length") : null) ?? NaN);
  // Both hashes become file names, so nothing else may pass for one.
  if (!HASH.test(etag) || !HASH.test(commit) || !Number.isSafeInteger(bytes)) {
    throw new InputError(`${url.origin} gave no hash, commit or size for ${id}/${name}. Check HF_ENDPOINT.`);
  }
  return { id, commit, name, etag, bytes };
}

export function pinFile({ id, commit, name, etag, bytes }: RemoteFile, access: Access): PinnedFile {
  return {
    ...{ name: `${id}/${name}`, bytes, hash: etag },
    async request(range) {
      const response = await request(id, buildUrl(id, commit, name), { method: "GET", range, ...access });
      if (!response.ok) throw new InputError(`The hub no longer has ${id}/${name}.`);
      return response;
    },
  };
}

export function buildPageUrl(id: string): string {
  return `${hubEndpoint()}/${id}`;
}

function buildUrl(id: string, revision: string, name: string): URL {
  return new URL(`${buildPageUrl(id)}/resolve/${[revision, ...name.split("/")].map(encodeURIComponent).join("/")}`);
}

async function request(
  id: string,
  url: URL,
  { method, range, token, signal }: Access & { method: "HEAD" | "GET"; range?: string },
): Promise<Response> {
  // The error of fetch would quote the token.
  if (token && !/^[!-~]+$/.test(token.value)) throw rejectToken(token, "has a space or an accent, which no token has");
  // fetch drops the token when it follows a redirect to another host.
  const headers = { ...(token && { authorization: `Bearer ${token.value}` }), ...(range && { range }) };
  const response = await httpRequest(url, id, {
    method,
    headers,
    signal,
    redirect: method === "HEAD" ? "manual" : "follow",
  });
  if (response.status < 400 || response.status === 404) return response;
  await response.body?.cancel();
  // A valid token gets 403 for a gated repository and 404 for an unknown one. A bad one gets 401, even for a public one.
  if (response.status === 401 && token) {
    const hasExpired = /expired/i.test(response.headers.get("x-error-message") ?? "");
    throw rejectToken(token, hasExpired ? "has expired" : `is invalid or has expired: ${url.origin} answers HTTP 401`);
  }
  if (response.status === 401 || response.status === 403) {
    throw new AccessRefused(
      `${url.origin} refuses ${id} (HTTP ${response.status}). Check the name. ` +
        `If it is gated or private, accept its licence at ${buildPageUrl(id)} and set HF_TOKEN.`,
    );
  }
  throw errorForStatus(response, url, id);
}

function rejectToken({ source }: HubToken, fault: string): AccessRefused {
  const problem = `The Hugging Face token ${source} ${fault}.`;
  const advice = `Replace it with one from ${hubEndpoint()}/settings/tokens, or remove it for a model that is not gated.`;
  return new AccessRefused(`${problem} ${advice}`, problem);
}
