export function sum(values: Iterable<number>): number {
  let total = 0;
  for (const value of values) total += value;
  return total;
}

export function mean(values: readonly number[]): number {
  return sum(values) / values.length;
}

export function sorted(values: Iterable<number>): Float64Array {
  return Float64Array.from(values).sort();
}

/** Linear between neighbours, as NumPy's is by default. */
export function quantile(sortedValues: ArrayLike<number>, share: number): number {
  const place = share * (sortedValues.length - 1);
  const [below, above] = [sortedValues[Math.floor(place)], sortedValues[Math.ceil(place)]];
  return below + (above - below) * (place - Math.floor(place));
}

/** The first, where several are as large. */
export function indexOfLargest(values: readonly number[]): number {
  return values.reduce((best, value, index) => (value > values[best] ? index : best), 0);
}

export function range(length: number): number[] {
  return Array.from({ length }, (_, index) => index);
}

/** `Map.groupBy`, which Node 20 lacks. */
export function groupBy<Item, Key>(items: Iterable<Item>, getKey: (item: Item) => Key): Map<Key, Item[]> {
  const groups = new Map<Key, Item[]>();
  for (const item of items) {
    const key = getKey(item);
    const members = groups.get(key);
    if (members) members.push(item);
    else groups.set(key, [item]);
  }
  return groups;
}
