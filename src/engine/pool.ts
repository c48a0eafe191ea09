import { SharedEngine } from "./shared-engine";

/**
 * The engines of one session. Lenses of one model, with the same adapters, device and precision, share a process, and so
 * one copy of the weights. A process ends with its last lens, so the pool itself needs no closing.
 */
export class EnginePool {
  private readonly engines = new Map<string, SharedEngine>();

  /** @param key Identifies the weights, and where and how they run. */
  find(key: string): SharedEngine {
    const engine = this.engines.get(key) ?? new SharedEngine();
    this.engines.set(key, engine);
    return engine;
  }
}
