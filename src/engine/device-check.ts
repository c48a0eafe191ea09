import { hostname } from "node:os";
import { version as runtimeVersion } from "onnxruntime-node/package.json";
import * as z from "zod";
import { Memo } from "../store/memo";
import { CONVERSION, withCachedWeights } from "./cached-weights";
import { type CheckResult, checkResultSchema, type FastResult, fastResultSchema } from "./check-result";
import { hasCudaProvider } from "./cuda";
import { type Device, existsHere, type Precision } from "./devices";
import { EngineProcess } from "./engine-process";
import { explainFailure } from "./failure-causes";
import { chooseWeightMode } from "./memory";
import type { AttentionKernel, Backend, Plan } from "./messages";
import {
  errorQuantiles,
  FAST_TOLERANCE,
  largestError,
  narrowWindows,
  type Sample,
  shortenForCheck,
  takeSample,
  TOLERANCE,
} from "./self-check";
import type { Workload } from "./workload";

/** `brief` gives up on a device that is far slower than the CPU, as a software driver is. */
export type Patience = "brief" | "endless";

const results = new Memo("devices", z.object({ result: checkResultSchema, time: z.number() }));
const fastResults = new Memo("devices", fastResultSchema);
const cpuVectors = new Memo("devices", z.array(z.array(z.number())));

/** CUDA's fused kernel has no fp32, and would run on the CPU. DirectML's ignores rotation, window and soft cap. */
const EXACT_KERNELS: Partial<Record<Device, readonly AttentionKernel[]>> = {
  cuda: ["standard", "plain"],
  dml: ["plain"],
};
const USUAL_KERNELS = ["fused", "plain"] as const;

/** The check at start-up only looks for a changed driver, and goes by the worst of a few values. */
const TOLERANCES_AT_START: Record<Precision, number> = { exact: TOLERANCE, fast: 2 * FAST_TOLERANCE.tail };

const DRIVER_VARIABLES = ["CUDA_VISIBLE_DEVICES", "LD_LIBRARY_PATH", "VK_DRIVER_FILES", "VK_ICD_FILENAMES"];
/** Time for a real GPU to compile its shaders. */
const GRACE_MS = 8000;
/** A GPU may have been slow only because it was busy. */
const SLOWNESS_HOLDS_MS = 24 * 3600_000;

/** Finds out whether a device matches the CPU for one lens on this machine, and how fast. */
export class DeviceChecker {
  private readonly plan: Plan;
  private cpuSample?: Sample;

  constructor(
    private readonly workload: Workload,
    private readonly signal?: AbortSignal,
  ) {
    this.plan = workload.plan;
  }

  /** The last result, where it still holds. A device that did not load is tried again, in case it was full or missing then. */
  async recall(device: Device): Promise<CheckResult | undefined> {
    const { result, time = 0 } = (await results.recall(this.buildCheckKey(device))) ?? {};
    if (result?.verdict === "unavailable") return this.findUnavailability(device);
    const isSlow = result?.verdict === "timed out" || (result?.verdict === "agrees" && result.speed <= 1);
    return isSlow && Date.now() - time > SLOWNESS_HOLDS_MS ? undefined : result;
  }

  /** Tries each attention kernel, since a kernel can be wrong without raising an error, and keeps the result. */
  async check(device: Device, patience: Patience): Promise<CheckResult> {
    const result = (await this.findUnavailability(device)) ?? (await this.checkKernels(device, patience));
    await results.keep(this.buildCheckKey(device), { result, time: Date.now() });
    await fastResults.forget(this.buildCheckKey(device, "fast"));
    return result;
  }

  recallFast(device: Device): Promise<FastResult | undefined> {
    return fastResults.recall(this.buildCheckKey(device, "fast"));
  }

  /**
   * Compares `fast` with `exact` on the same device. Its errors grow with depth and depend on the text, so this takes
   * the whole lens and a real passage.
   * @param exactKernel The one that has passed `check`.
   */
  async checkFast(device: Device, exactKernel: AttentionKernel): Promise<FastResult> {
    const { plan, workload, signal } = this;
    // In bf16, CUDA's fused kernel is FlashAttention.
    const attention = device === "cuda" ? "fused" : exactKernel;
    try {
      const passage = await workload.readPassage("self-check");
      const sample = (read: Plan, backend: Backend) =>
        this.using(narrowWindows(read), backend, (engine) => takeSample(engine, read, passage));
      // Such weights fit wherever those of `fast` do.
      const weights = device === "cpu" ? "streamed" : "16-bit";
      const exact = await sample(plan, { device, precision: "exact", attention: exactKernel, weights });
      const fast = { device, precision: "fast", attention } as const;
      const fastPlan =
        device === "cpu" ? await withCachedWeights(plan, { ...workload, precision: "fast", signal }) : plan;
      const errors = errorQuantiles(await sample(fastPlan, { ...fast, weights: chooseWeightMode(plan, fast) }), exact);
      const agrees = errors.median <= FAST_TOLERANCE.median && errors.tail <= FAST_TOLERANCE.tail;
      const result = { verdict: agrees ? "agrees" : "disagrees", attention, ...errors } as const;
      await fastResults.keep(this.buildCheckKey(device, "fast"), result);
      return result;
    } catch (error) {
      this.signal?.throwIfAborted();
      return { verdict: "unavailable", cause: explainFailure(error) };
    }
  }

