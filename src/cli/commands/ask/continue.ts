import chalk from "chalk";
import { Command, InvalidArgumentError, Option } from "commander";
import { Continuer, describeEnd, type Written } from "../../../analysis/ask/continue";
import { withAnyHook } from "../../../analysis/ask/open-respondent";
import { showControls, showOnOneLine } from "../../../protocol/wording";
import { parseSetting, SETTING_NAMES, SETTINGS, type Settings, type Start } from "../../../protocol/continuing";
import { UsageError } from "../../../store/errors";
import { approveIfForced, forceOption } from "../../force-option";
import {
  buildAnalyserOptions,
  announcingHost,
  type LensOptions,
  withAnalyser,
  withLensOptions,
} from "../../lens-options";
import { drained, print, printJson, problem } from "../../terminal";
import { chosenTraces, type TraceOptions, wholeNumber, withTraceOptions } from "../../trace-options";
import { type RunOptions, runTask } from "./run-options";

interface Options extends Settings, RunOptions, TraceOptions, LensOptions {
  readonly anew?: boolean;
  readonly asMessage?: boolean;
  readonly message?: string;
  readonly steer?: string;
  readonly steerFeature?: number;
}

const command = new Command("continue")
  .description("have the lens's model write on from each trace, steered or not")
  .option("--out <file>", "also write the longer traces to a .jsonl file. Run again, it resumes")
  .addOption(forceOption())
  .addOption(new Option("--anew", "write the last reply anew").conflicts(["asMessage", "message"]))
  .addOption(new Option("--message <text>", "add this user's message, and reply to it").conflicts("asMessage"))
  .option("--as-message", "reply to each bare text as to a user's message")
  .addOption(
    new Option("--steer <file|name>", "add this probe's direction at the hook").conflicts(["steerFeature", "probe"]),
  )
  .option("--steer-feature <index>", "add this feature's direction at the hook", wholeNumber);

for (const name of SETTING_NAMES) {
  const { meaning, byDefault, rule } = SETTINGS[name];
  const parse = (typed: string) => {
    const value = parseSetting(name, typed);
    if (value === undefined) throw new InvalidArgumentError(`It must be ${rule}.`);
    return value;
  };
  command.option(`--${name.replace(/[A-Z]/g, "-$&").toLowerCase()} <n>`, meaning, parse, byDefault);
}

function parseStart({ anew, asMessage, message }: Options): Start {
  if (message !== undefined) return { kind: "message", text: message };
  return { kind: anew ? "anew" : asMessage ? "answer" : "end" };
}

export const continueCommand = withLensOptions(withTraceOptions(command)).action(
  async (file: string, options: Options) => {
    const { out, steer, steerFeature: feature, strength, temperature, topP, maxTokens, samples, seed } = options;
    if ((steer ?? feature) === undefined && command.getOptionValueSource("strength") === "cli")
      throw new UsageError("--strength needs --steer or --steer-feature.");
    const traces = await chosenTraces(file, options);
    if (traces.length === 0) return;
    const lens = withAnyHook(buildAnalyserOptions(steer === undefined ? options : { ...options, probe: [steer] }));
    await withAnalyser(lens, async (analyser) => {
      const direction =
        steer !== undefined ? { probe: analyser.probes[0].name } : feature === undefined ? undefined : { feature };
      const input = { start: parseStart(options), direction, strength, temperature, topP, maxTokens, samples, seed };
      const task = runTask();
      const continuer = await Continuer.open(analyser, input, { ...announcingHost(), ...task });
      const output =
        out === undefined ? undefined : await continuer.claimReplies(out, file, traces, approveIfForced(options));
      let underWay: (() => Written[]) | undefined;
      const onGrow = (written: () => Written[]) => (underWay = written);
      const unfinished = () => underWay?.().filter(({ text }) => text) ?? [];
      try {
        for await (const outcome of continuer.writeOnAll(traces, output, { ...task, onGrow })) {
          showReplies("error" in outcome ? unfinished() : outcome.answer, options);
          underWay = undefined;
          if ("error" in outcome) problem(`Trace ${outcome.item.id}: ${outcome.error.message}`);
          await drained();
        }
      } finally {
        showReplies(unfinished(), options);
      }
    });
  },
);

function showReplies(replies: readonly Written[], { json, maxTokens }: Options): void {
  for (const written of replies) {
    if (json) printJson(written.row);
    else {
      const end = describeEnd(written, maxTokens);
      print(`${chalk.bold(showOnOneLine(written.row.id))}\n${showControls(written.text)}`);
      print(end ? chalk.dim(`(${end})\n`) : "");
    }
  }
}
