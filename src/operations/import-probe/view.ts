import * as z from "zod";
import type { ImportQuestion } from "../../protocol/import";
import type { ResultPage, Section } from "../../protocol/sections";
import { describeFields } from "../../session/field";
import { paragraph } from "../shared/sections";
import { answersInput, type ImportProbeResult } from "./spec";

export function view(result: ImportProbeResult): ResultPage {
  const title = "Import of a probe";
  if ("questions" in result) {
    const needed = result.questions.map(({ topic }) => `--${topic}`).join(", ");
    const refusal = `The file does not say everything, and a guess would give wrong scores. Add ${needed}.`;
    return { title, sections: [...result.questions.flatMap(viewQuestion), { kind: "caveats", notes: [], refusal }] };
  }
  const { file, weights, notes } = result;
  const written = `Wrote ${file}, with ${weights} weights. Test it with "tracescope probe eval".`;
  return { title, sections: [...notes.map((note) => paragraph(note, "aside")), paragraph(written)] };
}

function viewQuestion({ topic, title, choices }: ImportQuestion): Section[] {
  const [{ usage }] = describeFields(z.object({ [topic]: answersInput[topic] }));
  const lines = choices.map(({ value, description }) => `    ${value}${description ? `: ${description}` : ""}`);
  return [`${usage}  ${title}`, ...lines].map((line) => paragraph(line, "aside"));
}
