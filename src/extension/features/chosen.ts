import { commands, EventEmitter } from "vscode";
import type { ChosenOn } from "../../protocol/probes";
import type { WorkingState } from "../working-state";

/** The features that are ticked in the Features view, each with what was looked at to choose it. */
export class ChosenFeatures {
  private origins = new Map<number, ChosenOn>();
  private key?: string;
  private readonly changed = new EventEmitter<void>();
  readonly onDidChange = this.changed.event;

  constructor(private readonly state: WorkingState) {}

  /** Takes up those of a lens. A feature's index means nothing under another, even one of the same name. */
  followLens(fingerprint: string): void {
    this.key = `features of ${fingerprint}`;
    this.origins = new Map(this.state.getLarge(this.key) as [number, ChosenOn][] | undefined);
    this.announce();
  }

  get indices(): number[] {
    return [...this.origins.keys()];
  }

  /** Each file and each trace once. */
  get chosenOn(): ChosenOn {
    const all = [...this.origins.values()];
    const traces = new Map(all.flatMap(({ traces }) => traces.map((turns) => [JSON.stringify(turns), turns] as const)));
    return { files: [...new Set(all.flatMap(({ files }) => files))], traces: [...traces.values()] };
  }

  has(index: number): boolean {
    return this.origins.has(index);
  }

  /** A feature that is chosen already keeps its origin. */
  add(indices: readonly number[], origin: ChosenOn): void {
    for (const index of indices) if (!this.has(index)) this.origins.set(index, origin);
    this.announce();
  }

  remove(indices: readonly number[]): void {
    for (const index of indices) this.origins.delete(index);
    this.announce();
  }

  private announce(): void {
    if (this.key) this.state.setLarge(this.key, this.origins.size > 0 ? [...this.origins] : undefined);
    void commands.executeCommand("setContext", "tracescope.hasChosenFeatures", this.origins.size > 0);
    this.changed.fire();
  }
}
