import type { ReviewCommand } from "../../src/protocol/review";
import type { ResultPage } from "../../src/protocol/sections";
import { button } from "../controls";
import { element } from "../element";
import { renderPage } from "../result/page";
import { send } from "./send";

const NEXT_STEPS: readonly (readonly [string, ReviewCommand])[] = [
  ["Share the Review…", "shareReview"],
  ["Add Votes…", "addVotes"],
  ["Adjudicate the Conflicts", "adjudicate"],
  ["Export…", "exportReview"],
];

export function renderSummary(summary: ResultPage): HTMLElement {
  const page = renderPage(summary);
  const buttons = NEXT_STEPS.map(([text, command]) => button(text, () => send({ kind: "command", command })));
  page.querySelector("header")?.after(element("div", { class: "keys" }, ...buttons));
  return page;
}
