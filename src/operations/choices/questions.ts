import { TraceError } from "../../store/errors";
import { getField, type Fields } from "../../traces/fields";
import { DistinctIds } from "../../traces/index/ids";
import { unpackCell, unpackList } from "../../traces/shapes/cell";
import { isMessageList, turnsOfMessages } from "../../traces/shapes/messages";
import { getId } from "../../traces/shapes/row";
import type { Turn } from "../../traces/trace";

export interface ChoiceQuestion {
  readonly id: string;
  readonly turns: readonly Turn[];
  readonly choices: readonly string[];
}

/** Rows of `question` and `choices`, perhaps with `id` and `system`. */
export function createQuestionParser(): (row: Fields, position: number) => ChoiceQuestion {
  const ids = new DistinctIds();
  return (row, position) => ({ turns: parseTurns(row), choices: parseChoices(row), id: ids.add(getId(row, position)) });
}

function parseTurns(row: Fields): Turn[] {
  const [question, system] = [getField(row, "question"), getField(row, "system")];
  const messages = unpackCell(question);
  if (question === undefined) throw new TraceError('it has no "question"');
  if (system !== undefined && typeof system !== "string") throw new TraceError('its "system" is not a text');
  const opening: Turn[] = system === undefined ? [] : [{ role: "system", text: system }];
  if (isMessageList(messages)) return [...opening, ...turnsOfMessages(messages)];
  if (typeof question !== "string") throw new TraceError('its "question" is neither a text nor a list of messages');
  return [...opening, { role: "user", text: question }];
}

function parseChoices(row: Fields): string[] {
  const choices = unpackList(getField(row, "choices"));
  if (!choices?.length) throw new TraceError('it has no list of "choices"');
  return choices.map((choice, at) => {
    if (typeof choice === "number" || (typeof choice === "string" && choice)) return String(choice);
    throw new TraceError(`its choice ${at + 1} is empty, or is not a text`);
  });
}
