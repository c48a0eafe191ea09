import { existsSync } from "node:fs";
import path from "node:path";
import * as z from "zod";
import { digestFile } from "../digest";
import { download } from "../download";
import { InputError } from "../errors";
import { isFolder } from "../files";
import { SHA256_PATTERN } from "../hash";
import { Memo } from "../memo";
import type { TaskContext } from "../progress";
import { Unreachable, withRetries } from "../retry";
import { formatBytes } from "../units";
import { type Absence, type Access, AccessRefused, lookUp, pinFile, buildPageUrl, type RemoteFile } from "./api";
import { HubCache } from "./cache";
import { findHubToken, hubCacheFolder, type HubToken, isHubOffline } from "./environment";
import { formatHubName, type HubName } from "./name";
import { findPin, type Pin } from "./pins";

/** `local` looks only at what is on this machine. */
export type Reach = "local" | "anywhere";

export interface Download {
  readonly name: string;
  readonly bytes: number;
  /** Where it will be kept. */
  readonly folder: string;
  /** What it is for, as the start of a sentence, unless it is a part of a lens. */
  readonly purpose?: string;
}

export interface DownloadHost extends TaskContext {
  /** Announces a download. Rejects where the user declines it. */
  readonly approve: (download: Download) => Promise<void>;
  /** Set where a model's weights will not be asked for, so that their size is not announced. */
  readonly skipsWeights?: boolean;
  /** Gives a token for a repository that was refused. `hasTried` where one that it gave was refused too. */
  readonly provideToken?: (refusal: {
    name: string;
    page: string;
    hasTried: boolean;
    tokenProblem?: string;
  }) => Promise<string | undefined>;
}

/** Files that got a bare 404, by their path in the cache. They are asked for again whenever the hub can be reached. */
const doubtfulAbsences = new Memo("absent-files", z.literal(true));

/** The hashes of files that were not downloaded, so that the hub is asked once. */
const listedDigests = new Memo("digests", z.string().regex(SHA256_PATTERN));

/** A repository on the hub, at the commit that the cache has for its revision. What is cached needs no network. */
export class HubRepository {
  readonly name: string;
  private readonly id: string;
  private readonly revision: string;
  private readonly subfolder: string;
  private readonly pin?: Pin;
  private readonly cache: HubCache;
  private commit?: string;
  private approved = false;
  private providedToken?: HubToken;

  constructor(
    place: HubName,
    private readonly host: DownloadHost,
  ) {
    this.name = formatHubName(place);
    this.id = place.id;
    this.revision = place.revision ?? "main";
    this.subfolder = place.subfolder;
    this.pin = findPin(this.name);
    this.cache = new HubCache(this.id);
  }

  async has(file: string, reach: Reach = "anywhere"): Promise<boolean> {
    if (await this.locateFile(file, "local")) return true;
    return (
      reach === "anywhere" && ((await this.recallDigest(file)) ?? (await this.locateFile(file, reach))) !== undefined
    );
  }

  async find(file: string, reach: Reach = "anywhere"): Promise<string | undefined> {
    const place = await this.locateFile(file, reach);
    return typeof place === "object" ? this.bring(place, () => undefined) : place;
  }

  async fetch(files: readonly string[]): Promise<string[]> {
    const places: (string | RemoteFile)[] = [];
    for (const file of files) {
      const place = await this.locateFile(file, "anywhere");
      if (!place) throw new InputError(`There is no ${file} in ${this.name} on the hub. Check the name.`);
      places.push(place);
    }
    const total = places.reduce((sum, place) => sum + (typeof place === "string" ? 0 : place.bytes), 0);
    if (total > 0) await this.approveOnce(total);
    const title = `Downloading ${this.name} (${formatBytes(total)})`;
    const paths: string[] = [];
    let done = 0;
    for (const place of places) {
      const report = (bytes: number) => this.host.onProgress?.({ title, done: done + bytes, total });
      paths.push(typeof place === "string" ? place : await this.bring(place, report));
      if (typeof place !== "string") done += place.bytes;
    }
    return paths;
  }

