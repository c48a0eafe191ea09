/** A judge's predictions, as the extension knows them. */
import { RequestType } from "vscode-jsonrpc";
import type { Result } from "./results";

export const PREDICTIONS_SUFFIX = ".predictions.jsonl";

/** Sets a kept report against a predictions file. */
export const AddJudge = new RequestType<{ id: string; file: string }, Result, void>("tracescope/addJudge");
