import { readdir, stat } from "node:fs/promises";
import path from "node:path";
import { version as runtimeVersion } from "onnxruntime-node/package.json";
import { version as tokenizersVersion } from "tokenizers/package.json";
import { version } from "../../package.json";
import { describeCheck } from "../engine/check-result";
import { DeviceChecker } from "../engine/device-check";
import { type Device, DEVICE_NAMES, GPUS } from "../engine/devices";
import { describeLensWorkload, describeSaeWorkload } from "../engine/workload";
import type { Lens } from "../lenses/lens";
import { InputError } from "../store/errors";
import { hubCacheFolder } from "../store/hub/environment";
import { cacheFolder } from "../store/paths";
import type { TaskContext } from "../store/progress";
import { formatBytes } from "../store/units";
import type { AnalyserOptions } from "./analyser";
import { loadSetup } from "./setup";

export interface Diagnosis {
  readonly versions: Readonly<Record<string, string>>;
  readonly lens: { readonly name: string; readonly fingerprint: string } | { readonly problem: string };
  readonly devices: readonly { readonly device: Device; readonly works: boolean | null; readonly result: string }[];
  readonly caches: readonly { readonly name: string; readonly folder: string; readonly bytes: number }[];
}

/** Where the model is elsewhere, only the SAE runs here. */
function createChecker(lens: Lens, signal?: AbortSignal): DeviceChecker | undefined {
  if (!lens.weights && !lens.sae) return undefined;
  const workload = !lens.weights && lens.sae ? describeSaeWorkload(lens.sae, lens.hook) : describeLensWorkload(lens);
  return new DeviceChecker(workload, signal);
}

/** Checks every device afresh, and keeps the results for `auto`. It downloads no weights. */
export async function diagnose(options: AnalyserOptions, { signal, onProgress }: TaskContext = {}): Promise<Diagnosis> {
  const approve = ({ name, bytes }: { name: string; bytes: number }) =>
    Promise.reject(new InputError(`${name} (${formatBytes(bytes)}) is not downloaded yet. Read a trace first.`));
  const setup = await loadSetup(options, { approve, signal }).catch((error: unknown) => {
    if (error instanceof InputError) return error;
    throw error;
  });
  const checker = setup instanceof Error ? undefined : createChecker(setup.lens, signal);

  const devices: Diagnosis["devices"][number][] = [];
  for (const device of ["cpu", ...GPUS] as const) {
    onProgress?.({ title: "Checking devices", done: devices.length, total: GPUS.length + 1 });
    if (!checker) {
      devices.push({
        device,
        works: null,
        result:
          setup instanceof Error ? "not checked, for lack of a lens" : "not checked, as the lens runs nothing here",
      });
    } else if (device === "cpu") {
      devices.push({
        device,
        works: true,
        result: `reads ${Math.round(await checker.cpuTokensPerSecond())} tokens/s in the check`,
      });
    } else {
      const result = await checker.check(device, options.device === device ? "endless" : "brief");
      devices.push({
        device,
        works: result.verdict === "timed out" ? null : result.verdict === "agrees",
        result: describeCheck(result),
      });
    }
  }

  const caches = Object.entries({ models: hubCacheFolder(), tracescope: cacheFolder() });
  return {
    versions: {
      tracescope: version,
      node: process.versions.node,
      onnxruntime: runtimeVersion,
      tokenizers: tokenizersVersion,
      platform: `${process.platform}-${process.arch}`,
    },
    lens:
      setup instanceof Error ? { problem: setup.message } : { name: setup.name, fingerprint: setup.lens.fingerprint },
    devices,
    caches: await Promise.all(caches.map(async ([name, folder]) => ({ name, folder, bytes: await bytesIn(folder) }))),
  };
}

export function describeDiagnosis({ versions, lens, devices, caches }: Diagnosis): string {
  const section = (title: string, rows: string[][]) =>
    [title, ...rows.map(([key, value]) => `  ${key.padEnd(12)} ${value}`)].join("\n");
  return [
    section("Versions", Object.entries(versions)),
    section("Lens", Object.entries<string>(lens)),
    section(
      "Devices",
      devices.map(({ device, result }) => [DEVICE_NAMES[device], result]),
    ),
    section(
      "Caches",
      caches.map(({ name, folder, bytes }) => [name, `${folder} (${formatBytes(bytes)})`]),
    ),
  ].join("\n\n");
}

async function bytesIn(folder: string): Promise<number> {
  const entries = await readdir(folder, { recursive: true, withFileTypes: true }).catch(() => []);
  const getSize = (file: string) =>
    stat(file).then(
      ({ size }) => size,
      () => 0,
    );
  const sizes = await Promise.all(
    entries.filter((entry) => entry.isFile()).map((entry) => getSize(path.join(entry.parentPath, entry.name))),
  );
  return sizes.reduce((sum, size) => sum + size, 0);
}
