/** One part of a batch, for one of several machines, written I/N. */
import { UsageError } from "../store/errors";

/** The index counts from 0 or from 1, as the user likes: N stands for 0, so either way the N shards hold everything once. */
function parseShard(shard = "0/1"): { index: number; count: number } {
  const [, index, count] = (/^(\d+)\/(\d+)$/.exec(shard) ?? []).map(Number);
  if (!(count > 0 && index <= count)) throw new UsageError("Write --shard as I/N, such as 3/8, with I at most N.");
  return { index, count };
}

/** Gives the test of whether a row, by its place, is the shard's own. */
export function selectShard(shard: string | undefined): (place: number) => boolean {
  const { index, count } = parseShard(shard);
  return (place) => place % count === index % count;
}

/** Undefined for the whole. */
export function nameShard(shard: string | undefined): string | undefined {
  const { index, count } = parseShard(shard);
  return count > 1 ? `${index}-of-${count}` : undefined;
}

/** Shards are given one output, and must not write over each other. */
export function nameShardFile(file: string, shard: string | undefined): string {
  const name = nameShard(shard);
  return name ? file.replace(/(?:\.\w+)?$/, (extension) => `.${name}${extension}`) : file;
}
