import type { ListedLens } from "../../analysis/lens-list";
import type { ResultPage, Section } from "../../protocol/sections";
import { group, paragraph } from "../shared/sections";

export function viewRow({ name, title, detail }: ListedLens): Section[] {
  return [group(name, ...[title, detail].filter(Boolean).map((line) => paragraph(line)))];
}

export function view(): ResultPage {
  return { title: "Lenses", sections: [] };
}
