import { InputError } from "../store/errors";
import { withCachedWeights } from "./cached-weights";
import { type CheckResult, describeCheck, describeFastCheck } from "./check-result";
import { DeviceChecker } from "./device-check";
import { AUTO_GPUS, type Device, DEVICE_NAMES, type DeviceChoice, existsHere, type Precision } from "./devices";
import { EngineProcess } from "./engine-process";
import { estimateStreaming } from "./estimate";
import { explainFailure } from "./failure-causes";
import { chooseWeightMode, countTokensThatFit, countWorkers } from "./memory";
import type { Backend, Plan } from "./messages";
import { findFreeGpuBytes } from "./nvidia";
import { convertedBytes } from "./plan";
import type { Workload } from "./workload";

export interface Placement extends Backend {
  /** In one run. */
  readonly mostTokens: number;
  /** How many traces can be read side by side. */
  readonly workers: number;
  /** Set where `fast` was asked for and cannot be had. */
  readonly isFallback: boolean;
  /** Why this device and precision, in a sentence or more. */
  readonly reason: string;
  /** How slow it will be, where the weights are streamed. */
  readonly estimate?: string;
}

export type EngineState =
  | { readonly phase: "checking"; readonly device: Device }
  | { readonly phase: "converting" | "loading" | "failed" }
  | ({ readonly phase: "ready" } & Placement);

export interface Running {
  readonly placement: Placement;
  readonly process: EngineProcess;
}

interface SelectorInput {
  readonly workload: Workload;
  readonly choice: DeviceChoice;
  /** As it was asked for. */
  readonly precision: Precision;
  readonly signal: AbortSignal;
  readonly onState: (state: EngineState) => void;
}

/** A way to run the lens that has passed its self-check. */
type Candidate = Omit<Backend, "weights"> & { readonly reason: string };

interface Ranking {
  /** The best first. */
  readonly candidates: readonly Candidate[];
  /** Why the other devices are not candidates. */
  readonly refusals: readonly string[];
}

const FALLBACK = "This is therefore exact precision.";

/** About how much `fast` gains on the CPU. A GPU that is faster than this at `exact` is the better choice. */
const CPU_FAST_SPEED = 2.5;

/** Starts an engine process on the device that was chosen, or with `auto` on the fastest that passes the self-check. */
export class DeviceSelector {
  private readonly checker: DeviceChecker;
  private ranking?: Promise<Ranking>;
  private settled?: Precision;
  private estimate?: { readonly bytes: number; readonly text: string };

  constructor(private readonly input: SelectorInput) {
    this.checker = new DeviceChecker(input.workload, input.signal);
  }

  /** `exact` where `fast` cannot be had. With the self-checks' results at hand, this loads no model. It never changes after that. */
  async settlePrecision(): Promise<Precision> {
    if (this.input.precision === "exact") return "exact";
    return (this.settled ??= (await this.getRanking()).candidates.at(0)?.precision ?? "exact");
  }

  /**
   * @param plan This lens's, or one that was merged from it and others.
   * @param others The selectors of those others. A device has to have passed the self-check for each.
   */
  async start(plan: Plan, others: readonly DeviceSelector[]): Promise<Running> {
    const { choice, signal } = this.input;
    const precision = await this.settlePrecision();
    const rankings: Ranking[] = [];
    for (const selector of [this, ...others]) rankings.push(await selector.getRanking());
    const reasons = [...new Set(rankings.flatMap(({ refusals }) => refusals))];
    const explained = (candidate: Candidate) => {
      const isFallback = precision !== this.input.precision;
      const reason = [...reasons, candidate.reason, isFallback && FALLBACK].filter(Boolean).join(" ");
      return { ...candidate, isFallback, reason };
    };
    const suitsAll = ({ device, attention }: Candidate) =>
      rankings.every(({ candidates }) =>
        candidates.some((own) => own.device === device && own.attention === attention && own.precision === precision),
      );
    for (const candidate of rankings[0].candidates.filter((own) => own.precision === precision && suitsAll(own))) {
      try {
        return await this.load(plan, explained(candidate));
      } catch (error) {
        signal.throwIfAborted();
        this.ranking = undefined;
        reasons.push(`${DEVICE_NAMES[candidate.device]} fails with this lens: ${explainFailure(error)}.`);
      }
    }
    const isNamedGpu = choice !== "auto" && choice !== "cpu";
    if (precision === "fast" || isNamedGpu) {
      this.ranking = undefined;
      // Results and cache keys already say `fast`, so exact numbers may not take its place.
      const advice = precision === "fast" ? 'Choose the precision "exact".' : 'Choose the device "auto" or "cpu".';
      throw new InputError(`${reasons.join(" ")} ${advice}`);
    }
    const reason = choice === "cpu" ? "It was asked for." : "";
    return this.load(plan, explained({ device: "cpu", precision, attention: "fused", reason }));
  }

