import path from "node:path";
import { isDeepStrictEqual } from "node:util";
import { URI } from "vscode-uri";
import { type Named, raterKey } from "../../../protocol/raters";
import { type Blindness, BlindnessChanged, type RecordAddress } from "../../../protocol/review";
import { checkRaterName } from "../../../review/raters";
import { getErrorMessage, InputError } from "../../../store/errors";
import type { Client } from "../client";
import type { BlindGuard } from "../../../session/blind-guard";
import { type Progress, RaterRecord } from "./rater-record";

/** A dataset's exports and its copies in other formats have its labels too. */
const getFamily = (dataset: string) => path.join(path.dirname(dataset), path.basename(dataset).split(".")[0]);

/**
 * The one owner of a review's rules. A rater is blind from the moment of entering a queue until it is done or they
 * choose to look, whichever tabs are open, and a vote is blind only if its label has never been shown to them.
 */
export class BlindReviews {
  private readonly record: RaterRecord;
  private workspace = "";
  private told: Blindness = { unfinished: [] };

  constructor(
    private readonly guard: BlindGuard,
    private readonly client: Client,
    private readonly onToggle: () => void,
  ) {
    this.record = new RaterRecord((error) =>
      client.showMessage("warning", `A blind review will be lost when this window closes. ${getErrorMessage(error)}`),
    );
    guard.onShown = (hash) => this.noteSeen(hash);
  }

  /** Comes before any request. The extension cannot be notified yet, so it asks for the state. */
  restore({ file, workspace }: RecordAddress): void {
    this.workspace = workspace;
    this.record.keepIn(file, () => this.enforce());
    this.told = this.blindness;
    this.guard.isOn = this.told.unfinished.length > 0;
  }

  get blindness(): Blindness {
    const here = this.record.person.unfinished.filter(({ workspace }) => workspace === this.workspace);
    return {
      unfinished: here.map(({ dataset, voted, total }) => ({ uri: URI.file(dataset).toString(), voted, total })),
    };
  }

  get lastName(): string | undefined {
    return this.record.person.name?.rater;
  }

  get rater(): Named {
    const { name } = this.record.person;
    if (!name) throw new InputError("Give your name first.");
    return name;
  }

  /** The traces whose blind vote can still be undone as a slip. */
  get unshown(): ReadonlySet<string> {
    return this.record.person.unshown;
  }

  /** @returns The last name, where it has yet to be said whether this one corrects it. */
  nameRater(name: string, isCorrection?: boolean): string | null {
    checkRaterName(name);
    const before = this.lastName;
    if (name === before) return null;
    const isInDoubt = before !== undefined && raterKey(before) !== raterKey(name);
    if (isInDoubt && isCorrection === undefined) return before;
    this.record.add({ kind: "name", name, isCorrection: !isInDoubt || !!isCorrection });
    this.guard.revealed.clear();
    this.enforce();
    return null;
  }

  hasSeen(hash: string): boolean {
    return this.record.person.seen.has(hash);
  }

  hasLooked(review: string): boolean {
    return this.record.person.looked.has(review);
  }

  wasListed(dataset: string): boolean {
    return this.record.person.listed.has(getFamily(dataset));
  }

  /** For a view that shows many labels, of which the user may have read none. */
  noteListed(dataset: string): void {
    if (!this.wasListed(dataset)) this.record.add({ kind: "listed", dataset: getFamily(dataset) });
  }

  noteAnswer(dataset: string, review: string, hasReadLabels: boolean): void {
    this.record.add(hasReadLabels ? { kind: "looked", review } : { kind: "unread", dataset: getFamily(dataset) });
    this.enforce();
  }

  noteBlindVote(hash: string): void {
    this.record.add({ kind: "unshown", hash });
  }

  /** It is blind while any trace is left on which a vote would be. */
  noteProgress(progress: Omit<Progress, "kind" | "workspace">): void {
    const entry = { kind: "progress", workspace: this.workspace, ...progress } as const;
    const { dataset, isBlind } = entry;
    const { unfinished } = this.record.person;
    const isKnown = isBlind
      ? isDeepStrictEqual(unfinished.at(-1), entry)
      : unfinished.every((one) => one.dataset !== dataset);
    if (!isKnown) this.record.add(entry);
    this.enforce();
  }

  reveal(hash: string): void {
    this.guard.revealed.add(hash);
    this.noteSeen(hash);
  }

  showLabels(): void {
    for (const { review, workspace } of this.record.person.unfinished)
      if (workspace === this.workspace) this.record.add({ kind: "looked", review });
    this.enforce();
  }

  private noteSeen(hash: string): void {
    if (!this.hasSeen(hash)) this.record.add({ kind: "seen", hash });
  }

  private enforce(): void {
    const { blindness, guard } = this;
    const wasOn = guard.isOn;
    guard.isOn = blindness.unfinished.length > 0;
    if (guard.isOn !== wasOn) this.onToggle();
    if (!isDeepStrictEqual(blindness, this.told)) this.client.notify(BlindnessChanged, (this.told = blindness));
  }
}
