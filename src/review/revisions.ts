/**
 * A guide or a plan that comes in a vote bundle. It may be a revision, or only what its sender was given last week, so
 * each version that is sent or received is kept, and a bundle names the versions that its sender has had.
 */
import { existsSync } from "node:fs";
import { readdir } from "node:fs/promises";
import path from "node:path";
import { isFolder, writeAtomically } from "../store/files";
import { sha256 } from "../store/hash";
import { formatPlan, getReviewFiles, type Setup } from "./folder";

type Revisable = Pick<Setup, "guide" | "plan">;

const PARTS = [
  { key: "guide", title: "guide", format: ({ guide }: Revisable) => guide },
  { key: "plan", title: "plan (labels, majority and queue)", format: ({ plan }: Revisable) => formatPlan(plan) },
] as const;

type Part = (typeof PARTS)[number];

/** @returns The names of all the versions that this folder has had. */
export async function keepVersions(folder: string, setup: Revisable): Promise<string[]> {
  for (const part of PARTS) await keepVersion(folder, part, setup);
  return listVersions(folder);
}

interface Sent extends Revisable {
  readonly versions?: readonly string[];
  /** A bundle without votes is sent for the sake of its guide. */
  readonly hasVotes: boolean;
}

export interface Revised {
  /** A sentence on each part that was replaced. */
  readonly revised: string[];
  /** A sentence on each part that differs, and was not taken. */
  readonly notes: string[];
}

export function isRevision(folder: string, key: Part["key"], own: Revisable, sent: Sent): boolean {
  const part = key === "guide" ? PARTS[0] : PARTS[1];
  const [ownFile, sentFile] = [own, sent].map((setup) => getVersionFile(folder, part, setup));
  if (ownFile === sentFile || existsSync(sentFile)) return false;
  return !!sent.versions?.includes(path.basename(ownFile)) || (key === "guide" && !sent.hasVotes);
}

export async function takeRevisions(folder: string, own: Revisable, sent: Sent): Promise<Revised> {
  const result: Revised = { revised: [], notes: [] };
  for (const part of PARTS) {
    const [ownFile, sentFile] = [own, sent].map((setup) => getVersionFile(folder, part, setup));
    const [isNew, isTaken] = [!existsSync(sentFile), isRevision(folder, part.key, own, sent)];
    if (ownFile === sentFile || (!isNew && sent.hasVotes)) continue;
    await keepVersion(folder, part, own);
    if (isTaken) await writeAtomically(getReviewFiles(folder)[part.key], part.format(sent));
    await keepVersion(folder, part, sent);
    const locate = (file: string) => path.relative(path.dirname(folder), file);
    if (isTaken) result.revised.push(`The ${part.title} is revised, and the former one is ${locate(ownFile)}.`);
    else result.notes.push(`Its ${part.title} differs from yours, which stays. The other is ${locate(sentFile)}.`);
  }
  return result;
}

async function keepVersion(folder: string, part: Part, setup: Revisable): Promise<void> {
  const file = getVersionFile(folder, part, setup);
  if (!existsSync(file)) await writeAtomically(file, part.format(setup));
}

async function listVersions(folder: string): Promise<string[]> {
  const { versions } = getReviewFiles(folder);
  return isFolder(versions) ? (await readdir(versions)).sort() : [];
}

/** git and editors change line endings, which makes no new version. */
function getVersionFile(folder: string, { key, format }: Part, setup: Revisable): string {
  const files = getReviewFiles(folder);
  const { name, ext } = path.parse(files[key]);
  const digest = sha256(format(setup).replaceAll("\r\n", "\n").trim()).slice(0, 12);
  return path.join(files.versions, `${name}-${digest}${ext}`);
}
