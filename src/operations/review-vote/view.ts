import type { ResultPage } from "../../protocol/sections";
import type { Vote } from "../../review/vote";
import { paragraph } from "../shared/sections";

export function view({ rater, decision, label, id }: Vote): ResultPage {
  return {
    title: "Vote",
    sections: [paragraph(`${rater} ${decision ? "decided on" : "voted"} ${String(label)} for trace ${id}.`)],
  };
}
