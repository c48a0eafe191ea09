import { REPLACEMENT } from "../../models/encoding";
import type { Tokenizer } from "../../models/tokenizer";
import type { Reply } from "../respondent";

/** A reply while it is being written. */
export class Draft {
  /** With the token that ended it. */
  readonly ids: number[] = [];
  end?: Reply["end"];
  private spelled = "";
  /** Tokens that end in a part of a character. */
  private held: number[] = [];

  /** @param gap Left out at the start of the text. */
  constructor(
    private readonly tokenizer: Tokenizer,
    private readonly gap: string,
  ) {}

  /** It only grows, and holds no character of which a part is yet to come. */
  get text(): string {
    return this.spelled.startsWith(this.gap) ? this.spelled.slice(this.gap.length) : this.spelled;
  }

  /** @param end Set for the last token. */
  async add(id: number, end?: Reply["end"]): Promise<void> {
    this.ids.push(id);
    // As in transformers, a row of the head that has no token decodes to nothing.
    if (end !== "stop" && this.tokenizer.hasToken(id)) this.held.push(id);
    const text = (await this.tokenizer.decode(this.held))?.text ?? "";
    if (end || !text.endsWith(REPLACEMENT)) [this.spelled, this.held] = [this.spelled + text, []];
    this.end = end;
  }
}
