export type Sample = readonly [position: number, value: number];

export function buildSeries<Token>(tokens: readonly Token[], getValue: (token: Token) => number | undefined): Sample[] {
  return tokens.flatMap((token, position): Sample[] => {
    const value = getValue(token);
    return value === undefined ? [] : [[position, value]];
  });
}

/**
 * Keeps, for each column of pixels, the first, lowest, highest and last sample, which draw the same picture
 * as all of them. Everything off either edge counts as one column.
 */
export function thin(
  samples: readonly Sample[],
  scaleX: (position: number) => number,
  left: number,
  right: number,
): Sample[] {
  const columns = new Map<number, Sample[]>();
  for (const sample of samples) {
    const column = Math.min(Math.max(Math.floor(scaleX(sample[0])), left - 1), right + 1);
    const [first, low, high] = columns.get(column) ?? [sample, sample, sample];
    columns.set(column, [first, sample[1] < low[1] ? sample : low, sample[1] > high[1] ? sample : high, sample]);
  }
  return [...columns.values()].flatMap((kept) => [...new Set(kept)].sort((a, b) => a[0] - b[0]));
}
