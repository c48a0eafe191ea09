import { Uri } from "vscode";
import { askForFile } from "../dialogs/files";
import { requestOperation } from "../operations/request";
import { review } from "../review/start";
import type { Services } from "../services";

/** A row's button passes the hit's id, and a key passes nothing. */
const mark =
  (how: "confirm" | "reject" | "reopen") =>
  ({ hits }: Services, clicked?: unknown) =>
    hits.mark(how, typeof clicked === "string" ? clicked : undefined);

export const HIT_COMMANDS = {
  triageHits,
  closeHits: ({ hits }: Services) => hits.show(undefined),
  openHit: ({ hits }: Services, id: string) => hits.open(id, true),
  nextHit: ({ hits }: Services) => hits.step(1),
  previousHit: ({ hits }: Services) => hits.step(-1),
  confirmHit: mark("confirm"),
  rejectHit: mark("reject"),
  reopenHit: mark("reopen"),
  judgeHits: ({ hits: { file } }: Services) => requestOperation("judge", { given: { file } }),
  reviewHits: (services: Services) => services.hits.file && review(services, Uri.file(services.hits.file)),
};

async function triageHits({ hits }: Services, clicked?: unknown): Promise<void> {
  const file = clicked instanceof Uri ? clicked : await askForFile("Choose a Scan's Hits", { Hits: ["jsonl"] });
  if (file) await hits.show(file.fsPath);
}
