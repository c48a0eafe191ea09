import type { Answers, FieldChoice } from "../../protocol/files";
import { type Mapping, Unmapped } from "../mapping";
import type { Place } from "./field-names";
import type { Parts } from "./parts";

interface Doubt {
  readonly name: string;
  readonly text: string;
  readonly why: string;
  /** The likeliest, by its name. */
  readonly place?: Place;
  readonly isInMessage?: true;
}

type Choice = FieldChoice & { readonly place?: Place; readonly option: string };

/** A row has a text that is not read, or whose owner is in doubt, and the user has to say what it is. */
export class UnclearField extends Unmapped {
  constructor(doubt: Doubt, parts: Parts, mapping: Mapping) {
    const { name, text, why, isInMessage } = doubt;
    const [likeliest, ...others] = listChoices(doubt, parts, mapping);
    const ignoredFields = [...(mapping.ignoredFields ?? []), name];
    const ignore = { label: "No part of the conversation", answers: { ignoredFields } };
    const field = /^[\w.-]+$/.test(name) ? name : JSON.stringify(name);
    const sample = text.replace(/\s+/g, " ").trim().slice(0, 300).toWellFormed();
    super(
      `the field "${name}"${isInMessage ? " of a message" : ""} ${why}. If it is ${likeliest.label.replace(/^./, (first) => first.toLowerCase())}, ` +
        `add ${likeliest.option} ${field}. If it is no part of the conversation, add --ignore-field ${field}. ` +
        `It can also be read with ${others.map(({ option }) => option).join(" or ")}. ` +
        'In the editor, "Open Traces…" asks',
      {
        unclear: { name, value: sample },
        choices: [likeliest, ignore, ...others].map(({ label, answers }) => ({ label, answers })),
      },
    );
  }
}

/** The likeliest first. */
function listChoices({ name, place, isInMessage }: Doubt, parts: Parts, mapping: Mapping): Choice[] {
  const choice = (to: Place, label: string, option: string, answers: Answers) => ({
    place: to,
    label,
    option,
    answers,
  });
  const reasoning = choice("reasoning", "The model's reasoning", "--reasoning-field", { reasoningField: name });
  const choices = isInMessage
    ? [choice("reply", "The message's words", "--content-field", { contentField: name }), reasoning]
    : [
        choice("context", "A context that goes before the prompt", "--context-field", {
          contextFields: [...(mapping.contextFields ?? []), name],
        }),
        choice("system", "The system prompt", "--system-field", { systemField: name }),
        choice("prompt", "The prompt", "--prompt-field", { promptField: name }),
        reasoning,
        choice("reply", "The model's reply", "--text-field", nameReply(name, parts)),
      ];
  // Where there is a prompt already, another text of that kind is more likely to go with it than to replace it.
  const likeliest = place === "prompt" && parts.prompt ? "context" : place;
  return choices.toSorted((a, b) => Number(b.place === likeliest) - Number(a.place === likeliest));
}

/** Beside a named reply only named fields are read, so all are named. What was the whole text becomes the prompt. */
function nameReply(textField: string, { prompt, reasoning, text }: Parts): Answers {
  const asked = prompt ?? [text ?? ""];
  const contextFields = asked.length > 1 ? asked.slice(0, -1) : null;
  return {
    textField,
    promptField: asked.at(-1),
    contextFields,
    reasoningField: reasoning === textField ? null : reasoning,
  };
}
