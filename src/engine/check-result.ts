/** The result of a device's self-check, as it is cached and as it is reported. */
import * as z from "zod";
import { ATTENTION_KERNELS } from "./messages";

const attention = z.enum(ATTENTION_KERNELS);
const unavailable = z.object({ verdict: z.literal("unavailable"), cause: z.string() });

export const checkResultSchema = z.discriminatedUnion("verdict", [
  z.object({
    verdict: z.literal("agrees"),
    attention,
    error: z.number(),
    /** As a multiple of the CPU's speed. */
    speed: z.number(),
  }),
  z.object({ verdict: z.literal("disagrees"), error: z.number() }),
  z.object({ verdict: z.literal("timed out") }),
  unavailable,
]);

export type CheckResult = z.output<typeof checkResultSchema>;

/** The relative errors of `fast` against `exact` at the hook, over tokens: their median and 99th percentile. */
export const fastResultSchema = z.discriminatedUnion("verdict", [
  z.object({ verdict: z.enum(["agrees", "disagrees"]), attention, median: z.number(), tail: z.number() }),
  unavailable,
]);

export type FastResult = z.output<typeof fastResultSchema>;

export function describeCheck(result: CheckResult): string {
  switch (result.verdict) {
    case "agrees":
      return `matches the CPU (error ${result.error.toExponential(1)}) at ${result.speed.toPrecision(2)} times its speed`;
    case "disagrees":
      return `does not match the CPU (error ${result.error.toExponential(1)})`;
    case "timed out":
      return "is far slower than the CPU";
    case "unavailable":
      return `does not load: ${result.cause}`;
  }
}

export function describeFastCheck(result: FastResult): string {
  if (result.verdict === "unavailable") return `does not run at fast precision: ${result.cause}`;
  const percent = (error: number) => `${(100 * error).toFixed(1)} %`;
  const errors = `${percent(result.median)} at the median, ${percent(result.tail)} at the 99th percentile`;
  return `is ${result.verdict === "agrees" ? "within" : "outside"} the tolerance of fast precision (error ${errors})`;
}
