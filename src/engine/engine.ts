import type { Lens } from "../lenses/lens";
import { TraceError } from "../store/errors";
import { DeviceSelector, type EngineState, type Placement, type Running } from "./device-selector";
import { DEVICE_NAMES, type DeviceChoice, type Precision } from "./devices";
import { guardFiles } from "./file-guard";
import { isOutOfMemory } from "./memory";
import type { Advance, Chunk, Drawn, Step } from "./messages";
import { buildEnginePlan } from "./plan";

export interface EngineOptions {
  readonly device: DeviceChoice;
  /** `exact` by default, and wherever `fast` cannot be had. */
  readonly precision?: Precision;
  readonly onState?: (state: EngineState) => void;
}

/** The engine as its callers see it: started on first need, on a device that passed the self-check, and again after a crash. */
export class Engine {
  private readonly selector: DeviceSelector;
  private readonly life = new AbortController();
  private readonly precision: Precision;
  private readonly onState: (state: EngineState) => void;
  private readonly hasHead: boolean;
  private readonly checkFiles: () => void;
  private running?: Running;
  private starting?: Promise<Running>;
  /** Half of the tokens of the smallest run that ran out of memory. */
  private mostTokens = Infinity;

  constructor(lens: Lens, { device, precision = "exact", onState = () => undefined }: EngineOptions) {
    const plan = buildEnginePlan(lens);
    const { signal } = this.life;
    this.selector = new DeviceSelector({ plan, fingerprint: lens.fingerprint, choice: device, signal, onState });
    this.precision = precision;
    this.onState = onState;
    this.hasHead = !!plan.network.head;
    this.checkFiles = guardFiles(plan);
  }

  /** The precision that readings will have. For `fast` that takes the self-check, unless its result has been kept. */
  async settlePrecision(): Promise<Precision> {
    return this.precision === "fast" && (await this.selector.offersFast()) ? "fast" : "exact";
  }

  async start(): Promise<Placement> {
    const { placement } = await this.ensureRunning();
    return { ...placement, mostTokens: Math.min(placement.mostTokens, this.mostTokens) };
  }

  /** After running out of memory it tries half as many tokens, and keeps to that from then on. */
  async advance(advance: Advance): Promise<Chunk> {
    for (;;) {
      const { process, placement } = await this.ensureRunning();
      const maxTokens = Math.min(advance.maxTokens, advance.ids.length, placement.mostTokens, this.mostTokens);
      // To read a start again costs CUDA less than to move its keys and values to the host and back.
      const isWhole = placement.device === "cuda" && !this.hasHead && maxTokens === advance.ids.length;
      try {
        return await (isWhole ? process.readTogether([advance.ids]) : process.advance({ ...advance, maxTokens }));
      } catch (error) {
        if (!isOutOfMemory(error)) throw error;
        if (maxTokens === 1)
          throw new TraceError(
            `${DEVICE_NAMES[placement.device]} is out of memory, even for one token at a time. Free some, or choose another device.`,
          );
        this.mostTokens = maxTokens >> 1;
      }
    }
  }

  /** Undefined where they have to be read one by one: for lack of memory, or to find out which of them has an error. */
  async readTogether(sequences: readonly Int32Array[]): Promise<Chunk | undefined> {
    const { process } = await this.ensureRunning();
    return process.readTogether(sequences).catch((error: unknown) => {
      if (!process.isAlive) throw error;
      const tokens = sequences.length * Math.max(...sequences.map(({ length }) => length));
      if (isOutOfMemory(error)) this.mostTokens = Math.min(this.mostTokens, Math.ceil(tokens / 2));
      return undefined;
    });
  }

  /** Only for a lens whose model has its head. */
  async step(step: Step): Promise<readonly Drawn[]> {
    return (await this.ensureRunning()).process.step(step);
  }

  /** Ends the chunk in hand where it could take minutes. A streamed engine has nothing to load, so it starts again at once. */
  interrupt(): void {
    if (this.running?.placement.weights === "streamed") this.running.process.stop();
  }

  dispose(): void {
    this.life.abort();
    this.running?.process.stop();
  }

  private async ensureRunning(): Promise<Running> {
    this.checkFiles();
    if (this.running?.process.isAlive) return this.running;
    this.starting ??= this.selector
      .start(this.precision)
      .then((running) => {
        if (this.life.signal.aborted) running.process.stop();
        else this.onState({ phase: "ready", ...running.placement });
        return (this.running = running);
      })
      .catch((error: unknown) => {
        this.onState({ phase: "failed" });
        throw error;
      })
      .finally(() => (this.starting = undefined));
    return this.starting;
  }
}
