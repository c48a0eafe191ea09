import { findNameFault, listNames, type Named, raterKey } from "../protocol/raters";
import { UsageError } from "../store/errors";

export function checkRaterName(name: string): void {
  const fault = findNameFault(name);
  if (fault) throw new UsageError(fault);
}

/**
 * Puts each line under its rater's latest name, with all of the former ones.
 * @param lines The earliest first.
 */
export function applyNameCorrections<Line extends Named>(lines: readonly Line[]): Line[] {
  const corrected = new Map<string, Named>();
  for (const line of lines) {
    if (!line.formerly?.length) continue;
    const earlier = listNames(line).flatMap((name) => corrected.get(raterKey(name)) ?? []);
    const formerly = [...new Set([line, ...earlier].flatMap(listNames))].slice(1);
    const person = { rater: line.rater, formerly };
    for (const name of listNames(person)) corrected.set(raterKey(name), person);
  }
  return lines.map((line) => ({ ...line, ...corrected.get(raterKey(line.rater)) }));
}
