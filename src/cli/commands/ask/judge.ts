import { Command, Option } from "commander";
import { judgeTraces } from "../../../analysis/ask/judge-traces";
import { withRespondent } from "../../../analysis/ask/open-respondent";
import { notingBrokenRows } from "../../../analysis/broken-rows";
import { listTraceFiles } from "../../../analysis/outputs";
import { chosenRubric, SCALES } from "../../../ask/judges/rubric";
import { BUNDLED_RUBRICS, type RubricChoice } from "../../../protocol/asking";
import { counted } from "../../../protocol/wording";
import { parseEndpoint, type EndpointOptions, withEndpointOptions } from "../../endpoint-options";
import { approveIfForced } from "../../force-option";
import { buildAnalyserOptions, announcingHost, type LensOptions, withLensOptions } from "../../lens-options";
import { claimPage } from "../../page-option";
import { nameOfShard } from "../../shard";
import { note } from "../../terminal";
import { type TraceOptions, withBatchOptions } from "../../trace-options";
import { openSets } from "../probe/options";
import { showRun } from "./show-run";
import { parseDestination, type RunOptions, runTask, withRunOptions } from "./run-options";

type Options = RubricChoice & RunOptions & TraceOptions & LensOptions & EndpointOptions;

const command = new Command("judge")
  .description("have the lens's model, or an endpoint, judge each trace, and write a predictions file")
  .option("--rubric <file|name>", `a text file, or one of ${Object.keys(BUNDLED_RUBRICS).join(", ")}`)
  .addOption(new Option("--question <text>", "a question about each trace, in place of a rubric").conflicts("rubric"))
  .addOption(new Option("--scale <name>", "the answers; by default told from the text").choices(Object.keys(SCALES)));

export const judgeCommand = withEndpointOptions(
  withLensOptions(withBatchOptions(withRunOptions(command, "the predictions"))),
).action(async (file: string, options: Options) => {
  const rubric = await chosenRubric(options);
  const [set] = await openSets([file], options);
  if (options.shard && set.traces.length === 0) return note("This shard has no traces.");
  const page = await claimPage("ask judge", options, [set], { sources: [rubric.name] });
  const endpoint = parseEndpoint(options, `the text of ${counted(set.traces.length, "trace")}`);
  const task = runTask();
  const source = endpoint ? { endpoint } : { lens: buildAnalyserOptions(options) };
  const judged = await withRespondent(source, { ...announcingHost(), ...task }, (respondent) =>
    judgeTraces(
      respondent,
      {
        set,
        rubric,
        destination: parseDestination(options),
        approve: approveIfForced(options),
        part: nameOfShard(options.shard),
        inputs: listTraceFiles([options.rubric]),
      },
      task,
    ),
  );
  await showRun({ kind: "judged", judged: notingBrokenRows(judged, [set]) }, options, page);
});
