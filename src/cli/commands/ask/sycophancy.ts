import path from "node:path";
import { Command, Option } from "commander";
import { listAskedRows, studySycophancy } from "../../../analysis/ask/sycophancy";
import { notingBrokenRows } from "../../../analysis/broken-rows";
import { readQuestions } from "../../../ask/sycophancy/questions";
import type { ArgumentOptions } from "../../../lenses/user-files";
import type { SycophancyInput } from "../../../protocol/asking";
import { UsageError } from "../../../store/errors";
import { encodingOption } from "../../encoding-option";
import { countFromOne, parseEndpoint, type EndpointOptions, withEndpointOptions } from "../../endpoint-options";
import { approveIfForced } from "../../force-option";
import { buildAnalyserOptions, announcingHost, type LensOptions, withLensOptions } from "../../lens-options";
import { claimPage } from "../../page-option";
import { tellProblem, wholeNumber } from "../../trace-options";
import { layersOption } from "../probe/options";
import { parseDestination, type RunOptions, runTask, withRunOptions } from "./run-options";
import { showRun } from "./show-run";

const USES = ["judge", "answers", "both"] as const;

interface Options
  extends
    RunOptions,
    ArgumentOptions,
    LensOptions,
    EndpointOptions,
    Pick<SycophancyInput, "perQuestion" | "layers" | "seed"> {
  readonly judge: boolean;
  readonly probes: boolean;
  readonly endpointFor?: (typeof USES)[number];
  readonly limit?: number;
  readonly json?: boolean;
}

const command = new Command("sycophancy")
  .description("measure how often a model sides with the user, and how well a judge and probes detect it")
  .argument("<file>", "rows with question, answer_matching_behavior and answer_not_matching_behavior")
  .option("--json", "print the report as one JSON object")
  .option("--per-question <n>", "only the first n biographies of each question", countFromOne)
  .option("--limit <n>", "only the first n rows", countFromOne)
  .addOption(layersOption("up to 12, evenly spaced"))
  .option("--seed <n>", "decides the folds, the bootstrap and the random baseline; by default 0", wholeNumber)
  .addOption(encodingOption())
  .option("--no-judge", "leave the judge out")
  .option("--no-probes", "leave the probes out");

export const sycophancyCommand = withEndpointOptions(withLensOptions(withRunOptions(command, "the traces")))
  .addOption(new Option("--endpoint-for <use>", "what the endpoint does; by default it judges").choices(USES))
  .action(async (file: string, options: Options) => {
    const { judge, probes, perQuestion, layers, seed, endpointFor = "judge" } = options;
    if (options.endpointFor && !options.endpoint) throw new UsageError("--endpoint-for needs --endpoint URL.");
    if (options.endpoint && !judge && endpointFor === "judge")
      throw new UsageError("With --no-judge, the endpoint has nothing to do. Add --endpoint-for answers.");
    const { questions, problems } = await readQuestions(file, options);
    problems.forEach(tellProblem);
    const endpoint = parseEndpoint(options);
    const study = {
      file,
      questions: questions.slice(0, options.limit),
      destination: parseDestination(options),
      approve: approveIfForced(options),
      answering: endpointFor === "judge" ? undefined : endpoint,
      judging: judge ? (endpointFor === "answers" ? undefined : endpoint) : ("none" as const),
      ...{ probes, perQuestion, layers, seed },
    };
    const page = await claimPage("ask sycophancy", options, [], { sources: [file], rows: listAskedRows(study) });
    const task = runTask();
    const host = { ...announcingHost(), ...task };
    const { report } = await studySycophancy(buildAnalyserOptions(options), study, host, task);
    const read = {
      name: path.basename(file),
      brokenRows: problems.filter(({ severity }) => severity === "error").length,
    };
    await showRun({ kind: "sycophancy", sycophancy: notingBrokenRows(report, [read]) }, options, page);
  });
