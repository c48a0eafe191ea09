import type { Section } from "../../protocol/sections";
import type { Described } from "../shared/features";
import { table } from "../shared/sections";

const INDEX_WIDTH = 7;

export function viewRow(row: Described): Section[] {
  const { index, description, source } = row;
  const text = description === null ? "Neuronpedia has no explanation." : `${description} (${source ?? ""})`;
  return [
    table(
      [row],
      [
        { title: "feature", cell: () => `#${index}`, width: INDEX_WIDTH },
        { title: "description", cell: () => text },
      ],
    ),
  ];
}
