import { existsSync } from "node:fs";
import path from "node:path";
import { URI } from "vscode-uri";
import { runJob } from "../../../analysis/jobs/run-job";
import type { TraceFile } from "../../../analysis/trace-file";
import type { Act, Seat, Sheet } from "../../../protocol/review";
import { amend, isBy, revealedTo, undo } from "../../../review/amend-vote";
import type { Dataset } from "../../../review/dataset";
import { type Witness, findWitnesses } from "../../../review/disputes";
import { getReviewFiles, getReviewFolder, readSetup } from "../../../review/folder";
import { findConflicts, type Queued } from "../../../review/queue";
import { checkFields, matchChoice, countVotes, readReview, type Review } from "../../../review/review";
import { isCast, type Tally } from "../../../review/tally";
import { appendVotes, readVotes } from "../../../review/logs";
import type { Vote } from "../../../review/vote";
import { InputError } from "../../../store/errors";
import { readText } from "../../../store/files";
import { pageInReview } from "../files/pages";
import type { TraceFiles } from "../files/trace-files";
import { ReviewItem } from "./review-item";

/** What does not change from vote to vote. It is made again when the dataset changes. */
interface Material {
  readonly file: TraceFile;
  readonly dataset: Dataset;
  readonly review: Pick<Review, "setup" | "choices" | "finder" | "queue">;
  readonly witnesses: readonly Witness[];
}

type State = Material & Pick<Review, "tally" | "problems"> & { readonly queue: readonly Queued[] };

/** One person at one review. The votes are read anew for each step, as others may be adding theirs. */
export class ReviewSession {
  private material?: Material;
  /** By hash, in the order in which they came up, so that votes which arrive meanwhile move none of them. */
  private readonly conflicts = new Map<string, Queued>();
  private readonly folder: string;

  constructor(
    readonly seat: Seat,
    private readonly files: TraceFiles,
    /** Called with the hashes of the traces that this person has voted on. */
    private readonly onRevealed: (hashes: ReadonlySet<string>) => void,
  ) {
    this.folder = getReviewFolder(URI.parse(seat.uri).fsPath);
  }

  /** At the first trace without a vote that follows the last one with. */
  async resume(): Promise<Sheet> {
    const state = await this.read();
    const last = state.tally.votes.findLast((vote) => isBy(vote, this.seat));
    const sheet = await this.sheetIn(state, last?.traceHash);
    return (sheet.own?.label ?? null) === null || sheet.nextOpen === undefined
      ? sheet
      : this.sheetIn(state, sheet.hash, sheet.nextOpen - sheet.place);
  }

  async sheet(from: string, step: number): Promise<Sheet> {
    return this.sheetIn(await this.read(), from, step);
  }

  async act(hash: string, { label: typed, note, addEvidence, dropEvidence }: Act): Promise<Sheet> {
    const state = await this.read();
    const [{ queue, review }, { votes }] = [state, state.tally];
    const queued = queue.find(({ item }) => item.traceHash === hash);
    if (!queued) throw new InputError("This trace has just changed in its file. Read it again, and then vote.");
    const before = votes.findLast((vote) => vote.traceHash === hash && isBy(vote, this.seat))?.evidence ?? [];
    const added = addEvidence ? buildReviewItem(state, queued).evidenceIn(addEvidence) : [];
    const evidence = [...before.filter((_, index) => index !== dropEvidence), ...added];
    const label = typed === undefined ? undefined : matchChoice(typed, review.choices);
    // An edit of the text does not make the rater forget its label.
    const { formerHash = hash } = queued;
    const { seen } = this.files.blindGuard;
    const hasSeen = seen.has(hash) || seen.has(formerHash) || revealedTo(votes, this.seat).has(formerHash);
    return this.keep(state, amend(votes, this.seat, queued.item, { label, note, evidence }, hasSeen));
  }

  async undo(): Promise<Sheet> {
    const state = await this.read();
    return this.keep(state, undo(state.tally.votes, this.seat));
  }

