import { type ChildProcess, fork } from "node:child_process";
import { availableParallelism } from "node:os";
import { cancellation, EngineDied, InputError, getErrorMessage, isCancellation, unpackError } from "../store/errors";
import { adviseOnNativeFailure } from "../store/native-code";
import { installPath } from "../store/paths";
import { cudaEnvironment } from "./cuda";
import type { Device } from "./devices";
import { countWorkers } from "./memory";
import type {
  Addressed,
  Advance,
  Backend,
  Caller,
  Chunk,
  Convert,
  Drawn,
  EngineReply,
  EngineRequest,
  FeatureRows,
  Forecast,
  MatrixPlace,
  Plan,
  Predict,
  Results,
  Step,
} from "./messages";

interface Pending {
  readonly worker?: number;
  readonly resolve: (result: Results[keyof Results]) => void;
  readonly reject: (error: Error) => void;
}

/** Up to this context, one chunk's attention scores are small enough to be held whole, which on a CPU is faster. */
const SHORT_CONTEXT = 8192;

const ONLY_CALLER: Caller = { id: 0, readout: 0 };

function buildEnvironment({ device, precision }: Pick<Backend, "device" | "precision">): NodeJS.ProcessEnv {
  return { ORT_DISABLE_TELEMETRY: "1", ...(device === "cuda" && cudaEnvironment(precision)) };
}

/** One instance of the engine's child process, with one plan on one backend. */
export class EngineProcess {
  /** Settles once the process has gone, and its memory with it. */
  readonly exit: Promise<void>;
  private readonly child: ChildProcess;
  private readonly pending: Pending[] = [];
  /** Each settles once its worker has loaded the plan. */
  private readonly workers = new Map<number, Promise<unknown>>();
  private workerLoad?: EngineRequest;
  private lastWords = "";
  private death?: Error;

  private constructor(environment: NodeJS.ProcessEnv) {
    this.child = fork(installPath("dist", "engine", "main.js"), {
      env: { ...process.env, ...environment },
      execArgv: [],
      serialization: "advanced",
      stdio: ["ignore", "ignore", "pipe", "ipc"],
    });
    this.child.stderr?.on(
      "data",
      (bytes: Buffer) => (this.lastWords = (this.lastWords + bytes.toString()).slice(-2000)),
    );
    this.child.on("message", (reply: Addressed<EngineReply>) => {
      const at = this.pending.findIndex(({ worker }) => worker === reply.worker);
      const waiting = at < 0 ? undefined : this.pending.splice(at, 1)[0];
      if ("error" in reply) waiting?.reject(unpackError(reply.error));
      else waiting?.resolve(reply.result);
    });
    this.exit = new Promise((resolve) => this.child.on("close", () => resolve()));
    this.child.on("error", (error) => this.died(error.message));
    this.child.on("close", (code, signal) => this.died(signal ?? this.causeOfExit(code)));
  }

  /** The signal ends the process for as long as it is loading. */
  static async start(plan: Plan, backend: Backend, signal?: AbortSignal): Promise<EngineProcess> {
    const { device, weights } = backend;
    const holdsScores = device === "cpu" && weights === "converted" && plan.network.context <= SHORT_CONTEXT;
    const environment = { ...buildEnvironment(backend), ...(holdsScores && { ORT_GQA_DISABLE_FLASH_ATTENTION: "1" }) };
    const { engine } = await EngineProcess.launch(environment, { kind: "load", plan, backend }, signal);
    const threads = Math.floor(availableParallelism() / countWorkers(plan, backend));
    engine.workerLoad = { kind: "load", plan, backend: { ...backend, threads } };
    return engine;
  }

  static async startEncoder(file: string): Promise<EngineProcess> {
    const environment = buildEnvironment({ device: "cpu", precision: "exact" });
    return (await EngineProcess.launch(environment, { kind: "load encoder", file })).engine;
  }

  /** Throws where a device's provider or driver does not load. */
  static async tryDevice(device: Device, signal?: AbortSignal): Promise<void> {
    const environment = buildEnvironment({ device, precision: "exact" });
    (await EngineProcess.launch(environment, { kind: "open device", device }, signal)).engine.stop();
  }

