import chalk from "chalk";
import { Command } from "commander";
import { askChoices, claimAnswers, findLikeliest } from "../../../analysis/ask/choices";
import { withLensRespondent } from "../../../analysis/ask/open-respondent";
import { readChoiceQuestions } from "../../../ask/choice-questions";
import { formatFigure, showOnOneLine } from "../../../protocol/wording";
import { encodingOption } from "../../encoding-option";
import { approveIfForced, forceOption } from "../../force-option";
import { buildAnalyserOptions, announcingHost, type LensOptions, withLensOptions } from "../../lens-options";
import { fileOfShard, isInShard, withShardOption } from "../../shard";
import { drained, note, print, printJson, problem } from "../../terminal";
import { collect, tellProblem, type TraceOptions, wholeNumber } from "../../trace-options";
import { type RunOptions, runTask } from "./run-options";

type Options = Pick<TraceOptions, "json" | "limit" | "trace" | "textEncoding"> & RunOptions & LensOptions;

const command = new Command("choices")
  .description("give the log-probability of each choice as the model's answer to its question")
  .argument("<file>", "rows with a question and a list of choices")
  .option("--json", "print one JSON object a line")
  .option("--out <file>", "also write each question with its likeliest choice, as traces. Run again, it resumes")
  .addOption(forceOption())
  .addOption(encodingOption())
  .option("--trace <id>", "only this row (repeatable)", collect)
  .option("--limit <n>", "only the first n rows", wholeNumber);

export const choicesCommand = withLensOptions(withShardOption(command)).action(
  async (file: string, options: Options) => {
    const { json, out, trace: ids, limit, shard } = options;
    const { items, problems } = await readChoiceQuestions(file, options);
    problems.forEach(tellProblem);
    if (items.length + problems.length === 0) problem(`${file}: it holds no rows.`);
    for (const id of ids ?? [])
      if (!items.some((item) => item.id === id)) problem(`${file}: no row has the id "${id}".`);
    const questions = items
      .filter(({ id }) => ids?.includes(id) ?? true)
      .slice(0, limit)
      .filter((_, place) => isInShard(place, shard));
    if (questions.length === 0) return;
    const task = runTask();
    await withLensRespondent(buildAnalyserOptions(options), { ...announcingHost(), ...task }, async (respondent) => {
      const asked = { source: file, questions, respondent };
      const output =
        out === undefined ? undefined : await claimAnswers(fileOfShard(out, shard), asked, approveIfForced(options));
      for await (const outcome of askChoices(respondent, questions, output, task)) {
        const { item } = outcome;
        if ("error" in outcome) problem(`Question ${item.id}: ${outcome.error.message}`);
        else if (json) printJson({ id: item.id, logprobs: outcome.answer });
        else {
          const likeliest = findLikeliest(item, outcome.answer);
          print(chalk.bold(showOnOneLine(item.id)));
          item.choices.forEach((choice, at) => {
            const logprob = formatFigure(outcome.answer[at]).padStart(10);
            print(`${logprob} ${choice === likeliest ? "*" : " "} "${showOnOneLine(choice)}"`);
          });
        }
        await drained();
      }
      if (!json) note(`\nSummed log-probabilities under ${respondent.name}. * is the likeliest.`);
    });
  },
);
