import { existsSync, statSync } from "node:fs";
import path from "node:path";
import { URI } from "vscode-uri";
import { runJob } from "../../../analysis/jobs/run-job";
import type { TraceFile } from "../../../analysis/trace-file";
import type { Act, Destination, Seat, Sheet } from "../../../protocol/review";
import { amend, isBlindTo, isBy, revealedTo, undo, type Voter } from "../../../review/amend-vote";
import type { Dataset, Item } from "../../../review/dataset";
import { mergeDetectors } from "../../../review/detector";
import { doColumnsDiffer, findWitnesses, type Witness } from "../../../review/disputes";
import { getReviewFiles, getReviewFolder, readSetup } from "../../../review/folder";
import type { Gathered } from "../../../review/gather";
import { appendVotes, readVotes } from "../../../review/logs";
import type { Queued } from "../../../review/queue";
import { checkFields, countVotes, matchChoice, readReview, type Review } from "../../../review/review";
import { isCast, type Tally } from "../../../review/tally";
import type { Vote } from "../../../review/vote";
import { InputError } from "../../../store/errors";
import { readText } from "../../../store/files";
import { sha256 } from "../../../store/hash";
import { pageInReview } from "../files/pages";
import type { TraceFiles } from "../files/trace-files";
import type { BlindReviews } from "./blind-reviews";
import { ReviewItem } from "./review-item";

/** What does not change from vote to vote. It is made again when the dataset or the plan changes. */
interface Material {
  readonly file: TraceFile;
  readonly planTime?: number;
  /** What the rater's record knows the review by. */
  readonly queueHash: string;
  readonly dataset: Dataset;
  readonly review: Pick<Review, "setup" | "choices" | "finder" | "queue">;
  readonly witnesses: readonly Witness[];
}

interface State extends Material, Pick<Review, "tally" | "problems"> {
  readonly queue: readonly Queued[];
  readonly voter: Voter;
}

interface Surroundings {
  readonly files: TraceFiles;
  readonly blindReviews: BlindReviews;
  /** An adjudicator's own sources, which count beside the review's. */
  readonly sources?: Pick<Gathered, "detectors" | "columns">;
}

/** One person at one review. The votes are read again for each step, as others may be adding theirs. */
export class ReviewSession {
  private material?: Material;
  /** An adjudicator's queue by hash, in the order in which they came up, so that votes which arrive move none. */
  private readonly agenda = new Map<string, Queued>();
  private readonly path: string;
  private readonly folder: string;
  private lastStep: Promise<unknown> = Promise.resolve();

  constructor(
    readonly seat: Seat,
    private readonly surroundings: Surroundings,
  ) {
    this.path = URI.parse(seat.uri).fsPath;
    this.folder = getReviewFolder(this.path);
  }

  /**
   * At the first trace without a vote that follows the last one with.
   * @returns Null where a rater has yet to say whether they read the labels that a list showed.
   */
  async resume(hasReadLabels?: boolean): Promise<Sheet | null> {
    const { blindReviews } = this.surroundings;
    if (hasReadLabels !== undefined)
      blindReviews.noteAnswer(this.path, (await this.prepare()).queueHash, hasReadLabels);
    if (this.seat.trace !== undefined) return this.sheet({ id: this.seat.trace });
    const state = await this.read();
    if (blindReviews.wasListed(this.path) && this.hasBlindVotesLeft(state)) return null;
    const last = state.tally.votes.findLast((vote) => isBy(vote, state.voter));
    const place = findPlace(state, last?.traceHash);
    const isOpen = listOpen(state);
    return this.buildSheet(state, isOpen[place] ? place : (findNextOpen(isOpen, place) ?? place));
  }

  sheet(destination: Destination): Promise<Sheet> {
    return this.inTurn(async () => {
      const state = await this.read("id" in destination ? destination.id : undefined);
      if ("id" in destination)
        return this.buildSheet(state, findPlace(state, findItem(state, destination.id).traceHash));
      const { length } = state.queue;
      return this.buildSheet(state, (findPlace(state, destination.hash) + destination.step + length) % length);
    });
  }

