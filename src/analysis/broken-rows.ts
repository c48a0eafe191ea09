import type { TraceIndex } from "../traces/index/trace-index";

export function countBrokenRows({ problems, unlistedErrors }: TraceIndex): number {
  return problems.filter(({ severity }) => severity === "error").length + unlistedErrors;
}

/** Returns a copy of a result with a note on the rows that could not be read, which its own counts leave out. */
export function addBrokenRowsNote<Noted extends { readonly notes: readonly string[] }>(
  result: Noted,
  sets: readonly { readonly name: string; readonly brokenRows: number }[],
): Noted {
  const notes = sets
    .filter(({ brokenRows }) => brokenRows > 0)
    .map(
      ({ name, brokenRows }) => `Left out: ${brokenRows} of the rows in ${name} could not be read. Open it to see why.`,
    );
  return { ...result, notes: [...result.notes, ...notes] };
}
