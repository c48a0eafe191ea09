/** A dataset's review as it is on the disk at one moment. */
import { existsSync } from "node:fs";
import { readdir } from "node:fs/promises";
import path from "node:path";
import { UNSURE } from "../protocol/disputes";
import { InputError } from "../store/errors";
import { isSameLabel, normaliseLabel } from "../traces/labels";
import type { Mapping } from "../traces/mapping";
import type { Label } from "../traces/trace";
import { type Dataset, listVotableLabels } from "./dataset";
import { DEFAULT_AGREEING, getReviewFiles, FOLDER_SUFFIX, getReviewFolder, readSetup, type Setup } from "./folder";
import { readVotes } from "./logs";
import { type Queued, resolveQueue } from "./queue";
import { applyNameCorrections } from "./raters";
import { TraceFinder } from "./references";
import { Tally } from "./tally";
import type { Log, Vote } from "./vote";

export interface StoredReview {
  readonly folder: string;
  /** Absent where no review was started, and any votes came from the command line. */
  readonly setup?: Setup;
  readonly log: Log;
}

export interface Review extends Omit<StoredReview, "log">, Omit<Log, "votes"> {
  readonly tally: Tally;
  readonly choices: readonly Label[];
  readonly finder: TraceFinder;
  /** The raters' queue, or with no review started, none. */
  readonly queue: readonly Queued[];
}

export async function readStoredReview(dataset: string): Promise<StoredReview> {
  const folder = getReviewFolder(dataset);
  const [setup, log] = await Promise.all([readSetup(folder), readVotes(folder)]);
  return { folder, setup, log };
}

export async function readReview(dataset: Dataset): Promise<Review> {
  const finder = new TraceFinder(dataset.items);
  const { folder, setup, log } = await readStoredReview(dataset.path);
  if (!setup && log.votes.length === 0) await checkNotRenamed(dataset.path, finder);
  const choices = listChoices(setup, dataset);
  const resolve = finder.resolver([...(setup?.plan.queue ?? []), ...log.votes]);
  const queue = setup ? resolveQueue({ ...setup.plan, queue: setup.plan.queue.map(resolve) }, dataset.items) : [];
  return { folder, setup, choices, queue, finder, ...countVotes(log, { setup, choices, finder }) };
}

/** A vote for none of the choices counts for nothing, and still replaces the one before it. */
export function countVotes(
  { votes: stored, problems, doubts }: Log,
  { setup, choices, finder }: Pick<Review, "setup" | "choices" | "finder">,
): Pick<Review, "tally" | "problems" | "doubts"> {
  const resolve = finder.resolver([...(setup?.plan.queue ?? []), ...stored]);
  const strays = new Map<Vote, Label>();
  const votes = applyNameCorrections(stored).map(({ label, ...rest }) => {
    const vote = resolve({ ...rest, label: findChoice(label, choices) ?? null });
    if (label !== null && vote.label === null) strays.set(vote, label);
    return vote;
  });
  const tally = new Tally(votes, setup?.plan.agreeing ?? DEFAULT_AGREEING);
  const uncounted = [...strays]
    .filter(([vote]) => tally.standing(vote.traceHash).includes(vote))
    .map(([{ rater, id }, label]) => `${rater}'s vote on trace ${id} does not count: ${describeStray(label, choices)}`);
  return { tally, problems: [...problems, ...uncounted], doubts };
}

/** A review's folder has its dataset's name, and is left behind when that is changed. */
async function checkNotRenamed(dataset: string, finder: TraceFinder): Promise<void> {
  const parent = path.dirname(path.resolve(dataset));
  for (const name of await readdir(parent).catch(() => [])) {
    const former = path.join(parent, path.basename(name, FOLDER_SUFFIX));
    if (!name.endsWith(FOLDER_SUFFIX) || existsSync(former)) continue;
    // Another dataset's review that cannot be read is no concern of this one.
    const references = await readStoredReview(former).then(
      ({ setup, log }) => [...(setup?.plan.queue ?? []), ...log.votes],
      () => [],
    );
    if (references.some((reference) => finder.hasText(reference)))
      throw new InputError(
        `The review of these traces is in ${getReviewFolder(former)}, whose dataset is gone. ` +
          `Rename that folder to ${path.basename(getReviewFolder(dataset))}, or move it away to start afresh.`,
      );
  }
}

const TURN_FIELDS = [
  "textField",
  "promptField",
  "reasoningField",
  "systemField",
  "contextFields",
  "contentField",
  "ignoredFields",
  "keepEcho",
] as const;

/**
 * Under other fields the votes would be on other texts, and the settled labels would go to another column.
 * @param more What else has to be as it was.
 */
export function checkFields(
  { folder, setup, finder }: Review,
  { mapping, items }: Dataset,
  more: readonly (keyof Mapping)[] = [],
): void {
  if (!setup) return;
  // A file may come to need a field named that it opened without. If the queue is still found, the traces are the same.
  const { queue, fields } = setup.plan;
  const present = new Set(items.map(({ traceHash }) => traceHash));
  const found = queue.map(finder.resolver(queue)).filter(({ traceHash }) => present.has(traceHash));
  const binding = TURN_FIELDS.filter((key) => fields[key] !== undefined || found.length <= queue.length / 2);
  for (const key of ["rowsKey", "labelField", ...binding, ...more] as const) {
    const [then, now] = [fields, mapping].map(
      (said) => [said[key] ?? []].flat().map(normaliseLabel).sort().join(", ") || "the default",
    );
    if (then !== now)
      throw new InputError(
        `The review began with ${then} as its "${key}", and the dataset is now read with ${now}. ` +
          `Choose as before, or change "fields" in ${getReviewFiles(folder).plan}.`,
      );
  }
}

/** What a rater can vote for, "unsure" aside. */
export function listChoices(setup: Setup | undefined, dataset: Dataset): Label[] {
  return setup?.plan.labels.filter((label) => !isSameLabel(label, UNSURE)) ?? listVotableLabels(dataset);
}

/**
 * The choice that was meant, as the dataset spells it.
 * @param where The start of the refusal, for a label that comes from a file.
 */
export function matchChoice(typed: string, choices: readonly Label[], where = ""): Label {
  const choice = findChoice(typed, choices);
  if (choice === undefined) throw new InputError(where + describeStray(typed, choices));
  return choice;
}

function findChoice(label: Label | null, choices: readonly Label[]): Label | undefined {
  return [...choices, UNSURE].find((choice) => isSameLabel(choice, label));
}

function describeStray(label: Label, choices: readonly Label[]): string {
  return `"${String(label)}" is none of the labels: ${[...choices, UNSURE].join(", ")}.`;
}
