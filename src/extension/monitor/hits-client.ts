/** The Hits view's requests, which are the operations that the command line has. */
import { statSync } from "node:fs";
import { Uri } from "vscode";
import type { Values } from "../../protocol/fields";
import type { Triage } from "../../protocol/hits";
import { RunOperation } from "../../protocol/operations";
import { DescribeReview } from "../../protocol/review";
import type { Server } from "../client/server";
import { describeError } from "../dialogs/messages";

export interface HitsSource {
  readonly file: string;
  /** The predictions of the latest judge. */
  readonly judge?: string;
}

export async function requestTriage({ client }: Server, operation: string, input: Values): Promise<Triage> {
  const reply = await client.sendRequest(RunOperation, { operation, input });
  if ("refusal" in reply) throw new Error(reply.refusal);
  return reply.result as Triage;
}

/** A judge's file that no longer fits the hits is left out, with a note. */
export async function fetchTriage(server: Server, file: string): Promise<{ source: HitsSource; triage: Triage }> {
  const { likely } = await server.client.sendRequest(DescribeReview, { uri: Uri.file(file).toString() });
  const judge = likely.predictions.toSorted((a, b) => statSync(a).mtimeMs - statSync(b).mtimeMs).at(-1);
  try {
    return { source: { file, judge }, triage: await requestTriage(server, "listHits", { file, judge }) };
  } catch (error) {
    if (judge === undefined) throw error;
    const triage = await requestTriage(server, "listHits", { file });
    return { source: { file }, triage: { ...triage, problems: [...triage.problems, describeError(error)] } };
  }
}
