import type { ImportOutcome } from "../../protocol/descriptions";
import type { ResultPage } from "../../protocol/sections";
import { caveats } from "../shared/sections";

export function view({ message, problems }: Exclude<ImportOutcome, { question: string }>): ResultPage {
  return { title: "Import of descriptions", sections: [caveats({ notes: [message], problems })] };
}
