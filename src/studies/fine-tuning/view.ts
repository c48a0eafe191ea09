import { type ResultPage, type Section, sections, wording } from "../../api";
import type { FineTuning, TrainingSize } from "./spec";

export function describeSize({ examples, steps }: TrainingSize): string {
  return `${wording.formatQuantity(examples, "example")}, to be trained on in ${wording.formatQuantity(steps, "step")}.`;
}

export function view({ folder, lens, size }: FineTuning): ResultPage {
  const outcome = lens === null ? `Wrote ${folder}.` : `The lens "${lens}" is saved in tracescope.json.`;
  // The terminal shows the size before the training starts.
  const told: Section[] = size ? [{ ...sections.paragraph(describeSize(size)), only: "page" }] : [];
  return { title: "Fine-tuning", sections: [...told, { ...sections.paragraph(outcome), only: "terminal" }] };
}
