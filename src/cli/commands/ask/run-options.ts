import type { Command } from "commander";
import type { Destination } from "../../../protocol/probes";
import type { TaskContext } from "../../../store/progress";
import { forceOption, type ForceOptions } from "../../force-option";
import { fileOfShard, type ShardOptions } from "../../shard";
import { interruption, showProgress } from "../../terminal";
import { htmlOption } from "../probe/options";

export interface RunOptions extends ShardOptions, ForceOptions {
  readonly out?: string;
  readonly html?: string;
}

export function withRunOptions(command: Command, what: string): Command {
  return command
    .option("--out <file>", `where to write ${what}; by default a .jsonl file here. Run again, it resumes`)
    .addOption(htmlOption())
    .addOption(forceOption());
}

export function parseDestination({ out, shard }: RunOptions): Destination {
  return out === undefined ? { folder: "." } : { file: fileOfShard(out, shard) };
}

/** Ctrl+C lets the run give up its lock, so that the next need not wait for it. */
export function runTask(): TaskContext {
  return { onProgress: showProgress, signal: interruption() };
}