  /**
   * Starts an engine and confirms that it still matches the CPU: a driver may have changed since its result was kept.
   * `start` loads `whole`.
   */
  async startConfirmed(
    backend: Backend,
    start: () => Promise<EngineProcess>,
    whole = this.plan,
  ): Promise<EngineProcess> {
    const plan = shortenForCheck(this.plan);
    const engine = await (plan === whole ? start() : EngineProcess.start(plan, backend, this.signal));
    try {
      const expected = (await cpuVectors.recall(this.buildCheckKey("cpu"))) ?? (await this.onCpu()).vectors;
      if (largestError((await takeSample(engine, plan)).vectors, expected) > TOLERANCES_AT_START[backend.precision]) {
        await results.forget(this.buildCheckKey(backend.device));
        throw new Error("it no longer matches the CPU, and will be checked again at the next start");
      }
    } catch (error) {
      engine.stop();
      throw error;
    }
    if (plan === whole) return engine;
    engine.stop();
    await engine.exit;
    return start();
  }

  async cpuTokensPerSecond(): Promise<number> {
    const { activations, milliseconds } = await this.onCpu();
    return (1000 * activations.length) / milliseconds;
  }

  private async findUnavailability(device: Device): Promise<CheckResult | undefined> {
    if (!existsHere(device)) return { verdict: "unavailable", cause: "it is for another operating system" };
    try {
      await EngineProcess.tryDevice(device, this.signal);
      return undefined;
    } catch (error) {
      this.signal?.throwIfAborted();
      return { verdict: "unavailable", cause: explainFailure(error) };
    }
  }

  private async checkKernels(device: Device, patience: Patience): Promise<CheckResult> {
    const tried: CheckResult[] = [];
    for (const attention of EXACT_KERNELS[device] ?? USUAL_KERNELS) {
      const result = await this.checkKernel(device, attention, patience);
      // The kernels are in order of their need for memory, which on a long trace counts for more than the check's times.
      if (result.verdict === "agrees" || result.verdict === "timed out") return result;
      tried.push(result);
    }
    return tried[tried.length - 1];
  }

  private async checkKernel(device: Device, attention: AttentionKernel, patience: Patience): Promise<CheckResult> {
    const plan = shortenForCheck(this.plan);
    const precision = "exact";
    const backend = { device, precision, attention, weights: chooseWeightMode(plan, { device, precision }) } as const;
    let deadline: AbortSignal | undefined;
    try {
      return await this.using(plan, backend, async (engine): Promise<CheckResult> => {
        const cpu = await this.onCpu();
        if (patience === "brief") deadline = AbortSignal.timeout(Math.round(GRACE_MS + 4 * cpu.milliseconds));
        deadline?.addEventListener("abort", () => engine.stop());
        const error = largestError((await takeSample(engine, plan)).vectors, cpu.vectors);
        if (error > TOLERANCE) return { verdict: "disagrees", error };
        const { milliseconds } = await takeSample(engine, plan);
        return { verdict: "agrees", attention, error, speed: cpu.milliseconds / milliseconds };
      });
    } catch (error) {
      this.signal?.throwIfAborted();
      return deadline?.aborted ? { verdict: "timed out" } : { verdict: "unavailable", cause: explainFailure(error) };
    }
  }

  private async onCpu(): Promise<Sample> {
    if (this.cpuSample) return this.cpuSample;
    const plan = shortenForCheck(this.plan);
    const cpu = { device: "cpu", precision: "exact", attention: "fused" } as const;
    this.cpuSample = await this.using(plan, { ...cpu, weights: chooseWeightMode(plan, cpu) }, async (engine) => {
      // The first run is slowed by allocation.
      await takeSample(engine, plan);
      return takeSample(engine, plan);
    });
    await cpuVectors.keep(this.buildCheckKey("cpu"), this.cpuSample.vectors);
    return this.cpuSample;
  }

  private async using<Result>(
    plan: Plan,
    backend: Backend,
    use: (engine: EngineProcess) => Promise<Result>,
  ): Promise<Result> {
    const engine = await EngineProcess.start(plan, backend, this.signal);
    const stop = () => engine.stop();
    this.signal?.addEventListener("abort", stop);
    try {
      return await use(engine);
    } finally {
      this.signal?.removeEventListener("abort", stop);
      stop();
    }
  }

  /** A cluster's hosts share one home folder, and so one cache. */
  private buildCheckKey(device: Device, precision: Precision = "exact"): unknown {
    const drivers = [hasCudaProvider(), ...DRIVER_VARIABLES.map((name) => process.env[name])];
    return [device, precision, this.workload.fingerprint, runtimeVersion, CONVERSION, hostname(), drivers];
  }
}
