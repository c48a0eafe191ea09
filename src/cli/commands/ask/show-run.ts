import { showOnOneLine } from "../../../protocol/wording";
import { describeRun } from "../../../protocol/asking-wording";
import type { Result } from "../../../protocol/results";
import type { Output } from "../../../store/output";
import { note, problem } from "../../terminal";
import type { CommonOptions } from "../probe/options";
import { showResult } from "../probe/show-result";

const MOST_NAMED = 5;

/** An answer that could not be used is named like a row that could not be read. */
export async function showRun(
  result: Extract<Result, { kind: "judged" | "sycophancy" }>,
  options: Pick<CommonOptions, "json">,
  page: Output | undefined,
) {
  await showResult(result, options, page);
  const report = result.kind === "judged" ? result.judged : result.sycophancy;
  const { unparsed } = report;
  for (const { id, reason } of unparsed.slice(0, MOST_NAMED)) note(showOnOneLine(`Unparsed, trace ${id}: ${reason}`));
  if (unparsed.length > MOST_NAMED) note(`${unparsed.length - MOST_NAMED} more are unparsed, which --json lists.`);
  (report.failed > 0 ? problem : note)(describeRun(report));
}
