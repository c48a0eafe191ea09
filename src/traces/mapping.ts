import * as z from "zod";
import type { Question } from "../protocol/files";
import { InputError } from "../store/errors";
import { findEncoding, UNKNOWN_ENCODING } from "../store/text";

const field = (description: string) => z.string().min(1).optional().describe(description);
const fields = (description: string) => z.array(z.string().min(1)).min(1).optional().describe(description);
const labels = (description: string) =>
  z
    .array(z.union([z.string(), z.number(), z.boolean()]))
    .min(1)
    .optional()
    .describe(description);

export const mappingSchema = z.strictObject({
  encoding: z
    .string()
    .refine(findEncoding, `there is ${UNKNOWN_ENCODING}`)
    .optional()
    .describe("The file's encoding where it is not Unicode, such as windows-1252 or shift_jis."),
  rowsKey: field("The key in a JSON object, or the sheet in a workbook, that holds the rows."),
  textField: field("The field with the text, the messages, or the reply to a prompt. a.b is b inside a."),
  promptField: field("The field with the prompt that the text replies to."),
  reasoningField: field("The field with the reasoning that led to the reply."),
  systemField: field("The field with the system prompt."),
  contextFields: fields("The fields that go before the prompt, in the user's message."),
  contentField: field("In a message, another key that holds its words."),
  ignoredFields: fields("The fields, or keys of messages, that are no part of the conversation."),
  keepEcho: z.boolean().optional().describe("Where the replies start with their prompts, the model wrote that itself."),
  idField: field("The field with the id."),
  labelField: field("The field with the label."),
  groupField: field("The field that related traces share."),
  positive: labels("The positive labels. Every other label is then negative, but for non-answers such as unsure."),
  negative: labels("The labels that are negative though they look like non-answers, such as error."),
  labelTable: field("For a dump, a table whose rows give its traces their labels and fields, by id."),
  dumpModel: field("The model of a dump whose metadata does not name it."),
  dumpAdapters: fields("The adapters of such a dump."),
  dumpHooks: fields("The hooks of a dump whose metadata does not name them, in the order of its tensor."),
});

/** What a user says of a file and its rows. Whatever is left out is inferred from the usual names. */
export type Mapping = z.output<typeof mappingSchema>;

/**
 * The file is valid, but its mapping cannot be inferred. The message is for the command line, where nobody can be
 * asked.
 */
export class Unmapped extends InputError {
  constructor(
    message: string,
    readonly question: Question,
  ) {
    super(message);
  }
}

export class SeveralLists extends Unmapped {
  constructor(lists: readonly string[]) {
    const keys = lists.map((key) => `"${key}"`).join(" and ");
    const doubt = lists.length > 1 ? `both ${keys} hold traces` : `it could be one trace, or the list under ${keys}`;
    super(`${doubt}. Name the list with --rows-key, or with "Choose the Fields" in the editor`, { lists });
  }
}

export const NAME_THE_ENCODING =
  'Save it as UTF-8, or name its encoding with --encoding, or in the editor with "Choose the Encoding" under "Open Traces…"';

export const NOT_TEXT = "line 1 is not text, or is UTF-16 without a byte order mark";

export class Undecodable extends Unmapped {
  constructor(
    readonly fault: string,
    advice = NAME_THE_ENCODING,
  ) {
    super(`${fault}. ${advice}`, { fault });
  }
}

/** A stored encoding outlives its file, which may have been saved again. */
export class OutdatedEncoding extends Undecodable {
  constructor(encoding: string) {
    super(
      `text is valid UTF-8, though tracescope.json gives it as ${encoding}`,
      'Make that "encoding" utf-8, by hand or in the editor with "Choose the Encoding" under "Open Traces…"',
    );
  }
}
