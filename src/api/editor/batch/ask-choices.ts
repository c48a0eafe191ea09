import path from "node:path";
import { URI } from "vscode-uri";
import { askChoices as ask, claimAnswers } from "../../../analysis/ask/choices";
import { withLensRespondent } from "../../../analysis/ask/open-respondent";
import { shortName } from "../../../analysis/wording";
import { readChoiceQuestions } from "../../../ask/choice-questions";
import { nameOutput } from "../../../ask/runs/output";
import type { AskChoices } from "../../../protocol/continuing";
import { InputError } from "../../../store/errors";
import type { RequestHandlerFn } from "../context";

export const askChoices: RequestHandlerFn<typeof AskChoices> = async ({ client, lens }, input, signal) => {
  const file = URI.parse(input.file).fsPath;
  const read = await readChoiceQuestions(file);
  const problems = read.problems.filter(({ severity }) => severity === "error").map(({ message }) => message);
  const noneAnswered = () =>
    new InputError(`No question in ${path.basename(file)} could be asked. ${problems.at(0) ?? "It holds no rows."}`);
  if (read.items.length === 0) throw noneAnswered();

  return client.withProgress(signal, (task) =>
    withLensRespondent(lens.options, lens.buildHost(task), async (respondent) => {
      const name = nameOutput(input.destination, [path.parse(file).name, shortName(respondent.name)], ".jsonl");
      const output = await claimAnswers(
        name,
        { source: file, questions: read.items, respondent },
        client.approveReplacement,
      );
      let answered = 0;
      for await (const outcome of ask(respondent, read.items, output, task))
        if ("error" in outcome) problems.push(`Question ${outcome.item.id}: ${outcome.error.message}`);
        else answered++;
      if (answered === 0) throw noneAnswered();
      return { traces: URI.file(name).toString(), answered, problems };
    }),
  );
};
