import type { DeviceSelector, EngineState, Running } from "./device-selector";
import type { Caller, Plan } from "./messages";
import { mergePlans } from "./plan";

/** The process was replaced under a request, through no fault of that request. */
export class EngineReloaded extends Error {}

/** One lens's part in a shared engine. */
export interface Member {
  readonly plan: Plan;
  /** Members with the same one share a readout. */
  readonly fingerprint: string;
  readonly selector: DeviceSelector;
  /** Ends when it leaves. */
  readonly signal: AbortSignal;
  /** Throws once one of its files has changed. */
  readonly checkFiles: () => void;
  readonly onState: (state: EngineState) => void;
}

interface Loaded extends Running {
  /** Of its plan's readouts, in order. */
  readonly fingerprints: readonly string[];
}

/**
 * One process for all lenses of a model. Its plan is the union of theirs: it is replaced by a wider one when a lens needs
 * more, and by a narrower one when a lens has left. The old process has gone before the new one loads.
 */
export class SharedEngine {
  /** With each, its id as a caller, and the process that it was last notified of. */
  private readonly members = new Map<Member, { readonly id: number; told?: Loaded }>();
  private joined = 0;
  private loaded?: Loaded;
  private loading?: Promise<void>;

  /** Joins on the first call, and starts a process unless the one that runs can serve this member. */
  async serve(member: Member): Promise<Running & { readonly caller: Caller }> {
    for (;;) {
      member.signal.throwIfAborted();
      member.checkFiles();
      const seat = this.members.get(member) ?? this.join(member);
      const { loaded } = this;
      const readout = loaded?.process.isAlive ? loaded.fingerprints.indexOf(member.fingerprint) : -1;
      if (loaded && readout >= 0) {
        if (seat.told !== loaded) member.onState({ phase: "ready", ...(seat.told = loaded).placement });
        return { ...loaded, caller: { id: seat.id, readout } };
      }
      // Where another's load fails, this member tries its own.
      if (this.loading) await this.loading.catch(() => undefined);
      else await (this.loading = this.load(member).finally(() => (this.loading = undefined)));
    }
  }

  /**
   * Aborts the current chunk where it could take minutes. A streamed engine has nothing to load, so it starts again at
   * once.
   */
  interrupt(): void {
    if (this.loaded?.placement.weights === "streamed") this.stop();
  }

  private join(member: Member): { readonly id: number; told?: Loaded } {
    const seat = { id: this.joined++ };
    this.members.set(member, seat);
    member.signal.addEventListener("abort", () => {
      this.members.delete(member);
      this.loaded?.process.release(seat.id);
      this.stopIfTooWide();
    });
    return seat;
  }

  private async load(asker: Member): Promise<void> {
    this.stop();
    await this.loaded?.process.exit;
    const others = [...this.members.keys()].filter((member) => member !== asker && hasSameFiles(member));
    const distinct = [asker, ...others].filter(
      ({ fingerprint }, at, all) => all.findIndex((other) => other.fingerprint === fingerprint) === at,
    );
    const plan = mergePlans(distinct.map((member) => member.plan));
    try {
      const running = await asker.selector.start(
        plan,
        distinct.slice(1).map(({ selector }) => selector),
      );
      this.loaded = { ...running, fingerprints: distinct.map(({ fingerprint }) => fingerprint) };
      this.stopIfTooWide();
    } catch (error) {
      if (!asker.signal.aborted && distinct.some(({ signal }) => signal.aborted)) return;
      // Or what it asks for would be part of each later load, and fail the others' too.
      this.members.delete(asker);
      asker.onState({ phase: "failed" });
      throw error;
    }
  }

  private stopIfTooWide(): void {
    const needed = [...this.members.keys()].map(({ fingerprint }) => fingerprint);
    if (this.loaded?.fingerprints.some((fingerprint) => !needed.includes(fingerprint))) this.stop();
  }

  private stop(): void {
    this.loaded?.process.stop(new EngineReloaded());
  }
}

function hasSameFiles({ checkFiles }: Member): boolean {
  try {
    checkFiles();
    return true;
  } catch {
    return false;
  }
}
