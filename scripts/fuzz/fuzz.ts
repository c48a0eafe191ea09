import { cpSync, mkdirSync, mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import path from "node:path";
import { Random } from "../../src/stats/random";
import { sha256 } from "../../src/store/hash";
import { Cage, type Caps } from "./cage";
import { damage, pickOne } from "./damage";
import { findFault } from "./judge";
import type { Reading } from "./readers";
import { type ReaderName, type Sample, SAMPLES } from "./samples";

export interface Trial {
  readonly reader: ReaderName;
  readonly round: number;
  readonly name: string;
  readonly bytes: Buffer;
  readonly isRefused: boolean;
  readonly fault?: string;
}

/** Gives each reader one damaged file a round. A file depends only on the seed, its reader and its round. */
export async function* fuzz(
  { seed, rounds, readers }: { seed: number; rounds: number; readers: readonly ReaderName[] },
  caps: Caps,
): AsyncGenerator<Trial> {
  const scratch = mkdtempSync(path.join(tmpdir(), "tracescope-fuzz-"));
  const cage = new Cage(caps, path.join(scratch, "cache"));
  const wholes = new Map<string, Reading>();

  function read(reader: ReaderName, { name, folder }: Sample, bytes: Buffer) {
    const file = path.join(scratch, "trial", name);
    rmSync(path.dirname(file), { recursive: true, force: true });
    mkdirSync(path.dirname(file));
    if (folder) cpSync(folder, path.dirname(file), { recursive: true });
    writeFileSync(file, bytes);
    return cage.read({ reader, file });
  }

  async function readWhole(reader: ReaderName, sample: Sample): Promise<Reading> {
    const key = `${reader} ${SAMPLES[reader].indexOf(sample)}`;
    const whole = wholes.get(key) ?? (await read(reader, sample, sample.bytes));
    if ("fault" in whole) throw new Error(`${reader} fails on the whole ${sample.name}: ${whole.fault}`);
    wholes.set(key, whole);
    return whole;
  }

  try {
    for (let round = 0; round < rounds; round++) {
      for (const reader of readers) {
        const random = new Random(parseInt(sha256([seed, reader, round].join()).slice(0, 8), 16));
        const sample = pickOne(random, SAMPLES[reader]);
        const [whole, damaged] = [await readWhole(reader, sample), damage(random, sample.bytes)];
        const outcome = await read(reader, sample, damaged.bytes);
        const isRefused = "facts" in outcome && outcome.complaints.length > 0;
        const fault = findFault(sample, whole, damaged, outcome);
        yield { reader, round, name: sample.name, bytes: damaged.bytes, isRefused, fault };
      }
    }
  } finally {
    cage.close();
    rmSync(scratch, { recursive: true, force: true });
  }
}