  act(hash: string, { label: typed, note, addEvidence, dropEvidence }: Act): Promise<Sheet> {
    return this.inTurn(async () => {
      const state = await this.read();
      const [{ queue, review, voter }, { votes }] = [state, state.tally];
      const queued = queue.find(({ item }) => item.traceHash === hash);
      if (!queued) throw new InputError("This trace has just changed in its file. Read it again, and then vote.");
      const before = votes.findLast((vote) => vote.traceHash === hash && isBy(vote, voter))?.evidence ?? [];
      const added = addEvidence ? buildReviewItem(state, queued).evidenceIn(addEvidence) : [];
      const evidence = [...before.filter((_, index) => index !== dropEvidence), ...added];
      const label = typed === undefined ? undefined : matchChoice(typed, review.choices);
      return this.keep(state, amend(votes, voter, queued.item, { label, note, evidence }, this.hasSeen(state)(queued)));
    });
  }

  undo(): Promise<Sheet> {
    return this.inTurn(async () => {
      const state = await this.read();
      return this.keep(state, undo(state.tally.votes, state.voter, this.surroundings.blindReviews.unshown));
    });
  }

  /** A sheet that was asked for before a vote must not show the label that the vote unlocks. */
  private inTurn(step: () => Promise<Sheet>): Promise<Sheet> {
    const result = this.lastStep.then(step);
    this.lastStep = result.catch(() => undefined);
    return result;
  }

  /** An edit of the text does not make the rater forget its label. */
  private hasSeen({ tally, voter }: State): (queued: Queued) => boolean {
    const { blindReviews } = this.surroundings;
    const revealed = revealedTo(tally.votes, voter);
    return ({ item, formerHash = "" }) =>
      blindReviews.hasSeen(item.traceHash) || blindReviews.hasSeen(formerHash) || revealed.has(formerHash);
  }

  private isBlind(state: State): (queued: Queued) => boolean {
    const [isBlindOn, hasSeen] = [isBlindTo(state.tally.votes, state.voter), this.hasSeen(state)];
    return (queued) => isBlindOn(queued.item.traceHash) && !hasSeen(queued);
  }

  private hasBlindVotesLeft(state: State): boolean {
    return state.queue.some(this.isBlind(state));
  }

  /** @param staysHidden Whether a label that may be shown is kept back. */
  private async buildSheet(state: State, place: number, staysHidden = false): Promise<Sheet> {
    const { queue, review, witnesses, dataset, tally, voter, problems } = state;
    const { blindReviews } = this.surroundings;
    const { item, formerHash } = queue[place];
    const isOpen = listOpen(state);
    const voted = isOpen.filter((open) => !open).length;
    const isShown = voter.isAdjudicator || (!staysHidden && revealedTo(tally.votes, voter).has(item.traceHash));
    if (isShown) blindReviews.reveal(item.traceHash);
    if (!voter.isAdjudicator)
      blindReviews.noteProgress({
        dataset: this.path,
        review: state.queueHash,
        voted,
        total: queue.length,
        isBlind: this.hasBlindVotesLeft(state),
      });

    const reviewItem = buildReviewItem(state, queue[place]);
    const [own, stale] = [item.traceHash, formerHash].map((hash) => findOwn(state, hash));
    const { guide } = getReviewFiles(this.folder);
    return {
      rater: voter.rater,
      hash: item.traceHash,
      page: pageInReview(dataset.path, item, place, !voter.isAdjudicator),
      place,
      total: queue.length,
      voted,
      nextOpen: findNextOpen(isOpen, place),
      tools: reviewItem.tools,
      choices: review.choices.map(String),
      guide: review.setup && { text: existsSync(guide) ? await readText(guide) : "", file: guide },
      isBlind: this.isBlind(state)(queue[place]),
      own: own && reviewItem.show(own, tally),
      staleLabel: isCast(stale) ? String(stale.label) : undefined,
      reveal: isShown ? reviewItem.reveal(tally, witnesses, own) : undefined,
      probe: witnesses.find(({ kind }) => kind === "probe")?.name,
      problems,
    };
  }

  private async keep(before: State, vote: Vote): Promise<Sheet> {
    await appendVotes(this.folder, [vote]).catch((error: unknown) => {
      throw error instanceof InputError ? new InputError(`That was not saved. ${error.message}`) : error;
    });
    const isBlindVote = vote.blind && isCast(vote);
    if (isBlindVote) this.surroundings.blindReviews.noteBlindVote(vote.traceHash);
    const state = { ...before, ...countVotes(await readVotes(this.folder), before.review) };
    return this.buildSheet(state, findPlace(state, vote.traceHash), isBlindVote);
  }

