import { type ChatTemplate, compileSource } from "../models/chat-template";
import type { Frame } from "../models/tokenizer";
import { getErrorMessage, TraceError } from "../store/errors";
import { span } from "../store/units";
import type { Turn } from "../traces/trace";
import { Conversation, templatePiece } from "./layout/conversation";
import type { Departure } from "./layout/departures";
import { type Form, listChoices, PLAINEST_FORM } from "./layout/forms";
import { findDroppedBlanks, findGaps, restoreSpace, showsAll } from "./layout/gaps";
import { toPieces, type TurnPiece } from "./layout/pieces";
import { renderConversation } from "./layout/rendering";

export interface Layout {
  readonly pieces: readonly TurnPiece[];
  readonly departures: readonly Departure[];
}

/** For a model that has no template. */
const PARAGRAPHS = compileSource(
  "{% for m in messages %}{{ '\n\n' if not loop.first }}{{ m.role | capitalize }}: {{ m.content }}{% endfor %}" +
    "{{ '\n\nAssistant:' if add_generation_prompt }}",
);

/**
 * Lays a trace out as the model expects it. docs/models.md has the rules.
 * @param opensReply Ends it with the template's generation prompt.
 */
export function render(
  turns: readonly Turn[],
  chatTemplate: ChatTemplate | undefined,
  frame: Frame,
  opensReply = false,
): Layout {
  const isBare = turns.every(({ role, before }) => role === "text" || before === "");
  if (chatTemplate && !isBare)
    return fitTemplate(turns, (turns[0].tools && chatTemplate.forTools) ?? chatTemplate, opensReply);
  const { pieces, departures } = isBare
    ? { pieces: turns.map(toWholePiece), departures: [] }
    : fitTemplate(turns, PARAGRAPHS, opensReply);
  const after = opensReply ? "" : frame.after;
  return { pieces: [{ text: frame.before, origin: "frame" }, ...pieces, { text: after, origin: "frame" }], departures };
}

/** A rendered text again, with the BOS that the tokenizer would have put before it, unless it is there. */
export function asWritten(turns: readonly Turn[], frame: Frame): Layout {
  const pieces = turns.flatMap((turn, index) => [
    templatePiece(turn.before ?? ""),
    toWholePiece(turn, index),
    templatePiece(turn.after ?? ""),
  ]);
  return {
    pieces: pieces[0].text.includes(frame.before) ? pieces : [templatePiece(frame.before), ...pieces],
    departures: [],
  };
}

function toWholePiece({ text }: Turn, turn: number): TurnPiece {
  return { text, origin: "trace", place: { turn, span: span(0, text.length) } };
}

/**
 * The conversation as it is, if the template holds that. Otherwise it starts from the plainest form, and takes for one
 * aspect after another the most faithful choice that still holds.
 */
function fitTemplate(turns: readonly Turn[], template: ChatTemplate, opensReply: boolean): Layout {
  let refusal = "";
  const attempt = (form: Form) => {
    try {
      return layOutAs(form, turns, template, opensReply);
    } catch (error) {
      refusal = getErrorMessage(error);
      return undefined;
    }
  };
  const aspects = listChoices(turns, template.source);
  const faithful = attempt(aspects.reduce<Form>((form, choices) => ({ ...form, ...choices.at(0) }), PLAINEST_FORM));
  if (faithful) return faithful();

  let [form, layout] = [PLAINEST_FORM, attempt(PLAINEST_FORM)];
  for (const choices of aspects)
    for (const choice of choices) {
      const better = attempt({ ...form, ...choice });
      if (!better) continue;
      [form, layout] = [{ ...form, ...choice }, better];
      break;
    }
  if (!layout) throw new TraceError(`The model's chat template cannot hold this trace (${refusal}).`);
  return layout();
}

/** Throws where the template refuses the form, or leaves something out. Only the form that is chosen is finished. */
function layOutAs(
  form: Form,
  turns: readonly Turn[],
  template: ChatTemplate,
  opensReply: boolean,
  standIns?: readonly number[],
): () => Layout {
  const conversation = new Conversation(turns, form, template.source, standIns);
  const rendering = renderConversation(conversation, template, opensReply);
  const gaps = findGaps(conversation, rendering, template.source);
  // A text that the template cuts words out of, as it may the reasoning in tags, goes past it whole. So does one
  // that it trims to nothing.
  const cut = [
    ...gaps.filter(({ text }) => text.value.trim()).map(({ source }) => source),
    ...findDroppedBlanks(conversation, rendering),
  ];
  if (cut.length > 0 && !standIns) return layOutAs(form, turns, template, opensReply, cut);

  if (cut.length > 0 || !showsAll(conversation, rendering, template.source)) throw new Error("it leaves out a turn");
  return () => ({
    pieces: toPieces(conversation, restoreSpace(rendering, gaps).segments),
    departures: [...conversation.departures],
  });
}
