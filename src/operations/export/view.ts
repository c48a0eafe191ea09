import type { ResultPage } from "../../protocol/sections";
import { caveats, paragraph } from "../shared/sections";
import type { ExportResult } from "./spec";

export function view({ files, traces, total, notes, problems }: ExportResult): ResultPage {
  const written = files.length > 0 ? [paragraph(`Wrote ${traces} of ${total} traces to ${files.join(" and ")}.`)] : [];
  return { title: "Export", sections: [...written, caveats({ notes, problems })] };
}