  /** @param wanted The id of a trace that is to join an adjudicator's queue. */
  private async read(wanted?: string): Promise<State> {
    const { blindReviews } = this.surroundings;
    const material = await this.prepare();
    const counted = countVotes(await readVotes(this.folder), material.review);
    const { isAdjudicator } = this.seat;
    const voter = { ...blindReviews.rater, isAdjudicator, sawLabels: blindReviews.hasLooked(material.queueHash) };
    const queue = isAdjudicator ? this.extendAgenda(material, counted.tally, wanted) : material.review.queue;
    if (queue.length > 0) return { ...material, ...counted, queue, voter };
    const name = path.basename(this.path);
    throw new InputError(
      isAdjudicator
        ? `No raters are in conflict on ${name}. To decide another trace, click it in the Disputes view.`
        : `None of the review's traces is in ${name} any more.`,
    );
  }

  private extendAgenda(material: Material, tally: Tally, wanted?: string): Queued[] {
    const { dataset, witnesses } = material;
    const conflicts = dataset.items.filter(
      (item, number) => tally.isInConflict(item) || doColumnsDiffer(number, witnesses),
    );
    this.addToAgenda(material, wanted === undefined ? conflicts : [...conflicts, findItem(material, wanted)]);
    return [...this.agenda.values()];
  }

  /** Votes may have come on traces that were never queued. */
  private addToAgenda({ review }: Material, items: readonly Item[]): void {
    const queued = new Map(review.queue.map((one) => [one.item.traceHash, one]));
    for (const item of items)
      if (!this.agenda.has(item.traceHash)) this.agenda.set(item.traceHash, queued.get(item.traceHash) ?? { item });
  }

  private async prepare(): Promise<Material> {
    const { files, sources } = this.surroundings;
    const file = await files.at(this.seat.uri).whole();
    const planTime = statSync(getReviewFiles(this.folder).plan, { throwIfNoEntry: false })?.mtimeMs;
    const known = this.material;
    if (known?.file === file && known.dataset.items.length === file.index.length && known.planTime === planTime)
      return known;
    const setup = await readSetup(this.folder);
    if (!setup && !this.seat.isAdjudicator)
      throw new InputError(
        `${path.basename(this.path)} has no review yet. Start one, or add the file that your lead sent.`,
      );
    const raters = [...(setup?.plan.raters ?? []), ...(sources?.columns.map(({ name }) => name) ?? [])];
    const detectors = mergeDetectors(setup?.detectors ?? [], sources?.detectors ?? []);
    const gathered = { ...(await runJob("gather", { source: file.source, raters })), detectors };
    const { dataset } = gathered;
    const review = await readReview(dataset);
    checkFields(review, dataset);
    const queueHash = sha256(setup?.plan.queue.map(({ hash }) => hash).join() ?? "");
    const material = { file, planTime, queueHash, dataset, review, witnesses: findWitnesses(gathered) };
    this.agenda.clear();
    if (this.seat.trace !== undefined) {
      const { disputes } = await runJob("computeDisputes", gathered);
      this.addToAgenda(
        material,
        disputes.map(({ id }) => findItem(material, id)),
      );
    }
    return (this.material = material);
  }
}

function findItem({ file: { index }, dataset }: Material, id: string): Item {
  const number = index.getNumber(id);
  if (number === undefined) throw new InputError(`Trace ${id} is no longer in ${path.basename(dataset.path)}.`);
  return dataset.items[number];
}

/** For a trace that is not in the queue, the first. */
function findPlace({ queue }: State, hash?: string): number {
  const place = queue.findIndex(({ item, formerHash }) => !!hash && [item.traceHash, formerHash].includes(hash));
  return Math.max(0, place);
}

function findOwn({ tally, voter }: State, hash = ""): Vote | undefined {
  return tally.standing(hash).find((vote) => isBy(vote, voter));
}

/** For each place, whether it lacks this person's vote. */
function listOpen(state: State): boolean[] {
  return state.queue.map(({ item }) => !isCast(findOwn(state, item.traceHash)));
}

/** The search wraps around the end of the queue. */
function findNextOpen(isOpen: readonly boolean[], place: number): number | undefined {
  return [isOpen.indexOf(true, place + 1), isOpen.indexOf(true)].find((at) => at >= 0 && at !== place);
}

function buildReviewItem({ file: { index } }: Material, queued: Queued): ReviewItem {
  const number = index.getNumber(queued.item.id) ?? -1;
  return new ReviewItem(queued, number, index.trace(number));
}
