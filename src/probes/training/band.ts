import { quantile, sorted } from "../../stats/summary";
import type { Band } from "../probe-file";

export const FEWEST_BAND_CURVES = 20;
const TAIL = 0.05;
/** The band is drawn and compared with, so more digits would only lengthen the file. */
const DIGITS = 5;

/** The 5th to 95th percentile of some curves at each token, for as long as 20 of them go on. */
export function computeBand(curves: readonly Float32Array[]): Band | undefined {
  const lengths = sorted(curves.map(({ length }) => length));
  const end = lengths.at(-FEWEST_BAND_CURVES);
  if (!end) return undefined;
  const band: Band = { low: [], high: [] };
  for (let token = 0; token < end; token++) {
    const values = sorted(curves.filter(({ length }) => length > token).map((curve) => curve[token]));
    band.low.push(Number(quantile(values, TAIL).toPrecision(DIGITS)));
    band.high.push(Number(quantile(values, 1 - TAIL).toPrecision(DIGITS)));
  }
  return band;
}
