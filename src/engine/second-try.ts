import { EngineDied } from "../store/errors";
import { EngineReloaded } from "./shared-engine";

/**
 * Does some work once more if the engine dies under it. Otherwise a kill from outside would take a trace out of an
 * export, a training set or a rate. Work that ends two engines is taken to be the cause. A reload is not counted.
 */
export async function withSecondTry<Result>(work: () => Promise<Result>): Promise<Result> {
  for (let deaths = 0; ;) {
    try {
      return await work();
    } catch (error) {
      if (!(error instanceof EngineReloaded || (error instanceof EngineDied && ++deaths < 2))) throw error;
    }
  }
}