  /** From a trace that is not in the queue, the first. The queue's ends meet. */
  private async sheetIn(state: State, from?: string, step = 0): Promise<Sheet> {
    const { queue, review, witnesses, dataset, tally, problems } = state;
    const ownOn = (hash?: string) => tally.standing(hash ?? "").find((vote) => isBy(vote, this.seat));
    const isOpen = queue.map(({ item }) => !isCast(ownOn(item.traceHash)));
    const start = queue.findIndex(({ item, formerHash }) => item.traceHash === from || (!!from && formerHash === from));
    const place = start < 0 ? 0 : (start + step + queue.length) % queue.length;
    const { item, formerHash } = queue[place];
    const nextOpen = [isOpen.indexOf(true, place + 1), isOpen.indexOf(true)].find((at) => at >= 0 && at !== place);

    const revealed = revealedTo(tally.votes, this.seat);
    this.onRevealed(revealed);
    const reviewItem = buildReviewItem(state, queue[place]);
    const [own, stale] = [ownOn(item.traceHash), ownOn(formerHash)];
    const guideFile = getReviewFiles(this.folder).guide;
    const isShown = this.seat.isAdjudicator || revealed.has(item.traceHash);
    return {
      hash: item.traceHash,
      page: pageInReview(dataset.path, item, place, !this.seat.isAdjudicator),
      place,
      total: queue.length,
      voted: isOpen.filter((open) => !open).length,
      nextOpen,
      tools: reviewItem.tools,
      choices: review.choices.map(String),
      guide: existsSync(guideFile) ? await readText(guideFile) : "",
      guideFile,
      own: own && reviewItem.show(own, tally),
      staleLabel: isCast(stale) ? String(stale.label) : undefined,
      reveal: isShown ? reviewItem.reveal(tally, witnesses, own) : undefined,
      probe: witnesses.find(({ kind }) => kind === "probe")?.name,
      problems,
    };
  }

  private async keep(state: State, vote: Vote): Promise<Sheet> {
    await appendVotes(this.folder, [vote]).catch((error: unknown) => {
      throw error instanceof InputError ? new InputError(`That was not saved. ${error.message}`) : error;
    });
    return this.sheetIn({ ...state, ...countVotes(await readVotes(this.folder), state.review) }, vote.traceHash);
  }

  private async read(): Promise<State> {
    const material = await this.prepare();
    const counted = countVotes(await readVotes(this.folder), material.review);
    const { isAdjudicator } = this.seat;
    const queue = isAdjudicator ? this.conflictsSoFar(material, counted.tally) : material.review.queue;
    if (queue.length > 0) return { ...material, ...counted, queue };
    const name = path.basename(material.dataset.path);
    throw new InputError(
      isAdjudicator ? `No votes on ${name} are in conflict.` : `None of the review's traces is in ${name} any more.`,
    );
  }

  private conflictsSoFar({ dataset, review }: Material, tally: Tally): Queued[] {
    for (const queued of findConflicts(dataset.items, review.queue, tally))
      this.conflicts.set(queued.item.traceHash, queued);
    return [...this.conflicts.values()];
  }

  private async prepare(): Promise<Material> {
    const file = await this.files.at(this.seat.uri).whole();
    if (this.material?.file === file && this.material.dataset.items.length === file.index.length) return this.material;
    const name = path.basename(file.source.path);
    const setup = await readSetup(this.folder);
    if (!setup) throw new InputError(`${name} has no review yet. Start one, or add the file that your lead sent.`);
    const { plan, detectors } = setup;
    const gathered = await runJob("gather", { source: file.source, raters: plan.raters });
    const { dataset } = gathered;
    const review = await readReview(dataset);
    checkFields(review, dataset);
    this.conflicts.clear();
    const witnesses = findWitnesses({ ...gathered, detectors });
    return (this.material = { file, dataset, review, witnesses });
  }
}

function buildReviewItem({ file: { index } }: Material, queued: Queued): ReviewItem {
  const number = index.getNumber(queued.item.id) ?? -1;
  return new ReviewItem(queued, number, index.trace(number));
}
