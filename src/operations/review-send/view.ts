import type { ResultPage } from "../../protocol/sections";
import { describeSent, type SentBundle } from "../../review/vote-bundle";
import { paragraph } from "../shared/sections";

export function view(sent: SentBundle): ResultPage {
  return { title: "Votes", sections: [paragraph(describeSent(sent))] };
}
