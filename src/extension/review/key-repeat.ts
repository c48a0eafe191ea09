/** Longer than the gap between a held key's repeats, and between the clicks of a double click. */
const REPEAT_MS = 250;

/** Longer than the wait before a held key's first repeat. */
const FIRST_REPEAT_MS = 1200;

/** VS Code runs a command for each repeat of a held key, and does not say that it is one. */
export class KeyRepeat {
  private last?: { readonly key: string; readonly time: number };

  /** The first repeat looks like a second press, until the next one follows it. */
  async isRepeat(key: string): Promise<boolean> {
    const press = { key, time: Date.now() };
    const gap = this.last?.key === key ? press.time - this.last.time : Infinity;
    this.last = press;
    if (gap < REPEAT_MS) return true;
    if (gap < FIRST_REPEAT_MS) await new Promise((resolve) => setTimeout(resolve, REPEAT_MS));
    return this.last !== press;
  }
}
