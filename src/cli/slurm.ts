import { UsageError } from "../api";
import { note } from "./terminal";

/** An array that is only a part of an earlier one no longer says how many shards there were, so it is refused. */
export function findSlurmShard(environment: NodeJS.ProcessEnv): string | undefined {
  if (environment.SLURM_ARRAY_TASK_ID === undefined) return undefined;
  const [index, count, first, last] = ["ID", "COUNT", "MIN", "MAX"].map((name) =>
    Number(environment[`SLURM_ARRAY_TASK_${name}`]),
  );
  const isNumbered = Number.isInteger(index) && index <= count && !(first > 1) && !(last - first + 1 > count);
  if (!(isNumbered && count > 1))
    throw new UsageError(
      "This Slurm array is not the tasks 0 to N−1 or 1 to N, so the number of shards is not known. " +
        'Give --shard "$SLURM_ARRAY_TASK_ID/N", or --shard 1/1 for the whole file.',
    );
  note(`This is shard ${index}/${count} of a Slurm job array.`);
  return `${index}/${count}`;
}
