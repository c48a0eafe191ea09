import { InputError } from "../store/errors";

/** A reading that would give a score away. It is no failure, and the editor shows none. */
export class Withheld extends InputError {
  constructor() {
    super("Hidden until you vote.");
  }
}

/**
 * During a review, the whole window shows labels and scores only for the traces that the rater has voted on. Other
 * files are hidden too, since they may hold the same traces.
 */
export class BlindGuard {
  /** The hashes of the traces whose pages have been shown outside a review. No vote on them is blind. */
  readonly seen = new Set<string>();
  private revealed?: ReadonlySet<string>;

  get isOn(): boolean {
    return this.revealed !== undefined;
  }

  putOn(revealed: ReadonlySet<string> = new Set()): void {
    this.revealed = revealed;
  }

  takeOff(): void {
    this.revealed = undefined;
  }

  /** @param isRatersPage Such a page may outlive its review, as a tab that is restored. */
  hides(hash: string, isRatersPage: boolean): boolean {
    return this.revealed ? !this.revealed.has(hash) : isRatersPage;
  }

  check(): void {
    if (this.isOn) throw new InputError("Hidden while you review. Close the Review tab to see it.");
  }
}