  /** It is kept until a device that it lists fails. */
  private getRanking(): Promise<Ranking> {
    return (this.ranking ??= this.rank().catch((error: unknown) => {
      this.ranking = undefined;
      throw error;
    }));
  }

  private async rank(): Promise<Ranking> {
    const { choice, precision, onState } = this.input;
    const passed: (Candidate & { speed: number })[] = [];
    const refusals: string[] = [];
    const devices = choice === "auto" ? AUTO_GPUS.filter(existsHere) : choice === "cpu" ? [] : [choice];
    // A GPU that was missing is tried in a process of its own, so those start together. Checks are timed, and take turns.
    const kept = await Promise.all(devices.map((device) => this.checker.recall(device)));
    for (const [at, device] of devices.entries()) {
      const result = await this.findVerdict(device, kept[at]);
      const reason = `${DEVICE_NAMES[device]} ${describeCheck(result)}.`;
      if (result.verdict === "agrees" && this.isWorthUsing(result.speed))
        passed.push({ device, precision: "exact", attention: result.attention, speed: result.speed, reason });
      else refusals.push(reason);
    }
    passed.sort((a, b) => b.speed - a.speed);
    if (precision === "exact") return { candidates: passed, refusals };

    const triesCpu = ["auto", "cpu"].includes(choice) && passed.every(({ speed }) => speed < CPU_FAST_SPEED);
    for (const { device, attention } of [
      ...passed,
      ...(triesCpu ? [{ device: "cpu", attention: "fused" } as const] : []),
    ]) {
      let result = await this.checker.recallFast(device);
      if (!result) onState({ phase: "checking", device });
      result ??= await this.checker.checkFast(device, attention);
      const reason = `${DEVICE_NAMES[device]} ${describeFastCheck(result)}.`;
      if (result.verdict === "agrees")
        return { candidates: [{ device, precision, attention: result.attention, reason }, ...passed], refusals };
      refusals.push(reason);
    }
    return { candidates: passed, refusals };
  }

  /** A cached failure holds for `auto`. A device that is asked for by name gets a new check. */
  private async findVerdict(device: Device, kept: CheckResult | undefined): Promise<CheckResult> {
    const { choice, onState } = this.input;
    if (kept && (choice === "auto" || kept.verdict === "agrees")) return kept;
    onState({ phase: "checking", device });
    return this.checker.check(device, choice === "auto" ? "brief" : "endless");
  }

  private isWorthUsing(speed: number): boolean {
    return this.input.choice !== "auto" || speed > 1;
  }

  private async load(
    stored: Plan,
    { device, precision, attention, reason, isFallback }: Candidate & { isFallback: boolean },
  ): Promise<Running> {
    const { workload, signal, onState } = this.input;
    const onConvert = () => onState({ phase: "converting" });
    const plan =
      device === "cpu" ? await withCachedWeights(stored, { ...workload, precision, signal, onConvert }) : stored;
    onState({ phase: "loading" });
    const freeBytes = device === "cpu" ? undefined : await findFreeGpuBytes();
    const backend = { device, precision, attention, weights: chooseWeightMode(plan, { device, precision }, freeBytes) };
    const estimate = backend.weights === "streamed" ? await this.estimateOnce(plan, backend) : undefined;
    const start = () => EngineProcess.start(plan, backend, signal);
    const [mostTokens, workers] = [countTokensThatFit(plan, backend, freeBytes), countWorkers(plan, backend)];
    return {
      placement: { ...backend, mostTokens, workers, isFallback, reason, estimate },
      process: await (device === "cpu" ? start() : this.checker.startConfirmed(backend, start, plan)),
    };
  }

  /** A streamed engine is started again after each interruption. */
  private async estimateOnce(plan: Plan, backend: Backend): Promise<string> {
    const bytes = convertedBytes(plan);
    if (this.estimate?.bytes !== bytes)
      this.estimate = { bytes, text: await estimateStreaming(plan, backend, this.input.signal) };
    return this.estimate.text;
  }
}
