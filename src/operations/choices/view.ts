import path from "node:path";
import type { ResultPage, Section } from "../../protocol/sections";
import { formatQuantity } from "../../protocol/wording";
import { indexOfLargest } from "../../stats/summary";
import { figureCell, group, paragraph, table } from "../shared/sections";
import type { ChoicesRow, ChoicesSummary } from "./spec";

const LOGPROB_WIDTH = 10;

export function viewRow({ id, logprobs }: ChoicesRow, choices: readonly string[]): Section[] {
  const likeliest = indexOfLargest(logprobs);
  const listed = table(
    [...choices.keys()],
    [
      { title: "", cell: (at) => figureCell(logprobs[at]), style: "number", width: LOGPROB_WIDTH },
      { title: "", cell: (at) => `${at === likeliest ? "*" : " "} "${choices[at]}"` },
    ],
  );
  return [group(id, listed)];
}

export function view({ answered, model, output }: ChoicesSummary): ResultPage {
  const sections: Section[] = [];
  if (model !== undefined)
    sections.push({
      ...paragraph(`Summed log-probabilities under ${model}. * is the likeliest.`, "aside"),
      only: "terminal",
    });
  if (output !== undefined)
    sections.push({
      ...paragraph(`${path.basename(output)} has the log-probabilities for ${formatQuantity(answered, "question")}.`),
      only: "page",
    });
  return { title: "Choices", sections };
}