  /** It runs in a process of its own, which has gone with its memory by the end. */
  static async convert(convert: Convert, signal?: AbortSignal): Promise<MatrixPlace[]> {
    const environment = buildEnvironment({ device: "cpu", precision: "exact" });
    const { engine, result } = await EngineProcess.launch(environment, { kind: "convert", convert }, signal);
    engine.stop();
    await engine.exit;
    return result;
  }

  private static async launch<Request extends EngineRequest>(
    environment: NodeJS.ProcessEnv,
    first: Request,
    signal?: AbortSignal,
  ) {
    signal?.throwIfAborted();
    const engine = new EngineProcess(environment);
    const stop = () => engine.stop();
    signal?.addEventListener("abort", stop);
    try {
      return { engine, result: await engine.request(first) };
    } catch (error) {
      engine.stop();
      signal?.throwIfAborted();
      if (isCancellation(error)) throw error;
      // Of a provider that does not load, onnxruntime's error says only that. The library that is missing is in its log.
      await engine.exit;
      const missing = /\S+: cannot open shared object file/.exec(engine.lastWords)?.[0];
      throw new InputError(getErrorMessage(error) + (missing ? ` (${missing})` : ""));
    } finally {
      signal?.removeEventListener("abort", stop);
    }
  }

  get isAlive(): boolean {
    return !this.death;
  }

  get causeOfDeath(): Error | undefined {
    return this.death;
  }

  advance(advance: Advance, caller = ONLY_CALLER): Promise<Chunk> {
    return this.requestOf(caller, { kind: "advance", caller, advance });
  }

  readTogether(sequences: readonly Int32Array[], caller = ONLY_CALLER): Promise<Chunk> {
    return this.requestOf(caller, { kind: "together", caller, sequences });
  }

  step(step: Step, caller = ONLY_CALLER): Promise<readonly Drawn[]> {
    return this.request({ kind: "step", caller, step });
  }

  predict(predict: Predict): Promise<readonly Forecast[]> {
    return this.request({ kind: "predict", predict });
  }

  readDistributions(residuals: Float32Array): Promise<Float32Array> {
    return this.request({ kind: "distributions", residuals });
  }

  encode(activations: Float32Array): Promise<FeatureRows> {
    return this.request({ kind: "encode", activations });
  }

  embed(sequences: readonly Int32Array[]): Promise<Float32Array[]> {
    return this.request({ kind: "embed", sequences });
  }

  release(id: number): void {
    for (const worker of [undefined, ...this.workers.keys()])
      this.request({ kind: "release", id }, worker).catch(() => undefined);
  }

  /** @param reason What its open requests fail with. */
  stop(reason = cancellation()): void {
    this.end(reason);
  }

  /** A worker is started by the first request for it. */
  private async requestOf<Request extends EngineRequest>({ worker }: Caller, request: Request) {
    if (worker === undefined || !this.workerLoad) return this.request(request);
    if (!this.workers.has(worker)) this.workers.set(worker, this.loadWorker(this.workerLoad, worker));
    await this.workers.get(worker);
    return this.request(request, worker);
  }

  /** Another process may have taken the converted weights out of the cache by now. The next start converts them again. */
  private loadWorker(load: EngineRequest, worker: number): Promise<unknown> {
    return this.request(load, worker).catch((error: unknown) => this.died(getErrorMessage(error)));
  }

  private request<Request extends EngineRequest>(request: Request, worker?: number): Promise<Results[Request["kind"]]> {
    if (this.death) return Promise.reject(this.death);
    return new Promise((resolve, reject) => {
      this.pending.push({ worker, resolve: resolve as Pending["resolve"], reject });
      // A send that fails is followed by the close event, which knows the cause.
      this.child.send({ ...request, worker }, () => undefined);
    });
  }

  private causeOfExit(code: number | null): string {
    return /^\w*Error\b.*/m.exec(this.lastWords)?.[0] ?? `exit status ${String(code)}`;
  }

  private died(cause: string): void {
    // A terminal sends Ctrl+C to this process too.
    if (cause === "SIGINT") return this.stop();
    const advice = adviseOnNativeFailure(this.lastWords);
    if (advice) return this.end(new InputError(advice));
    const hint = cause === "SIGKILL" ? ", perhaps for lack of memory" : "";
    this.end(new EngineDied(`The engine stopped (${cause})${hint}. It starts again with the next reading.`));
  }

  private end(death: Error): void {
    this.death ??= death;
    this.child.kill("SIGKILL");
    for (const { reject } of this.pending.splice(0)) reject(this.death);
  }
}
