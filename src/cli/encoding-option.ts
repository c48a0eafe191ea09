import { InvalidArgumentError, Option } from "commander";
import { findEncoding, UNKNOWN_ENCODING } from "../store/text";

const ENCODING_HELP = "the file's encoding where it is not Unicode, such as windows-1252 or shift_jis";

function parseEncoding(typed: string): string {
  const encoding = findEncoding(typed);
  if (!encoding) throw new InvalidArgumentError(`There is ${UNKNOWN_ENCODING}.`);
  return encoding;
}

/** Its value is `textEncoding`, since a probe's recipe has an `encoding` of another kind. */
class EncodingOption extends Option {
  override attributeName(): string {
    return "textEncoding";
  }
}

export const encodingOption = () => new EncodingOption("--encoding <name>", ENCODING_HELP).argParser(parseEncoding);