  async digest(file: string): Promise<string | undefined> {
    const cached = await this.find(file, "local");
    if (cached) return digestFile(cached);
    const listed = await this.recallDigest(file);
    if (listed) return listed;
    const place = await this.locateFile(file, "anywhere");
    if (typeof place !== "object") return place && digestFile(place);
    if (!SHA256_PATTERN.test(place.etag)) return digestFile(await this.bring(place, () => undefined));
    await listedDigests.keep(this.buildDigestKey(file), place.etag);
    return place.etag;
  }

  private async recallDigest(file: string): Promise<string | undefined> {
    return this.commit && listedDigests.recall(this.buildDigestKey(file));
  }

  private buildDigestKey(file: string): unknown {
    return [this.id, this.commit, this.subfolder, file];
  }

  /** The file's path in the cache, else where it lies on the hub, else undefined. */
  private async locateFile(file: string, reach: Reach): Promise<string | RemoteFile | undefined> {
    const name = path.posix.join(this.subfolder, file);
    if (file.split(/[/\\]/).includes("..")) throw new InputError(`${this.name} names a file outside itself: ${file}.`);
    this.commit ??= await (this.pin ? this.cache.resolvePin(this.pin) : this.cache.resolve(this.revision));
    if (this.commit) {
      const cached = this.cache.snapshotPath(this.commit, name);
      if (existsSync(cached)) return isFolder(cached) ? undefined : cached;
      if (this.cache.isKnownAbsent(this.commit, name)) return undefined;
    }
    if (reach === "local") return undefined;
    const wasAbsent = async () => !!this.commit && doubtfulAbsences.recall(this.cache.snapshotPath(this.commit, name));
    try {
      return await this.askHub(name);
    } catch (error) {
      if (error instanceof Unreachable && (await wasAbsent())) return undefined;
      throw error;
    }
  }

  private async askHub(name: string): Promise<string | RemoteFile | undefined> {
    const { id, revision, pin, cache } = this;
    if (isHubOffline()) {
      const file = path.posix.relative(this.subfolder, name);
      throw new Unreachable(
        `${this.name}/${file} is not in the cache, and HF_HUB_OFFLINE is set. Unset it for one run.`,
      );
    }
    if (pin && !this.host.skipsWeights && !existsSync(cache.snapshotPath(this.commit ?? pin.commit, pin.files[0])))
      await this.approveOnce(pin.bytes);
    const answer = await this.withAccess((access) =>
      withRetries(() => lookUp({ id, name }, this.commit ?? revision, access), this.host),
    );
    if ("isCertain" in answer) {
      await this.noteAbsence(name, answer);
      return undefined;
    }
    if (!this.commit) await cache.setRef(revision, (this.commit = answer.commit));
    // Another revision may have brought the same bytes.
    return existsSync(cache.blobPath(answer)) ? cache.publish(answer) : answer;
  }

  private async noteAbsence(name: string, { isCertain }: Absence): Promise<void> {
    if (!this.commit) return;
    if (isCertain) await this.cache.markAbsent(this.commit, name);
    else await doubtfulAbsences.keep(this.cache.snapshotPath(this.commit, name), true);
  }

  /** Tries again for as long as the hub refuses and the host has a token to offer. */
  private async withAccess<Result>(work: (access: Access) => Promise<Result>): Promise<Result> {
    for (;;) {
      try {
        return await work({ token: this.providedToken ?? (await findHubToken()), signal: this.host.signal });
      } catch (error) {
        if (!(error instanceof AccessRefused)) throw error;
        const value = await this.host.provideToken?.({
          name: this.id,
          page: buildPageUrl(this.id),
          hasTried: !!this.providedToken,
          tokenProblem: error.tokenProblem,
        });
        if (!value) throw error;
        this.providedToken = { value, source: "that you entered" };
      }
    }
  }

  private async approveOnce(bytes: number): Promise<void> {
    if (!this.approved) await this.host.approve({ name: this.name, bytes, folder: hubCacheFolder() });
    this.approved = true;
  }

  private async bring(file: RemoteFile, onBytes: (bytes: number) => void): Promise<string> {
    const { onProgress } = this.host;
    await this.withAccess((access) =>
      download(pinFile(file, access), this.cache.blobPath(file), { signal: access.signal, onBytes, onProgress }),
    );
    return this.cache.publish(file);
  }
}
