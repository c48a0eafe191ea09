import type { Lens } from "../lenses/lens";
import type { Hook } from "../models/hook";
import type { Sae } from "../sae/sae";
import { cancellation, TraceError } from "../store/errors";
import { DeviceSelector, type EngineState, type Placement } from "./device-selector";
import { DEVICE_NAMES, type DeviceChoice, type Precision } from "./devices";
import type { EngineProcess } from "./engine-process";
import { guardFiles } from "./file-guard";
import { isOutOfMemory } from "./memory";
import type { Advance, Chunk, Drawn, FeatureRows, Forecast, Predict, Step } from "./messages";
import { EnginePool } from "./pool";
import { EngineReloaded, type Member, type SharedEngine } from "./shared-engine";
import { describeLensWorkload, describeSaeWorkload, type Workload } from "./workload";

export interface EngineHost {
  /** Without a pool, a lens has an engine to itself. */
  readonly engines?: EnginePool;
  readonly onEngineState?: (state: EngineState) => void;
}

export interface EngineOptions extends EngineHost {
  readonly device: DeviceChoice;
  /** `exact` by default, and wherever `fast` cannot be had. */
  readonly precision?: Precision;
}

type Served = Awaited<ReturnType<SharedEngine["serve"]>>;

/** The engine as one lens sees it: started on first need, on a device that passed the self-check, and again after a crash. */
export class Engine {
  private readonly life = new AbortController();
  private readonly member: Member;
  private readonly findShared: (precision: Precision) => SharedEngine;
  private shared?: SharedEngine;
  /** The process that holds the KV cache which the next step continues from. */
  private lastProcess?: EngineProcess;
  private interruptions = 0;
  /** Half of the tokens of the smallest run that ran out of memory. */
  private mostTokens = Infinity;

  private constructor(workload: Workload, options: EngineOptions) {
    const { plan, fingerprint, origin } = workload;
    const {
      device,
      precision = "exact",
      engines = new EnginePool(),
      onEngineState: onState = () => undefined,
    } = options;
    const { signal } = this.life;
    const selector = new DeviceSelector({ workload, choice: device, precision, signal, onState });
    this.member = { plan, fingerprint, selector, signal, checkFiles: guardFiles(plan), onState };
    this.findShared = (settled) => engines.find(JSON.stringify([origin, device, settled]));
  }

  /** For a lens that was opened with its weights. */
  static forLens(lens: Lens, options: EngineOptions): Engine {
    return new Engine(describeLensWorkload(lens), options);
  }

  /** For {@link encode} alone. An SAE is always exact. */
  static forSae(sae: Sae, hook: Hook, options: EngineOptions): Engine {
    return new Engine(describeSaeWorkload(sae, hook), { ...options, precision: "exact" });
  }

  /**
   * The precision that readings will have. For `fast` that takes the self-check, unless its result has been kept.
   * @param signal Disposes of the engine, for as long as that takes.
   */
  async settlePrecision(signal?: AbortSignal): Promise<Precision> {
    signal?.throwIfAborted();
    const dispose = () => this.dispose();
    signal?.addEventListener("abort", dispose);
    return this.member.selector.settlePrecision().finally(() => signal?.removeEventListener("abort", dispose));
  }

  start(): Promise<Placement> {
    return this.withProcess(({ placement }) =>
      Promise.resolve({ ...placement, mostTokens: Math.min(placement.mostTokens, this.mostTokens) }),
    );
  }

  advance(advance: Advance, worker?: number): Promise<Chunk> {
    const [{ usesHead }] = this.member.plan.readouts;
    const tokens = Math.min(advance.maxTokens, advance.ids.length);
    return this.withTokensThatFit(tokens, (maxTokens, { process, placement, caller }) => {
      this.lastProcess = process;
      // To read a prefix again costs CUDA less than to move its KV cache to the host and back.
      const isWhole = placement.device === "cuda" && !usesHead && maxTokens === advance.ids.length;
      return isWhole
        ? process.readTogether([advance.ids], caller)
        : process.advance({ ...advance, maxTokens }, { ...caller, worker });
    });
  }

  /** Undefined where they have to be read one by one: for lack of memory, or to find out which of them has an error. */
  readTogether(sequences: readonly Int32Array[], worker?: number): Promise<Chunk | undefined> {
    return this.withProcess(({ process, caller }) =>
      process.readTogether(sequences, { ...caller, worker }).catch((error: unknown) => {
        if (!process.isAlive) throw error;
        const tokens = sequences.length * Math.max(...sequences.map(({ length }) => length));
        if (isOutOfMemory(error)) this.mostTokens = Math.min(this.mostTokens, Math.ceil(tokens / 2));
        return undefined;
      }),
    );
  }

  /** Only for a lens whose model has its head. After a reload the replies have to be begun again. */
  async step(step: Step): Promise<readonly Drawn[]> {
    const { process, caller } = await this.serve();
    if (this.lastProcess?.causeOfDeath instanceof EngineReloaded && step.prefix?.length !== 0)
      throw new EngineReloaded();
    return (this.lastProcess = process).step(step, caller);
  }

  /** This and the next are only for a lens whose model has its head. */
  predict(predict: Predict): Promise<readonly Forecast[]> {
    return this.withProcess(({ process }) => process.predict(predict));
  }

  readDistributions(residuals: Float32Array): Promise<Float32Array> {
    return this.withProcess(({ process }) => process.readDistributions(residuals));
  }

  /** The features of the first tokens of [tokens, width]: of `maxTokens`, or of as many as fit in one run. */
  encode(activations: Float32Array, maxTokens: number): Promise<FeatureRows> {
    const { width } = this.member.plan.network;
    return this.withTokensThatFit(Math.min(maxTokens, activations.length / width), (tokens, { process }) =>
      process.encode(activations.slice(0, tokens * width)),
    );
  }

  /** Runs work whose request the signal cancels where that could take minutes. */
  interruptibly<Result>(signal: AbortSignal | undefined, work: () => Promise<Result>): Promise<Result> {
    const interrupt = () => {
      this.interruptions++;
      this.shared?.interrupt();
    };
    signal?.addEventListener("abort", interrupt);
    return work().finally(() => signal?.removeEventListener("abort", interrupt));
  }

  dispose(): void {
    this.life.abort();
  }

  private async serve(): Promise<Served> {
    this.shared ??= this.findShared(await this.settlePrecision());
    return this.shared.serve(this.member);
  }

  /** A request that a reload has cut off is sent again. */
  private async withProcess<Result>(request: (served: Served) => Promise<Result>): Promise<Result> {
    for (;;) {
      const served = await this.serve();
      const { interruptions } = this;
      try {
        return await request(served);
      } catch (error) {
        if (!(error instanceof EngineReloaded)) throw error;
        if (this.interruptions > interruptions) throw cancellation();
      }
    }
  }

  /** After running out of memory it tries half as many tokens, and keeps to that from then on. */
  private withTokensThatFit<Result>(
    wanted: number,
    run: (tokens: number, served: Served) => Promise<Result>,
  ): Promise<Result> {
    return this.withProcess(async (served) => {
      for (const { mostTokens, device } = served.placement; ;) {
        const tokens = Math.min(wanted, mostTokens, this.mostTokens);
        try {
          return await run(tokens, served);
        } catch (error) {
          if (!isOutOfMemory(error)) throw error;
          if (tokens === 1)
            throw new TraceError(
              `${DEVICE_NAMES[device]} is out of memory, even for one token at a time. Free some, or choose another device.`,
            );
          this.mostTokens = tokens >> 1;
        }
      }
    });
  }
}
