import { InputError } from "../store/errors";

/** A reading that would give a score away. It is not a failure, and the editor shows no error. */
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
  isOn = false;
  /** The hashes of the traces that the open review has shown the labels of. */
  readonly revealed = new Set<string>();
  /** Called with the hash of each trace whose label is shown. */
  onShown?: (hash: string) => void;

  /**
   * Whether a trace has to be shown without its label and scores. If not, it counts as seen.
   * @param isRatersPage Such a page hides them until the vote, even from a rater who is no longer blind.
   */
  hides(hash: string, isRatersPage: boolean): boolean {
    const isHidden = (this.isOn || isRatersPage) && !this.revealed.has(hash);
    if (!isHidden) this.onShown?.(hash);
    return isHidden;
  }

  check(): void {
    if (this.isOn)
      throw new InputError("Hidden while you review. Finish your queue, or choose Show the Labels under Label Review.");
  }
}
