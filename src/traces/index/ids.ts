import { hashText } from "../../stats/hash";

const EMPTY = -1;

/** Ids in order, all different, each found by its name. A `Map` of a million takes several times the memory. */
export class DistinctIds {
  readonly all: string[] = [];
  /** An open hash table of places in `all`, which is kept at most half full. */
  private slots = new Int32Array(16).fill(EMPTY);
  private readonly repeats = new Map<string, number>();

  /** Gives the id under which it was added: `ID#2`, and so on, where it is taken. */
  add(id: string): string {
    let distinct = id;
    let slot: number;
    while (this.slots[(slot = this.getSlot(distinct))] !== EMPTY) {
      const repeat = (this.repeats.get(id) ?? 1) + 1;
      this.repeats.set(id, repeat);
      distinct = `${id}#${repeat}`;
    }
    this.slots[slot] = this.all.length;
    if (2 * this.all.push(distinct) > this.slots.length) this.grow();
    return distinct;
  }

  getNumber(id: string): number | undefined {
    const number = this.slots[this.getSlot(id)];
    return number === EMPTY ? undefined : number;
  }

  /** The slot that holds an id, or else the one that it would go to. */
  private getSlot(id: string): number {
    const { slots, all } = this;
    let slot = hashText(id) % slots.length;
    while (slots[slot] !== EMPTY && all[slots[slot]] !== id) slot = (slot + 1) % slots.length;
    return slot;
  }

  private grow(): void {
    this.slots = new Int32Array(2 * this.slots.length).fill(EMPTY);
    this.all.forEach((id, number) => (this.slots[this.getSlot(id)] = number));
  }
}
